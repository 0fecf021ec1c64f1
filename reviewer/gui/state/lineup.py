"""The line-up screen: a room's look-alikes, and every description of them."""

from dataclasses import replace

from reviewer.core.box import Box
from reviewer.core.choices import Action
from reviewer.core.decisions.decision import UNDECIDED, Visible
from reviewer.core.scenes.scene import Scene
from reviewer.curation.decisions.rows import SeenRow
from reviewer.curation.lineups import ONE_OF_A_KIND
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state import highlights
from reviewer.gui.state.crops import CropSubject, crop_subjects
from reviewer.gui.state.events import Event
from reviewer.gui.state.highlights import Drawing, Shape
from reviewer.gui.state.lineup_rows import ALWAYS_VISIBLE, LineupRow, LineupRows
from reviewer.gui.state.queue_search import first_open, next_open
from reviewer.gui.state.reasons import Tags
from reviewer.gui.state.review import Review
from reviewer.gui.state.sample import Face, SampleModel
from reviewer.gui.state.shown import Shown
from reviewer.gui.state.telling import TellingDraft

_SURROUNDINGS = 0.35  # metres beside each object that are framed with it, for its landmarks
_MOST_STANDING_BACK = 1.3  # times as far, to take in look-alikes that no row is about


def _with_surroundings(box: Box) -> Box:
    margin = (_SURROUNDINGS, _SURROUNDINGS, 0)
    return Box.between(box.low - margin, box.high + margin)


def _framed(rows: LineupRows, scene: Scene) -> list[Box]:
    """Return the boxes for the camera to frame. Distant look-alikes that no row is about only get a crop."""
    first = [scene.by_id[object_id].box for object_id in rows.in_question]
    others = [scene.by_id[object_id].box for object_id in rows.lineup.object_ids if object_id not in rows.in_question]
    boxes = [_with_surroundings(box) for box in [*first, *others]]
    needed = boxes[: len(first)]
    if needed and Box.enclosing(boxes).radius > _MOST_STANDING_BACK * Box.enclosing(needed).radius:
        return needed
    return boxes


