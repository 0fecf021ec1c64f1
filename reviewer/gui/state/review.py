"""The state that all screens of an open project share: the queue, the current sample, decisions and undo."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from textwrap import shorten

from reviewer.core.choices import Action
from reviewer.core.decisions.decision import NO_EDIT, Decision, Edit, Visible
from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, listed
from reviewer.curation import queues
from reviewer.curation.cases import blind
from reviewer.curation.cases.case import Case, hidden_case, open_case, siblings
from reviewer.curation.cases.live_engine import live_engine
from reviewer.curation.decisions import correcting, deciding
from reviewer.curation.decisions.correcting import ObjectChanges
from reviewer.curation.decisions.deciding import Remarks
from reviewer.curation.decisions.rows import SeenRow, decide_rows
from reviewer.curation.decisions.undoing import Step, UndoStack
from reviewer.curation.queues import Place, Queue, QueueSpec, Rest
from reviewer.curation.scripting.listing import object_line, object_now
from reviewer.gui.state.events import Event
from reviewer.gui.state.queue_search import first_open, next_open
from reviewer.gui.state.shown import Shown
from reviewer.gui.state.sightings import Sightings
from reviewer.store.project import Project
from reviewer.store.tables.states import State

_SCENES_CACHED = 8
_QUOTED = 45  # characters of a description
_VERBS: dict[Action, str] = {"accept": "Accepted", "edit": "Repaired", "discard": "Discarded"}


class Review:
    """One curator's position in a queue. It stores their decisions, and emits what changed.

    A move or a decision that cannot be saved changes nothing, and sets `problem`. `use`, `refresh`, `keep_draft` and
    `drop_draft` raise ReviewerError instead.
    """

    def __init__(self, project: Project, curator: str) -> None:
        self.project = project
        self.curator = curator
        self.queue = Queue(QueueSpec(), ids=[], open=set())
        self.position = 0
        self.key: str | None = None  # the current sample's, even while its case is hidden
        self.shown: Shown | None = None  # the current sample; the screen in front replaces it as the curator edits
        self.advice_seen: set[Visible] = set()  # what the decision on the current sample will record as visible
        self.problem = ""  # why the last action failed
        self.corrected: dict[int, str] = {}  # by sample id: what the last correction did to it
        self.scene_of = lru_cache(_SCENES_CACHED)(project.scenes.get)
        self.engine_of = lru_cache(_SCENES_CACHED)(partial(live_engine, project))
        self.sightings = Sightings(project, curator)
        self._has_had_a_queue = False
        self._extras_decided: set[int] = set()
        self._shown_at = time.monotonic()
        self._steps = UndoStack(project, curator)

        self.queue_changed: Event[[]] = Event()  # another queue is in use
        self.queue_grew: Event[[]] = Event()  # a long queue's other rooms were appended
        self.moved: Event[[]] = Event()  # the curator went to a sample, or a decision took them there
        self.invalidated: Event[[]] = Event()  # anything read from the project is out of date; another event follows
        self.sample_decided: Event[[]] = Event()  # `decide` succeeded; it comes before `moved`
        self.decided: Event[[]] = Event()  # any decisions were stored or withdrawn; it comes after `moved`
        self.refreshed: Event[[]] = Event()  # a run has added results
        self.scenes_changed: Event[[]] = Event()  # scenes were imported, or their files relocated
        self.problem_changed: Event[[]] = Event()
        self.news: Event[[str]] = Event()  # a message for the status bar

    # Reading

    @property
    def case(self) -> Case | None:
        return self.shown.case if self.shown else None

    @property
    def lineup_index(self) -> int | None:
        return self.queue.lineup_index(self.position)

    @property
    def progress_in_words(self) -> str:
        """How much of the queue is done. A line-up's other rows are counted apart, once any has been decided."""
        total = self.queue.total
        others = f", and {counted(len(self._extras_decided), 'other')}" if self._extras_decided else ""
        return f"{total - len(self.queue.open):,} of {total:,} done{others}"

    def _state_at(self, position: int) -> State | None:
        ids = self.queue.ids[position : position + 1]
        return next(self.project.states.read(ids, self.queue.spec.selection.run), None)

    def case_of(self, state: State) -> Case:
        scene = self.scene_of(state.source.scene_id)
        if self.queue.hides(state.id):
            return hidden_case(state, scene, self.queue.edit_to_read(state))
        return open_case(self.project, state, scene, self.engine_of(scene))

    def upcoming(self) -> Case | None:
        """Return the sample that is likeliest to be shown next."""
        following = next_open(self.queue, self.position + 1)
        if following is None or following == self.position:
            following = self.position + 1
        state = self._state_at(following)
        return self.case_of(state) if state else None

    def siblings(self) -> list[State]:
        """Return the target's other descriptions. A blind queue withholds any that the curator may yet be asked."""
        others = siblings(self.project, self.case) if self.case else []
        if not self.queue.spec.is_blind:
            return others
        answered = set(self.project.decisions.keys_decided_by(self.curator))
        return [state for state in others if state.source.key in answered]

    def refresh(self) -> None:
        """Read the current sample again, for what a run or another program has added. The draft is kept."""
        self.engine_of.cache_clear()  # the score may have been recalibrated
        if self.shown and (state := self._state_at(self.position)):
            self.shown = self.shown.with_case(self.case_of(state))
        self.invalidated.emit()
        self.refreshed.emit()

    # Reporting

    def complain(self, problem: str) -> None:
        self.problem = problem
        self.problem_changed.emit()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Turn a ReviewerError into `problem`, so that the sample and its draft stay on screen with the reason."""
        try:
            yield
        except ReviewerError as error:
            self.complain(f"Not saved. {error}")

    def _announce_queue(self) -> None:
        self.complain("")
        self.invalidated.emit()
        self.queue_changed.emit()

    def _announce_move(self) -> None:
        self.complain("")
        self.moved.emit()

    def _announce_decision(self, news: str) -> None:
        self.invalidated.emit()
        self._announce_move()
        self.decided.emit()
        self.news.emit(news if self.queue.open else f"{news} This queue is finished.")

    # Moving

    def use(self, queue: Queue, key: str | None = None) -> None:
        """Switch to a queue, at the sample with `key` if it has one, or else at its first open sample."""
        self.keep_draft()
        self._extras_decided = set()
        self._load_queue(queue, key)
        self._announce_queue()
        if queue.withheld:
            rows = counted(queue.withheld, "row")
            self.news.emit(f"Left out: {rows} whose target you have seen. A colleague or a model can answer those.")

    def add_the_rest(self, rest: Rest) -> None:
        self.queue = self.queue.with_the_rest(rest)
        self.queue_grew.emit()

    def go(self, position: int) -> None:
        with self.saving():
            self.keep_draft()
            self._load(position)
            self._announce_move()

    def go_by(self, shift: int) -> None:
        self.go(self.position + shift)

    def go_to_next_open(self) -> None:
        self.go(self._next_open_position())

    def keep_place(self) -> None:
        self.sightings.keep()
        if self._has_had_a_queue:
            queues.keep_place(self.project, self.curator, Place(self.queue.spec, self.key))

    def _next_open_position(self) -> int:
        """Return the current position if no sample is open."""
        following = next_open(self.queue, self.position + 1)
        return self.position if following is None else following

    def _load_queue(self, queue: Queue, key: str | None) -> None:
        self.queue = queue
        self._has_had_a_queue = True
        wanted = self.project.samples.ids([key]) if key else []
        if wanted and wanted[0] in queue.ids:
            self._load(queue.ids.index(wanted[0]))
        else:
            self._load(next_open(queue, 0) or 0)

    def _load(self, position: int) -> None:
        """Make the sample at a position the current one, without emitting anything."""
        position = max(0, min(position, len(self.queue.ids) - 1))
        state = self._state_at(position)
        shown = None
        if state:
            case = self.case_of(state)
            draft = self.project.decisions.draft(state.source.key, self.curator) if case.may.deciding else None
            shown = Shown(case, draft)
        # Nothing has been assigned yet, so a failed read leaves the current sample as it was.
        self.position = position
        self.key = state.source.key if state else None
        self.shown = shown
        self.advice_seen = set()
        self._shown_at = time.monotonic()

    def _load_regrouped(self, position: int) -> None:
        """Regroup a line-up by its rows' new targets, and load the sample that was at `position` before that."""
        index = self.queue.lineup_index(position)
        if index is not None:
            wanted = self.queue.ids[position]
            self.queue = queues.with_lineup_regrouped(self.project, self.queue, index)
            position = self.queue.ids.index(wanted, self.queue.positions_of(index).start)
        self._load(position)

    def _load_next(self) -> None:
        """Load the next open sample. A line-up is never left this way, since its other rows may need a look."""
        if self.lineup_index is None:
            self._load(self._next_open_position())
            return
        own = self.queue.positions_of(self.lineup_index)
        following = first_open(self.queue, [*range(self.position + 1, own.stop), *range(own.start, self.position)])
        self._load_regrouped(self.position if following is None else following)

    # The draft

    def keep_draft(self) -> None:
        if self.key and self.shown and self.shown.draft:
            self.project.decisions.keep_draft(self.key, self.curator, self.shown.draft)

    def autosave(self) -> None:
        with self.saving():
            self.keep_draft()

    def drop_draft(self) -> None:
        if self.key and self.shown and self.shown.draft:
            self.shown = self.shown.with_draft(None)
            self.project.decisions.keep_draft(self.key, self.curator, None)

    # Deciding

    def decide(self, action: Action, reason: str | None = None) -> None:
        """Decide the current sample and move on.

        Accepting confirms what is on screen, so it keeps an edit. An edit without a `reason` gets one worked out.
        """
        shown = self.shown
        assert self.key is not None and shown is not None
        remarks = self._remarks()
        with self.saving():
            if action not in ("accept", "edit"):
                stored = self._store([self.key], action, NO_EDIT, replace(remarks, reason=reason))
            elif shown.draft is None or not shown.is_changed:
                stored = self._note_stored(deciding.confirm(self.project, [self.key], self.curator, remarks))
            elif shown.draft.edit:
                reason = reason or shown.case.reason_for(shown.sample)
                is_changed = shown.draft.changes_the_proposal
                remarks = replace(
                    remarks, reason=reason, proposal=shown.draft.proposal, changes_the_proposal=is_changed
                )
                stored = self._store([self.key], "edit", shown.draft.edit, remarks)
            else:  # edited back to the source
                stored = self._store([self.key], "accept", NO_EDIT, remarks)
            self._load_next()
            self.sample_decided.emit()
            self._announce_decision(f"Saved: {stored[0].action} {stored[0].key}.")

    def uphold(self, decision: Decision) -> None:
        """Settle a conflict with a ruling that repeats one curator's decision."""
        with self.saving():
            remarks = replace(self._remarks(), reason=decision.reason)
            self._store([decision.key], decision.action, decision.edit, remarks)
            self._load(self._next_open_position())
            self._announce_decision(f"Ruled: {decision.action} {decision.key}.")

    def answer(self) -> None:
        """Store the objects clicked in blind review, and reveal the sample."""
        with self.saving():
            state = self._state_at(self.position)
            assert state is not None and self.shown is not None
            remarks = replace(self._remarks(), fits=self.shown.clicked)
            read = self.queue.edit_to_read(state)
            self._note_stored([deciding.answer_blind(self.project, state, read, self.curator, remarks=remarks)])
            self._load(self.position)
            self._announce_decision(f"Saved your answer for {self.key}.")

    def bulk_ids(self, selected: Sequence[int]) -> list[int]:
        """Return the samples for a bulk decision: the selected ones if there are several, or else all open ones."""
        if self.queue.spec.is_blind:
            raise ReviewerError("Blind answers are given one at a time.")
        if len(selected) > 1:
            return list(selected)
        return [sample_id for sample_id in (*self.queue.ids, *self.queue.unsorted) if sample_id in self.queue.open]

    def decide_many(self, ids: Sequence[int], action: Action, reason: str | None = None) -> None:
        """Decide several samples alike. Any that has a draft is left open, or the draft would be lost."""
        shown = self.shown
        with self.saving():
            if shown and shown.draft and (shown.is_changed or shown.draft.note):
                self.keep_draft()
            else:
                self.drop_draft()
            unfinished = set(self.project.decisions.keys_with_drafts(self.curator))
            keys = [state.source.key for state in self.project.states.read(ids) if state.source.key not in unfinished]
            if keys:
                remarks = Remarks(ruling=self._is_ruling, visible=("queue", "scores", "target"), in_bulk=True)
                if action == "accept":
                    self._note_stored(deciding.confirm(self.project, keys, self.curator, remarks))
                else:
                    self._store(keys, action, NO_EDIT, replace(remarks, reason=reason))
                self._load(self._next_open_position())
            news = f"Saved: {action} for {counted(len(keys), 'sample')}."
            if left := len(ids) - len(keys):
                news += f" Left open, with an unfinished edit: {left:,}."
            self._announce_decision(news)

    def decide_rows(self, rows: Sequence[SeenRow], action: Action, *, may_leave: bool = True) -> None:
        """Decide rows of the current line-up. With `may_leave`, go on once none of its rows is open any more."""
        assert self.lineup_index is not None
        with self.saving():
            self.keep_draft()
            stored = decide_rows(self.project, rows, action, self.curator, seconds=time.monotonic() - self._shown_at)
            if stored:
                self._note_stored(stored)
            self._load_regrouped(self.position)
            following = first_open(self.queue, self.queue.positions_of(self.lineup_index))
            if following is None:
                following = self._next_open_position() if may_leave else self.position
            self._load(following)
            news = f"{_VERBS[action]} {counted(len(stored), 'row')}."
            if left := len(rows) - len(stored):
                news += f" Left {left:,}, for an unfinished edit, a duplicate or a decision made elsewhere."
            self._announce_decision(news)

    @property
    def _is_ruling(self) -> bool:
        return self.queue.spec.mode in ("adjudicate", "second look")

    def _remarks(self) -> Remarks:
        assert self.shown is not None
        visible = blind.ON_SCREEN
        if self.shown.case.may.advice:
            visible = tuple(sorted({*visible, "target", *self.advice_seen}))
        return Remarks(
            note=self.shown.draft.note if self.shown.draft else "",
            ruling=self._is_ruling,
            visible=visible,
            seconds=round(time.monotonic() - self._shown_at, 1),
        )

    def _store(self, keys: Sequence[str], action: Action, edit: Edit, remarks: Remarks) -> list[Decision]:
        return self._note_stored(deciding.decide(self.project, keys, action, self.curator, edit=edit, remarks=remarks))

    def _note_stored(self, stored: list[Decision]) -> list[Decision]:
        """Update the undo stack, the draft and the open samples for decisions that are now on disk."""
        self._steps.push(Step(stored[0].key, decisions=tuple(stored)))
        if self.shown:
            self.shown = self.shown.with_draft(None)
        ids = self.project.samples.ids([decision.key for decision in stored])
        self.queue.open.difference_update(ids)
        self._extras_decided |= self.queue.extras.intersection(ids)
        return stored

    # Correcting objects

    def correct(self, scene_id: str, object_id: int, changes: ObjectChanges, *, ruling: bool = False) -> None:
        """Store a correction of an object. Its room is judged again before this returns."""
        with self.saving():
            open_before = set(self.queue.open)
            self.keep_draft()
            stored = correcting.correct(self.project, scene_id, object_id, changes, curator=self.curator, ruling=ruling)
            self._steps.push(Step(self.key or "", corrections=tuple(stored)))
            self._reload_room(scene_id, self.key)
            news = f"Saved: {object_line(object_now(self.project, scene_id, object_id))}."
            settled = open_before - self.queue.open
            opened = self.queue.open - open_before
            self.corrected = dict.fromkeys(settled, "no longer flagged") | dict.fromkeys(opened, "newly flagged")
            self._announce_queue()
            self.news.emit(" ".join([news, *self._changes_in_words()]))

    def _changes_in_words(self) -> Iterator[str]:
        """Quote the rows that the last correction settled or opened. The list marks them all."""
        for change in dict.fromkeys(self.corrected.values()):
            states = self.project.states.read([each for each, what in self.corrected.items() if what == change])
            quotes = [f"“{shorten(state.sample.description, _QUOTED, placeholder='…')}”" for state in states]
            yield f"{change.capitalize()}: {listed(quotes, 1)}."

    def _reload_room(self, scene_id: str, key: str | None) -> None:
        self.scene_of.cache_clear()
        self.corrected = {}
        self._load_queue(queues.with_room_renewed(self.project, self.queue, scene_id), key)

    # Undoing

    def undo(self) -> None:
        self._reverse(self._steps.undo, "Undid")

    def redo(self) -> None:
        self._reverse(self._steps.redo, "Redid")

    def _reverse(self, reverse: Callable[[], Step | None], verb: str) -> None:
        """Undo or redo a step, and go to its sample."""
        with self.saving():
            self.keep_draft()
            step = reverse()
            if step and step.corrections:
                self._reload_room(step.corrections[0].scene_id, step.key)
                self._announce_queue()
                self.news.emit(f"{verb} {step}.")
            elif step:
                self._reopen(self.project.samples.ids([decision.key for decision in step.decisions]))
                self._announce_decision(f"{verb} {step}.")

    def _reopen(self, ids: Sequence[int]) -> None:
        """Work out again which of these samples are open, and load the first if the queue has it."""
        queued = set(self.queue.ids)
        if not self.queue.spec.is_blind:  # a sample that has been revealed cannot be hidden again
            own = [sample_id for sample_id in ids if sample_id in queued]
            self.queue.open.difference_update(own)
            undecided = queues.still_open(self.project, self.queue.spec, own)
            self.queue.open.update(undecided - self.queue.extras)
            self._extras_decided = (self._extras_decided | self.queue.extras.intersection(own)) - undecided
        if ids[0] in queued:
            self._load_regrouped(self.queue.ids.index(ids[0]))
        else:
            self._load(self.position)
