"""How many line-ups show every candidate at once, in the first view or a crop. It needs a display."""

import json
from collections import Counter

import numpy as np

from reviewer.core.scenes.view import Tag
from reviewer.curation.lineups import ONE_OF_A_KIND
from reviewer.gui.scene.cropping import views_of
from reviewer.gui.scene.loaded import CropName
from reviewer.gui.scene.surface import codes_of
from reviewer.pictures.crops import crop_views
from reviewer.pictures.silhouettes import silhouette_of
from reviewer.reports.table import Table, percent
from tests.benchmarks.corpus import SCANREFER, SCANREFER_TRAIN
from tests.benchmarks.timing import command
from tests.benchmarks.window import opened, show_queue, until

WITH_POINTS = ("scans", "preprocessed", "more-scans")
VISIBLE = 0.5  # of an object's points
TINY = 32 * 32  # pixels


def project_of(data, folder):
    """ScanRefer's rows of every room that has points."""
    rooms = {path.name[:12] for name in WITH_POINTS for path in (data / name).iterdir()}
    rows = [row for name in (SCANREFER_TRAIN, SCANREFER) for row in json.loads((data / name).read_text())]
    (folder / "rows.json").write_text(json.dumps([row for row in rows if row["scene_id"] in rooms]))
    scans = [part for name in ("tables", "full/tables", *WITH_POINTS) for part in ("--scans", data / name)]
    command("import", folder / "p", folder / "rows.json", *scans)
    command("judge", folder / "p")
    return folder / "p"


def shows_in_the_view(view, item):
    """A point shows if its pixel is the object's, and lies under neither the plan nor a tag."""
    pane = view.overlay.panes[0]
    camera = view.overlay.cameras()[0]
    is_own = view.frames()[0].codes == codes_of(view.loaded.scene)[item.id]
    for cover in filter(None, [view.overlay.plan, *pane.labels]):
        left, top, right, bottom = np.clip(cover.place.getCoords(), 0, None).astype(int)
        is_own[top:bottom, left:right] = False
    scan = view.loaded.pictures.geometry
    pixels, depth = camera.project(scan.points[scan.members(item)])
    x, y = pixels[camera.frames(pixels, depth)].astype(int).T
    return is_own[y, x].sum() >= VISIBLE * len(pixels) and is_own.sum() >= TINY


def shows_in_a_crop(screen, loaded, item):
    """Its first crop is on screen, and that view's depth hides no more than half of its points."""
    cell = next((cell for cell in screen.stage.crops.cells if cell.name == CropName(item.id, 0)), None)
    views = views_of(loaded, item.id)
    if not (cell and views) or views[0].share_of(item.id) < VISIBLE:
        return False
    tag = Tag(item.id, "", item.box, "peer")
    crop = crop_views(loaded.chooser, tag, cell.place.width(), cell.place.height())[0]
    return silhouette_of(loaded.pictures, crop, tag).sum() >= TINY


def first_views(window):
    """Open each line-up, and yield its candidates. An object that is one of a kind has a view of its own."""
    review = window.page.review
    screen = window.page.front
    for index, lineup in enumerate(review.queue.lineups):
        screen.model.go_to_lineup(index)
        firsts = {group.rows[0].position: group.targets for group in screen.model.rows.groups}
        views = firsts if lineup.name == ONE_OF_A_KIND else {review.position: lineup.object_ids}
        for position, object_ids in views.items():
            review.go(position)
            until(lambda: window.page.is_settled)
            window.view.come_to_rest()
            window.repaint()
            scene = review.case.scene
            yield lineup, [scene.by_id[scene.original(object_id)] for object_id in object_ids]


def measure(data, folder):
    window = opened(project_of(data, folder))
    show_queue(window, by_lineup=True)
    counts = {"Line-ups of look-alikes": Counter(), "Objects that are one of a kind": Counter()}
    for lineup, candidates in first_views(window):
        unseen = [item for item in candidates if not shows_in_the_view(window.view, item)]
        uncropped = [item for item in unseen if not shows_in_a_crop(window.page.front, window.view.loaded, item)]
        count = [*counts.values()][lineup.name == ONE_OF_A_KIND]
        count.update({"all": 1, "view": not unseen, "either": not uncropped})
    window.close()
    rows = [
        (name, count["all"], percent(count["view"] / count["all"]), percent(count["either"] / count["all"]))
        for name, count in counts.items()
    ]
    yield Table("Every candidate shows, at 1366 by 768", ("", "Number", "In the first view", "Or in a crop"), rows)
