"""What it takes to settle the flagged rows of real rooms: one sample at a time, and by line-ups. It needs a display.

A scripted curator drives the real window. It knows the answers, which are the blind reading's, and takes the
fewest presses that record them. A click counts as a press, and so does a chord such as Shift+A.
"""

import heapq
import json
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from PySide6.QtTest import QTest

from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec
from reviewer.reports.table import Table
from reviewer.store.project import Project
from tests.benchmarks.corpus import SCANENTS, SCANREFER, SCANREFER_TRAIN, Corpus
from tests.benchmarks.timing import command
from tests.benchmarks.window import curator_at, opened
from tests.support.curator import LEFT, Curator

FIELDS = ("scene_id", "object_id", "object_name", "ann_id", "description")
ROOMS = 10
LARGE = (1920, 1080)
SMALL = (1366, 768)
MEASURES = ("presses", "screens", "camera moves")


@dataclass(frozen=True)
class Wish:
    """What is to become of a row, and the keys that do it while it is in hand."""

    action: str
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Click:
    """On a row, or on one of its buttons."""

    row: object
    button: str = ""


def wish_for(case, fits, keys_to_move):
    """`keys_to_move` gives those that make an object the target, if it is on a number key."""
    repair = next((repair for repair in case.rewordings[:1] if not repair.cautions), None)
    if fits == case.sample.targets:
        return Wish("accept", ("A",))
    if len(fits) == 1 and (keys := keys_to_move(fits[0])):
        return Wish("move", keys)
    return Wish("repair", ("R",)) if repair else Wish("discard", ("D", "1"))


@dataclass
class Tally:
    """Counts presses, and the screens and cameras that follow them."""

    curator: Curator
    counts: Counter = field(default_factory=Counter)
    _sighted: set = field(default_factory=set)
    _last: dict = field(default_factory=dict)

    def look(self):
        curator = self.curator.wait(pictures=True)
        screen = curator.key
        if curator.page.front_name == "lineup":  # any step that brings more rows into sight makes a new one
            self._sighted.update(row.state.id for row in curator.model.rows.rows if row.seen)
            screen = (curator.review.lineup_index, len(self._sighted))
        for name, now in (("screens", screen), ("camera moves", curator.view.overlay.cameras()[0])):
            self.counts[name] += now != self._last.get(name)
            self._last[name] = now

    def press(self, keys):
        for key in keys:
            self.curator.press(key)
            self.counts["presses"] += 1
        while self.curator.model.shown.is_editing:  # a move with a caution, or one that the editor objects to
            self.curator.press("Return")
            self.counts["presses"] += 1
        self.look()

    def click(self, click):
        rows = self.curator.screen.rows
        if click.button:
            self.curator.press_on_row(click.row, click.button)
        else:
            QTest.mouseClick(rows.viewport(), LEFT, pos=rows.rect_of(rows.item_of(click.row)).center())
        self.counts["presses"] += 1
        self.look()


def one_at_a_time(tally, answers):
    curator = tally.curator

    def keys_to_move(object_id):
        numbered = curator.model.shown.numbered
        return (str(numbered.index(object_id) + 1), "Return") if object_id in numbered else ()

    while curator.review.queue.open:
        tally.press(wish_for(curator.review.case, answers[curator.key], keys_to_move).keys)