class LineupModel(SampleModel):
    """The state of the line-up screen. One of its rows is the current sample."""

    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self.rows: LineupRows | None = None
        self.is_close_up = False  # the camera frames the current row instead of the whole line-up
        self.telling: TellingDraft | None = None
        self._next_rows: LineupRows | None = None  # read ahead
        self._digits = ""  # the first digit of a two-digit number
        self._is_stale = True  # `rows` must be read again

        self.rows_changed: Event[[]] = Event()  # it comes before `opened`
        self.repair_found: Event[[]] = Event()
        self.own_words_wanted: Event[[]] = Event()

        review.invalidated.connect(self._note_stale)

    # Following the review

    def _note_stale(self) -> None:
        self._is_stale = True

    def sleep(self) -> None:
        super().sleep()
        self._next_rows = self.rows  # so that what has been on screen is still known on coming back
        self.rows = None

    def _follow_lineup(self) -> None:
        index = self.review.lineup_index
        lineup = None if index is None else self.review.queue.lineups[index]
        self.may_keep_camera = bool(lineup and self.rows and self.rows.is_of(lineup))
        if self.may_keep_camera and not self._is_stale:
            return
        if not self.may_keep_camera:
            self.is_close_up = False
            self.rows = self._next_rows if lineup and self._next_rows and self._next_rows.is_of(lineup) else None
            self._next_rows = None
        if index is not None and self.rows:
            self.rows.read(index)
        elif index is not None:
            self.rows = LineupRows(self.review, index)
        self._is_stale = False
        self.rows_changed.emit()

    def open(self) -> None:
        self._digits = ""
        self.telling = None
        if self.is_awake:
            self._follow_lineup()
        super().open()

    def _note_what_is_seen(self, shown: Shown) -> None:
        if self.rows and not self.may_keep_camera:
            self.review.sightings.note_rows(row.state.source.key for row in self.rows.rows)

    def redraw(self) -> None:
        if self.is_awake and self._is_stale:
            self._follow_lineup()
        super().redraw()

    @property
    def face(self) -> Face:
        face = super().face
        return Face.TELLING if self.telling and face is Face.FINDING else face

    @property
    def offered(self) -> set[str]:
        return super().offered | {"open"} if self.shown else set()

    @property
    def row(self) -> LineupRow | None:
        return self.rows.row_at(self.review.position) if self.rows else None

    def _advice_on_screen(self, shown: Shown) -> set[Visible]:
        return {"line-up", *self._advice_in_the_bar(shown)}

    def _publish(self) -> None:
        """Give the current row the focused repair, then emit `changed`."""
        row = self.row
        if row and self.shown and self.face is Face.FINDING:
            row.case = self.shown.case
            row.repair = self.shown.repair
        super()._publish()

    @property
    def place(self) -> str:
        """A label that says which of its room's line-ups this is."""
        index = self.review.lineup_index
        if index is None:
            return ""
        lineups = self.review.queue.lineups
        of_room = [place for place, lineup in enumerate(lineups) if lineup.scene_id == lineups[index].scene_id]
        return f"{of_room.index(index) + 1} of {len(of_room)} in this room"

    # Working ahead

    @property
    def _rows_lacking_repairs(self) -> LineupRows | None:
        """The current line-up if a repair is missing there, or else the one that was read ahead."""
        loaded = [rows for rows in (self.rows, self._next_rows) if rows and self.is_awake]
        return next((rows for rows in loaded if any(row.lacks_repair for row in rows.rows)), None)

    @property
    def lacks_repairs(self) -> bool:
        return self._rows_lacking_repairs is not None

    def work_out_a_repair(self) -> None:
        """Work out the repair of the flagged row nearest below the current one. Only one, so that keys never wait."""
        rows = self._rows_lacking_repairs
        if rows is None:
            return
        position = self.review.position
        lacking = [row for row in rows.rows if row.lacks_repair]
        rows.work_out_repair(min(lacking, key=lambda row: abs(row.position - position - 2)))
        if rows is self.rows:
            self.repair_found.emit()

    def upcoming(self) -> Shown | None:
        """Read the next line-up ahead, and return its first open row."""
        review = self.review
        if review.lineup_index is None:
            return None
        position = next_open(review.queue, review.queue.positions_of(review.lineup_index).stop)
        index = None if position is None else review.queue.lineup_index(position)
        if position is None or index is None or index == review.lineup_index:
            return None
        if not (self._next_rows and self._next_rows.is_of(review.queue.lineups[index])):
            self._next_rows = LineupRows(review, index)
        row = self._next_rows.row_at(position)
        if row is None:
            return None
        self._next_rows.work_out_repair(row)
        return Shown(row.case) if row.case else None

    # What is drawn

    def _rows_with(self, shown: Shown) -> LineupRows | None:
        loaded = (rows for rows in (self.rows, self._next_rows) if rows)
        return next((rows for rows in loaded if shown.case.state.id in rows.lineup.ids), None)

    def drawing_of(self, shown: Shown) -> Drawing:
        """Draw the row among its look-alikes. One-of-a-kind objects are unrelated, so each is framed on its own."""
        rows = self._rows_with(shown)
        scene = shown.case.scene
        own = shown.drawing
        if rows is None or scene is None:
            return own
        drawn = {shape.object_id for shape in own.shapes}
        numbers = {object_id: number for object_id, number in rows.numbers.items() if object_id in drawn}
        own = highlights.with_numbers(own, scene, numbers)
        if rows.lineup.name == ONE_OF_A_KIND:
            return own
        members = [scene.by_id[object_id] for object_id in rows.lineup.object_ids]
        peers = [
            Shape(item.box, "peer", rows.numbers.get(item.id, ""), item.id) for item in members if item.id not in drawn
        ]
        drawing = replace(own, shapes=(*own.shapes, *peers))
        if self.is_close_up and rows is self.rows:
            return drawing
        framed = _framed(rows, scene)
        outsiders = [box for box in own.needed if _with_surroundings(box) not in framed]
        return replace(drawing, subjects=(*framed, *outsiders))

    @property
    def drawing(self) -> Drawing:
        if self.telling and self.face is Face.TELLING:
            named = Repair("", landmarks=self.telling.landmarks)
            return highlights.with_repair(super().drawing, self.telling.engine.scene, named)
        return super().drawing

    @property
    def tags(self) -> Tags:
        return self._current.tags(self.rows.numbers if self.rows else {})

    def drawing_beside(self, shown: Shown) -> None:
        """Return nothing, since the line-up screen shows no agent."""

    def crops_of(self, shown: Shown) -> list[CropSubject] | None:
        """Return every look-alike, and the row's rivals from outside the line-up."""
        rows = self._rows_with(shown)
        scene = shown.case.scene
        if rows is None or scene is None:
            return super().crops_of(shown)
        roles = {subject.object_id: subject.role for subject in crop_subjects(shown, rows.numbers)}
        members = () if rows.lineup.name == ONE_OF_A_KIND else rows.lineup.object_ids
        subjects = []
        for object_id in dict.fromkeys([*members, *roles]):
            caption = rows.numbers.get(object_id, scene.by_id[object_id].label)
            subjects.append(CropSubject(object_id, caption, roles.get(object_id, "peer")))
        return subjects

    # Moving

    def go_by_lineups(self, shift: int) -> None:
        if self.review.lineup_index is not None:
            self.go_to_lineup(self.review.lineup_index + shift)

    def go_to_lineup(self, index: int) -> None:
        """Go to a line-up's first open row, or to its first row if none is open."""
        queue = self.review.queue
        if 0 <= index < len(queue.lineups):
            positions = queue.positions_of(index)
            position = first_open(queue, positions)
            self.review.go(positions.start if position is None else position)

    # Deciding

    def _press_object_number(self, index: int, *, adding: bool) -> None:
        """Retarget the row and save at once, unless that has a caution or the row is being edited."""
        shown = self._current
        by_number = {number: object_id for object_id, number in self.rows.numbers.items()} if self.rows else {}
        typed = f"{self._digits}{(index + 1) % 10}"
        self._digits = ""
        if typed not in by_number:
            is_begun = any(number.startswith(typed) for number in by_number)
            self._digits = typed if is_begun else ""
            self.review.news.emit(f"Move to {typed}…" if is_begun else f"No object has the number {typed}.")
            return
        moved = replace(shown.sample, targets=(by_number[typed],))
        if adding or shown.is_editing or shown.case.cautions(moved) or shown.case.objection(moved):
            self.retarget(by_number[typed], adding=adding)
        elif moved == shown.sample:
            self.review.news.emit(f"Object {typed} is the target already.")
        else:
            self._save_as(moved)

    def _is_look_alike(self, shown: Shown, object_id: int) -> bool:
        is_member = self.rows is not None and object_id in self.rows.lineup.object_ids
        has_members = self.rows is not None and self.rows.lineup.name != ONE_OF_A_KIND
        return (is_member and has_members) or super()._is_look_alike(shown, object_id)

    def cancel(self, *, keep_edit: bool = False) -> None:
        self._digits = ""
        if self.face is Face.TELLING and not keep_edit:
            self.telling = None
        super().cancel(keep_edit=keep_edit)

    @property
    def can_decide_rows(self) -> bool:
        return self.can_decide and self.rows is not None and self.face is Face.FINDING

    def would_finish(self, rows: list[LineupRow]) -> bool:
        """Return whether deciding these rows would leave none open, so that the next line-up would follow."""
        left = self.review.queue.open.intersection(self.rows.lineup.ids if self.rows else ())
        return left <= {row.state.id for row in rows}

    def accept_the_rest(self) -> None:
        assert self.rows is not None
        self._decide_rows(self.rows.rest, "accept")

    def repair_the_rest(self) -> None:
        if self.rows and self.rows.repairable:
            self._decide_rows(self.rows.repairable, "edit")
        else:
            self.review.news.emit("No flagged row on screen has a repair of a trusted kind. R takes the current one.")

    def discard_the_rest(self) -> None:
        """Discard only the rows that cannot be repaired, so that no key deletes in bulk what another could keep."""
        if self.rows and self.rows.beyond_repair:
            self._decide_rows(self.rows.beyond_repair, "discard")
        else:
            self.review.news.emit("Every flagged row on screen has a repair. D discards the current row.")

    def _decide_rows(self, rows: list[LineupRow], action: Action) -> None:
        assert self.rows is not None
        with self.review.saving():
            self.review.decide_rows([self.rows.as_seen(row, action) for row in rows], action)

    # Telling an object apart

    def begin_telling(self) -> None:
        """Offer words for the current row's target, for its open rows. Those that nothing doubts start unticked."""
        assert self.rows is not None
        case = self._current.case
        targets = case.sample.targets
        of_object = [row for row in self.rows.rows if row.state.sample.targets == targets]
        rows = [row for row in of_object if row.state.status in UNDECIDED]
        if case.engine is None or len(targets) != 1 or targets[0] not in case.engine.scene.by_id or not rows:
            self.review.news.emit("W needs an undecided row that has one target in the scene.")
            return
        cases = [row.case or self.review.case_of(row.state) for row in rows]
        undoubted = [row.is_undecided and not row.is_flagged and row is not self.row for row in rows]
        ticks = {index: False for index, is_undoubted in enumerate(undoubted) if is_undoubted}
        self.revise_telling(replace(TellingDraft.of(case.engine, targets[0], cases), ticks=ticks))

    def revise_telling(self, draft: TellingDraft) -> None:
        self.telling = draft
        self._publish()

    def press_number(self, index: int, *, adding: bool = False) -> None:
        """While an object is told apart, a number chooses a clause. With `adding`, it toggles a row's tick."""
        if self.telling and self.face is Face.TELLING:
            self.revise_telling(self.telling.with_tick_toggled(index) if adding else self.telling.with_focus(index))
        else:
            super().press_number(index, adding=adding)

    def begin_edit(self) -> None:
        if self.face is Face.TELLING:
            self.own_words_wanted.emit()
        else:
            super().begin_edit()

    def confirm(self) -> None:
        if not (self.telling and self.face is Face.TELLING):
            super().confirm()
        elif self.telling.ticked:
            visible: tuple[Visible, ...] = tuple(sorted([*ALWAYS_VISIBLE, "repair"]))
            rows = [SeenRow(each.case, visible, each.repair) for each in self.telling.ticked]
            self.review.decide_rows(rows, "edit", may_leave=False)
        else:
            self.review.complain("No row is ticked. Esc leaves them as they are.")
