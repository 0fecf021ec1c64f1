"""What line-ups cost beside the jury, by the dry run, and how long their requests take to prepare."""

import shutil

from reviewer.core.results.run import LINEUP, MODEL, Progress
from reviewer.core.selection import Selection
from reviewer.curation.imports.importing import ImportOptions, import_into
from reviewer.engines.runs.choice import EngineChoice, RunRequest
from reviewer.engines.start import estimate_run
from reviewer.llm.endpoint import Endpoint
from reviewer.reports.table import Table
from reviewer.store.project import Project
from tests.benchmarks.timing import command, ratio_row, ratio_table

ROOM = "scene0050_00"
TRAINING_ROWS = 36_665
ENDPOINT = Endpoint(model="any", base_url="http://127.0.0.1:9/v1", input_price=2.5, output_price=10)  # never called
CHOICES = {
    "Line-ups": EngineChoice(LINEUP, ENDPOINT, rewrites=False),
    "Line-ups with rewrites": EngineChoice(LINEUP, ENDPOINT),
    "The jury, with --cascade": EngineChoice(MODEL, ENDPOINT, cascade=True),
    "The jury": EngineChoice(MODEL, ENDPOINT),
}


def cost_rows(with_photos, boxes_only):
    with Project(with_photos) as room, Project(boxes_only) as training:
        of_the_room = Selection(scenes=(ROOM,))
        rows = len(room.states.select(of_the_room))
        for name, choice in CHOICES.items():
            dollars = estimate_run(room, RunRequest("jury", choice, of_the_room)).dollars
            without_pictures = estimate_run(training, RunRequest("jury", choice)).dollars
            yield name, f"${dollars:.3f}", f"${dollars * TRAINING_ROWS / rows:,.0f}", f"${without_pictures:,.0f}"


def seconds_to_prepare(project, folder, *options):
    """All of the room's first requests with their pictures, as a batch file, in a copy that has no cache."""
    folder.mkdir()
    copy = shutil.copy(project, folder)
    model = ("--model", ENDPOINT.model, "--base-url", ENDPOINT.base_url)
    return command("judge", copy, *model, "--scene", ROOM, "--batch", folder / "batch", *options)[0]


def measure(data, folder):
    with_photos = folder / "val.reviewer"
    boxes_only = folder / "train.reviewer"
    for project, file, scans in (
        (with_photos, "annotations/ScanRefer_filtered_val.json", ("scans", "tables")),
        (boxes_only, "full/ScanRefer_filtered_train.json", ("tables", "full/tables")),
    ):
        import_into(project, [data / file], [data / name for name in scans], ImportOptions(), progress=Progress())
    columns = ("Engine", ROOM, "Scaled to ScanRefer train", "ScanRefer train, boxes only")
    yield Table("Cost by the dry run", columns, list(cost_rows(with_photos, boxes_only)), "At $2.5 and $10 a million.")
    lineups = seconds_to_prepare(with_photos, folder / "lineups", "--lineup")
    jury = seconds_to_prepare(with_photos, folder / "jury")
    yield ratio_table("From a cold cache", [ratio_row("Preparing line-ups, against the jury", lineups, jury)])
