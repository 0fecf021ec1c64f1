"""The fused finder on the one real room with photos. Embedding its crops takes about ten minutes on two cores."""

from reviewer.core.selection import Selection
from reviewer.reports.grounding import evaluate_all, gather_picks, grounding_tables
from reviewer.store.project import Project
from tests.benchmarks.timing import command

ROOM = "scene0050_00"


def measure(data, folder):
    path = folder / "p"
    scene = ("--scene", ROOM)
    command("import", path, data / "annotations/ScanRefer_filtered_val.json", "--scans", data / "scans")
    command("features", path, *scene)
    for agent in (["--no-agent"], []):
        command("ground", path, *scene, "--finder", "fused", *agent)
    with Project(path) as project:
        picks = gather_picks(project, (), [run.id for run in reversed(project.runs.all("ground"))])
        yield grounding_tables(evaluate_all(project, picks, Selection(scenes=(ROOM,))))[0]
