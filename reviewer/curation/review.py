"""A curator's way through a queue: the sample in hand, its unfinished edit, decisions and undo."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

from reviewer.core.choices import Action
from reviewer.core.decision import NO_EDIT, Decision, Edit, Visible
from reviewer.core.sample import Sample
from reviewer.curation import blind, correcting, deciding
from reviewer.curation.case import Case, hidden_case, live_engine, open_case, siblings
from reviewer.curation.correcting import ObjectChanges
from reviewer.curation.deciding import Remarks
from reviewer.curation.queues import (
    Place,
    Queue,
    QueueSpec,
    keep_place,
    still_open,
    with_lineup_regrouped,
    with_room_renewed,
)
from reviewer.curation.rows import SeenRow, decide_rows
from reviewer.curation.undoing import Step, UndoStack
from reviewer.store.decisions import Draft
from reviewer.store.project import Project
from reviewer.store.states import State

_SCENES_KEPT = 8
_LOOK_AHEAD = 80  # samples or line-ups that are searched for the next scene


class Review:
    """One curator's position in a queue, and the work in hand there.

    A method that writes either does all of it and moves on, or raises ReviewerError and changes nothing.
    """

    def __init__(self, project: Project, curator: str) -> None:
        self.project = project
        self.curator = curator
        self.queue = Queue(QueueSpec(), ids=[], open=set())
        self._has_had_a_queue = False
        self.position = 0
        self.key: str | None = None  # of the sample in hand, even while its case is hidden
        self.case: Case | None = None
        self.draft: Draft | None = None  # there while the sample is being edited
        self.clicked: tuple[int, ...] = ()  # the objects chosen so far in blind review
        self.scene_of = lru_cache(_SCENES_KEPT)(project.scenes.get)
        self._engine_of = lru_cache(_SCENES_KEPT)(partial(live_engine, project))
        self._advice_seen: set[Visible] = set()
        self._shown_at = time.monotonic()
        self._steps = UndoStack(project, curator)

    # Moving

    def use(self, queue: Queue, key: str | None = None) -> None:
        """Go to the sample with `key` if the queue has it, else to the first that is open."""
        self.queue = queue
        self._has_had_a_queue = True
        wanted = self.project.samples.ids([key]) if key else []
        if wanted and wanted[0] in queue.ids:
            self.go(queue.ids.index(wanted[0]))
        else:
            self.go(self.next_open(0) or 0)

    def go(self, position: int) -> None:
        position = max(0, min(position, len(self.queue.ids) - 1))
        state = self._state_at(position)
        case = self.case_of(state) if state else None
        draft = None
        if case and case.may.deciding:
            draft = self.project.decisions.draft(case.sample.key, self.curator)
        # Nothing above has changed anything, so a project that cannot be read leaves the sample in hand.
        self.position = position
        self.key = state.source.key if state else None
        self.case = case
        self.draft = draft
        self.clicked = ()
        self._advice_seen = set()
        self._shown_at = time.monotonic()

    @property
    def lineup_index(self) -> int | None:
        return self.queue.lineup_index(self.position)

    def advance(self) -> None:
        """Go to the next open sample, if there is one."""
        following = self.next_open(self.position + 1)
        self.go(self.position if following is None else following)

    def refresh(self) -> None:
        """Read the sample again, for what a run or another program has added, and keep the work in hand."""
        self._engine_of.cache_clear()  # the score may have been fitted anew
        state = self._state_at(self.position)
        self.case = self.case_of(state) if state else None

    def keep_place(self) -> None:
        if self._has_had_a_queue:
            keep_place(self.project, self.curator, Place(self.queue.spec, self.key))

    def upcoming(self) -> Case | None:
        """The sample that is likeliest to be shown next."""
        following = self.next_open(self.position + 1)
        if following is None or following == self.position:
            following = self.position + 1
        state = self._state_at(following)
        return self.case_of(state) if state else None

    def next_scene_id(self) -> str | None:
        """The next other scene in the queue, to be loaded ahead."""
        here = self.case.sample.scene_id if self.case else None
        if self.lineup_index is not None:
            lineups = self.queue.lineups[self.lineup_index :][:_LOOK_AHEAD]
            rooms = (lineup.scene_id for lineup in lineups if not self.queue.open.isdisjoint(lineup.ids))
            return next((scene_id for scene_id in rooms if scene_id != here), None)
        ahead = self.queue.ids[self.position + 1 : self.position + _LOOK_AHEAD]
        for state in self.project.states.read([sample_id for sample_id in ahead if sample_id in self.queue.open]):
            if state.source.scene_id != here:
                return state.source.scene_id
        return None

    def _first_open(self, positions: Iterable[int]) -> int | None:
        if not self.queue.open:
            return None
        return next((position for position in positions if self.queue.ids[position] in self.queue.open), None)

    def next_open(self, start: int) -> int | None:
        """The search goes round the end of the queue."""
        return self._first_open(chain(range(start, len(self.queue.ids)), range(start)))

    def _next_in_lineup(self) -> int | None:
        """The search goes round the end of the line-up, and leaves out the sample in hand."""
        if self.lineup_index is None:
            return None
        own = self.queue.positions_of(self.lineup_index)
        return self._first_open(chain(range(self.position + 1, own.stop), range(own.start, self.position)))

    def _state_at(self, position: int) -> State | None:
        ids = self.queue.ids[position : position + 1]
        return next(self.project.states.read(ids, self.queue.spec.selection.run), None)

    def case_of(self, state: State) -> Case:
        scene = self.scene_of(state.source.scene_id)
        if self.queue.hides(state.id):
            return hidden_case(state, scene)
        return open_case(self.project, state, scene, self._engine_of(scene))

    def siblings(self) -> list[State]:
        """In a blind queue, only those that this curator has answered, since any other may yet come up."""
        others = siblings(self.project, self.case) if self.case else []
        if not self.queue.spec.is_blind:
            return others
        answered = set(self.project.decisions.keys_decided_by(self.curator))
        return [state for state in others if state.source.key in answered]

    # The work in hand

    @property
    def sample(self) -> Sample | None:
        """As it is on screen: with the unfinished edit, if there is one."""
        if self.case is None:
            return None
        return self.draft.edit.applied(self.case.state.source) if self.draft else self.case.sample

    @property
    def is_changed(self) -> bool:
        return bool(self.case and self.draft and self.draft.edit != self.case.state.edit)

    def revise(self, wanted: Sample, *, note: str | None = None, proposal: str | None = None) -> None:
        """Begin or change the unfinished edit. `keep_draft` puts it on disk."""
        assert self.case is not None
        earlier = self.draft or Draft(NO_EDIT)
        wanted = replace(wanted, description=wanted.description.strip())
        if self.sample and set(wanted.targets) != set(self.sample.targets):
            wanted = replace(wanted, box=None)  # a box belongs to the object that it was drawn for
        self.draft = Draft(
            edit=Edit.between(self.case.state.source, wanted),
            note=earlier.note if note is None else note,
            proposal=proposal or earlier.proposal,
        )

    def keep_draft(self) -> None:
        if self.key and self.draft:
            self.project.decisions.keep_draft(self.key, self.curator, self.draft)

    def drop_draft(self) -> None:
        if self.key and self.draft:
            self.draft = None
            self.project.decisions.keep_draft(self.key, self.curator, None)

    def toggle_clicked(self, object_id: int) -> None:
        self.clicked = tuple(sorted(set(self.clicked) ^ {object_id}))

    def note_seen(self, advice: Iterable[Visible]) -> None:
        """The decision on this sample will record it as visible."""
        self._advice_seen.update(advice)

    # Deciding

    def decide(self, action: Action, reason: str | None = None) -> Decision:
        """Accepting an edited sample confirms what is on screen, so the edit stays. An edit finds its own reason."""
        assert self.key is not None and self.case is not None and self.sample is not None
        remarks = self._remarks()
        if action not in ("accept", "edit"):
            recorded = self._record([self.key], action, NO_EDIT, replace(remarks, reason=reason))
        elif self.draft is None or not self.is_changed:
            recorded = self._settle(deciding.confirm(self.project, [self.key], self.curator, remarks))
        elif self.draft.edit:
            reason = reason or self.case.reason_for(self.sample)
            remarks = replace(remarks, reason=reason, proposal=self.draft.proposal)
            recorded = self._record([self.key], "edit", self.draft.edit, remarks)
        else:  # edited back to the source
            recorded = self._record([self.key], "accept", NO_EDIT, remarks)
        self._go_on()
        return recorded[0]

    def _go_on(self) -> None:
        """A line-up is not left until the curator says so, since the rest of it may need a look."""
        if self.lineup_index is None:
            self.advance()
            return
        following = self._next_in_lineup()
        self._show_regrouped(self.position if following is None else following)

    def _show_regrouped(self, position: int) -> None:
        """Go to the sample at a position, wherever new targets put it in its line-up."""
        index = self.queue.lineup_index(position)
        if index is not None:
            wanted = self.queue.ids[position]
            self.queue = with_lineup_regrouped(self.project, self.queue, index)
            position = self.queue.ids.index(wanted, self.queue.positions_of(index).start)
        self.go(position)

    def uphold(self, decision: Decision) -> None:
        """Rule as one of the curators in a conflict decided."""
        remarks = replace(self._remarks(), reason=decision.reason)
        self._record([decision.key], decision.action, decision.edit, remarks)
        self.advance()

    def answer(self) -> None:
        """Hand in the objects clicked in blind review. The sample stays, now with everything shown.

        A miss may be the curator's own, so it waits for a second look.
        """
        assert self.case is not None and self.key is not None
        targets = self.project.samples.get(self.key).targets
        if self.case.scene:
            targets = tuple(map(self.case.scene.original, targets))
        reason = blind.fault_in(self.clicked, targets)
        remarks = replace(self._remarks(), reason=reason, fits=self.clicked)
        self._record([self.key], "unsure" if reason else "accept", NO_EDIT, remarks)
        self.go(self.position)

    def decide_many(self, ids: Sequence[int], action: Action, reason: str | None = None) -> int:
        """Returns how many were decided. One with an unfinished edit is left open, or the edit would be lost."""
        if self.is_changed or (self.draft and self.draft.note):
            self.keep_draft()
        else:
            self.drop_draft()
        unfinished = set(self.project.decisions.keys_with_drafts(self.curator))
        keys = [state.source.key for state in self.project.states.read(ids) if state.source.key not in unfinished]
        if not keys:
            return 0
        remarks = Remarks(ruling=self._is_ruling, visible=("queue", "scores", "target"))
        if action == "accept":
            self._settle(deciding.confirm(self.project, keys, self.curator, remarks))
        else:
            self._record(keys, action, NO_EDIT, replace(remarks, reason=reason))
        self.advance()
        return len(keys)

    def decide_rows(self, rows: Sequence[SeenRow]) -> int:
        """Of the line-up in hand, which is left if nothing in it is open any more. Returns how many were decided."""
        assert self.lineup_index is not None
        self.keep_draft()
        recorded = decide_rows(self.project, rows, self.curator, seconds=time.monotonic() - self._shown_at)
        if recorded:
            self._settle(recorded)
        self._show_regrouped(self.position)
        following = self._first_open(self.queue.positions_of(self.lineup_index))
        if following is None:
            self.advance()
        else:
            self.go(following)
        return len(recorded)

    @property
    def _is_ruling(self) -> bool:
        return self.queue.spec.mode in ("adjudicate", "second look")

    def _remarks(self) -> Remarks:
        assert self.case is not None
        visible = blind.ON_SCREEN
        if self.case.may.advice:
            visible = tuple(sorted({*visible, "target", *self._advice_seen}))
        return Remarks(
            note=self.draft.note if self.draft else "",
            ruling=self._is_ruling,
            visible=visible,
            seconds=round(time.monotonic() - self._shown_at, 1),
        )

    def _record(self, keys: Sequence[str], action: Action, edit: Edit, remarks: Remarks) -> list[Decision]:
        return self._settle(deciding.decide(self.project, keys, action, self.curator, edit=edit, remarks=remarks))

    def _settle(self, recorded: list[Decision]) -> list[Decision]:
        """Take note of decisions that are now on disk."""
        self._steps.push(Step(recorded[0].key, decisions=tuple(recorded)))
        self.draft = None
        self.queue.open.difference_update(self.project.samples.ids([decision.key for decision in recorded]))
        return recorded

    # Correcting objects

    def correct(self, scene_id: str, object_id: int, changes: ObjectChanges, *, ruling: bool = False) -> None:
        """The room is judged again before this returns."""
        self.keep_draft()
        recorded = correcting.correct(self.project, scene_id, object_id, changes, curator=self.curator, ruling=ruling)
        self._steps.push(Step(self.key or "", corrections=tuple(recorded)))
        self._renew_room(scene_id, self.key)

    def _renew_room(self, scene_id: str, key: str | None) -> None:
        self.scene_of.cache_clear()
        self.use(with_room_renewed(self.project, self.queue, scene_id), key)

    # Undoing

    def undo(self) -> Step | None:
        """Returns what was withdrawn, and goes to its sample."""
        self.keep_draft()
        return self._come_back(self._steps.undo())

    def redo(self) -> Step | None:
        self.keep_draft()
        return self._come_back(self._steps.redo())

    def _come_back(self, step: Step | None) -> Step | None:
        if step is None:
            return None
        if step.corrections:
            self._renew_room(step.corrections[0].scene_id, step.key)
            return step
        ids = self.project.samples.ids([decision.key for decision in step.decisions])
        queued = set(self.queue.ids)
        if not self.queue.spec.is_blind:  # a sample that has been revealed cannot be hidden again
            self._reopen_undecided([sample_id for sample_id in ids if sample_id in queued])
        if ids[0] in queued:
            self._show_regrouped(self.queue.ids.index(ids[0]))
        else:
            self.go(self.position)
        return step

    def _reopen_undecided(self, ids: Sequence[int]) -> None:
        self.queue.open.difference_update(ids)
        self.queue.open.update(still_open(self.project, self.queue.spec, ids) - self.queue.extras)