def cheapest_first_step(wishes, in_hand, bulk):
    """Of the shortest way to settle the rows in sight: keys, or a click.

    `wishes` is by row, in order. `bulk` gives, for each key that decides many, its action and the rows it would take.
    """
    tie_break = count()
    ways = [(0, 0, tuple(wishes), in_hand, None)]
    tried = set()
    while True:
        cost, _, left, row, first = heapq.heappop(ways)
        if not left:
            return first
        if (left, row) in tried:
            continue
        tried.add((left, row))
        steps = []
        for at, other in enumerate(left):
            wish = wishes[other]
            rest = left[:at] + left[at + 1 :]
            going_on = 0 if rest else 1  # which a key that decides many does by itself
            following = rest[at % len(rest)] if rest else None
            if other is row:
                steps.append((len(wish.keys) + going_on, wish.keys, rest, following))
            elif wish.action in ("accept", "repair"):
                steps.append((1 + going_on, Click(other, wish.action), rest, following))
            else:
                steps.append((1, Click(other), left, other))
        for key, (action, rows) in bulk.items():
            taken = [other for other in left if other in rows]
            if taken and all(wishes[other].action == action for other in taken):
                rest = tuple(other for other in left if other not in taken)
                steps.append((1, (key,), rest, rest[0] if rest else None))
        for presses, step, rest, following in steps:
            heapq.heappush(ways, (cost + presses, next(tie_break), rest, following, first or step))


def by_lineups(tally, answers):
    curator = tally.curator
    while curator.review.queue.open:
        rows = curator.model.rows
        wishes = {}
        for row in rows.rest:
            # A row stays in the queue when an edit to its twin has lifted its flag. It has no buttons then.
            if row.is_flagged or (row is curator.model.row and row.state.id in curator.review.queue.open):
                case = curator.review.case_of(row.state)
                fits = answers[row.state.source.key]
                wishes[row] = wish_for(case, fits, lambda object_id, rows=rows: tuple(rows.numbers.get(object_id, "")))
        bulk = {"Ctrl+R": ("repair", rows.repairable), "Shift+D": ("discard", rows.beyond_repair)}
        if all(row.is_flagged or answers[row.state.source.key] == row.state.sample.targets for row in rows.rest):
            bulk["Shift+A"] = ("accept", rows.rest)
        step = cheapest_first_step(wishes, curator.model.row, bulk) if wishes else ("Space",)
        if isinstance(step, tuple):
            tally.press(step)
        else:
            tally.click(step)


def work_through(path, scenes, answers, way, *, size):
    window = opened(path)
    window.resize(*size)
    curator = curator_at(window)
    window.page.load(QueueSpec(selection=Selection(scenes=scenes, order="score"), by_lineup=way is by_lineups))
    tally = Tally(curator)
    tally.look()
    tally.counts["rows"] = len(curator.review.queue.open)
    way(tally, answers)
    window.close()
    return tally.counts


def measure(data, folder):
    corpus = Corpus(data)
    answers = {key: tuple(reading["fits"]) for key, reading in corpus.json("full/blind_reader.json").items()}
    records = corpus.fields(SCANREFER) | corpus.fields(SCANENTS) | corpus.fields(SCANREFER_TRAIN)
    rows = [{name: records[key][name] for name in FIELDS} for key in answers]
    (folder / "split.json").write_text(json.dumps(rows))
    command("import", folder / "p", folder / "split.json", "--scans", data / "tables", "--scans", data / "full/tables")
    command("judge", folder / "p")
    with Project(folder / "p") as project:
        flagged = Counter(
            state.source.scene_id for state in project.states.read(project.states.select(Selection(max_score=3)))
        )
    most_flagged = tuple(scene_id for scene_id, _ in flagged.most_common(ROOMS))
    table = []
    for scenes, size in ((most_flagged, LARGE), (most_flagged, SMALL), (tuple(flagged), LARGE)):
        single, lineups = (
            work_through(
                shutil.copy(folder / "p", folder / f"{way.__name__}{len(table)}"), scenes, answers, way, size=size
            )
            for way in (one_at_a_time, by_lineups)
        )
        cells = [f"{lineups[name]} / {single[name]} = {lineups[name] / single[name]:.2f}" for name in MEASURES]
        table.append((f"{single['rows']} in {len(scenes)} rooms", "{} by {}".format(*size), *cells))
    columns = ("Flagged rows", "Window", *MEASURES)
    yield Table("By line-ups / one at a time", columns, table)
