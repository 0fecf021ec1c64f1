"""Synthetic rooms and descriptions, sent through the ordinary import, judge and ground."""

from collections import Counter
from pathlib import Path

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import NO_AGENT, FinderSettings, Progress
from reviewer.core.selection import Selection
from reviewer.core.words import spoken
from reviewer.curation.imports.importing import ImportOptions, import_into
from reviewer.demo.dataset import DETECTIONS, FILE_NAME, write_dataset
from reviewer.engines.runs.choice import EngineChoice, RunRequest
from reviewer.engines.start import run_engine
from reviewer.store.project import Project
from reviewer.store.tables import meta

_FIRST_KEY = "scene9000_00/3/2"  # two lamps, and a sentence that fits both


def _require_demo(path: Path) -> None:
    with Project(path, create=True, read_only=path.stat().st_size > 0) as project:
        has_other_files = any(source.name != FILE_NAME for source in project.samples.sources())
        if has_other_files and not project.meta.get(meta.SYNTHETIC):
            raise ReviewerError(f"{path} is a project of your own, and was left as it is. Choose another folder.")


def _ground_in_other_ways(project: Project, folder: Path) -> None:
    """Add a run without an agent and a run with the simulated detector, so that the demo has runs to compare."""
    detections = FinderSettings("proposals", folder=str((folder / DETECTIONS).resolve()))
    for name, choice in (("no agent", EngineChoice(NO_AGENT)), ("simulated detector", EngineChoice(finder=detections))):
        run = run_engine(project, RunRequest("ground", choice), Progress()).run
        if all(other.name != name for other in project.runs.all("ground")):
            project.runs.rename(run, name)


def build_demo(folder: Path, progress: Progress) -> Path:
    """Build the demo in `folder` and return its project's path. An existing demo is kept, with its decisions."""
    path = folder / "demo.reviewer"
    if folder.is_file():
        raise ReviewerError(f"{folder} is a file. Name a folder for the demo.")
    if path.exists():
        _require_demo(path)
    if not all(part.exists() for part in (path, folder / FILE_NAME, folder / "scans", folder / DETECTIONS)):
        write_dataset(folder)
    import_into(path, [folder / FILE_NAME], [folder / "scans"], ImportOptions(), progress=progress)
    with Project(path) as project:
        project.meta.set(meta.SYNTHETIC, value=True)
        project.meta.set(meta.FIRST_KEY, _FIRST_KEY)
        run_engine(project, RunRequest("jury"), Progress())
        _ground_in_other_ways(project, folder)
        run_engine(project, RunRequest("ground"), Progress())
    return path


def summary(path: Path) -> list[str]:
    with Project(path) as project:
        total = len(project.states.select())
        rooms = len(project.scenes.sizes())
        causes = project.states.count_causes(Selection(max_score=DEFAULT_THRESHOLD))
    return [
        f"The demo's data are synthetic: {rooms} generated rooms with {total} descriptions.",
        f"The geometry engine flags {sum(causes.values())} of them at a score of {DEFAULT_THRESHOLD:g} or less:",
        *(f"  {count:>3} {spoken(str(cause))}" for cause, count in Counter(causes).most_common()),
        f"The project is {path}. Open it with `reviewer review`, or read it with `reviewer list`.",
    ]
