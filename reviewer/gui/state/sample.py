"""What keys and clicks do to the sample in hand."""

from dataclasses import replace

from reviewer.core.choices import REASONS, Action
from reviewer.core.sample import Sample
from reviewer.engines.geometry.repair.repairs import MOST_REPAIRS, Repair
from reviewer.gui.state.events import Event
from reviewer.gui.state.in_hand import Face, SampleInHand
from reviewer.gui.state.object_editing import ObjectDraft
from reviewer.gui.state.project import ProjectModel
from reviewer.gui.state.shown import Offer, Shown

DISCARD_REASONS = [code for code in REASONS if code != "typo"]  # on the number keys; a typo is mended instead


class SampleModel(SampleInHand):
    """The state of the screen that asks why one sample is wrong, and the base of others that show a scene."""

    def __init__(self, project: ProjectModel) -> None:
        super().__init__(project)
        self.typing_wanted: Event[[]] = Event()
        self.object_named: Event[[int]] = Event()  # a click that changed nothing
        self.entered: Event[[]] = Event()  # Enter had nothing to save
        self.settled: Event[[]] = Event()  # the sample in hand has been decided

    # Deciding

    def decide(self, action: Action, reason: str | None = None) -> None:
        if action in ("accept", "edit"):
            reason = self._chosen_reason
        with self.project.saving():
            decision = self.review.decide(action, reason)
            self.settled.emit()
            self.project.announce_decision(f"Saved: {decision.action} {decision.key}.")

    def ask_for_reason(self) -> None:
        self._is_choosing_reason = True
        self.redraw()

    def press_number(self, index: int, *, adding: bool = False) -> None:
        """`index` counts from 0. With `adding`, an object joins the targets, or leaves them."""
        assert self.shown is not None
        if self.face is Face.REASONS:
            self.decide("discard", DISCARD_REASONS[index])
        elif self.face is Face.CONFLICT:
            self._uphold(index)
        elif self.face is Face.EDITOR and self.shown.repairs:
            self.choose_repair(index)
        elif self.face is not Face.OBJECT:
            self._press_object_number(index, adding=adding)

    def _press_object_number(self, index: int, *, adding: bool) -> None:
        assert self.shown is not None
        if index < len(self.shown.numbered):
            self.retarget(self.shown.numbered[index], adding=adding)

    def _uphold(self, index: int) -> None:
        assert self.shown is not None
        decisions = self.shown.case.last_words
        if index >= len(decisions):
            return
        with self.project.saving():
            self.review.uphold(decisions[index])
            self.project.announce_decision(f"Ruled: {decisions[index].action} {decisions[index].key}.")

    def confirm(self) -> None:
        """What Enter does."""
        if self.face is Face.BLIND:
            with self.project.saving():
                self.review.answer()
                self.project.announce_decision(f"Saved your answer for {self.review.key}.")
        elif self.face is Face.REASONS:
            self.decide("discard")
        elif self.object_draft:
            self._save_object(self.object_draft)
        elif self.review.is_changed:
            self.decide("edit")
        elif self.face is Face.EDITOR:
            self.project.complain(
                "Nothing has changed. Esc leaves the editor; to keep a note, click the scene and press A, D or U."
            )
        else:
            self.entered.emit()

    def cancel(self, *, keep_edit: bool = False) -> None:
        """What Esc does: leave the list of reasons or an editor, and show the whole sample again."""
        with self.project.saving():
            if self.face is Face.OBJECT and not keep_edit:
                self.object_draft = None
            elif self.face is Face.EDITOR and self.shown and self.shown.offer:
                self.shown = replace(self.shown, offer=None)
            elif self.face is Face.EDITOR and not keep_edit:
                self.review.drop_draft()
                self._chosen_reason = None
            self._is_choosing_reason = False
            self.project.complain("")
            self.redraw()

    def click(self, object_id: int, *, adding: bool = False) -> None:
        shown = self.shown
        if shown is None or shown.case.scene is None or not self.is_ready:
            return
        if self.face is Face.BLIND:
            self.review.toggle_clicked(object_id)
            self.redraw()
        elif self.object_draft:
            self._turn_to_object(self.object_draft, object_id)
        elif adding or (shown.is_editing and self._is_look_alike(shown, object_id)):
            self.retarget(object_id, adding=adding)
        elif shown.is_editing:
            self._offer_clauses(shown, object_id)
        else:
            self.object_named.emit(object_id)
            name = shown.case.scene.name(object_id)
            self.project.news.emit(f"That is {name}. After E, a click names it or makes it the target.")

    # Editing

    @property
    def _sample(self) -> Sample:
        assert self.shown is not None
        return self.shown.sample

    @property
    def edit_reason(self) -> str | None:
        """What the unfinished edit would be recorded with."""
        assert self.shown is not None
        if self._chosen_reason or not (self.review.draft and self.review.draft.edit):
            return self._chosen_reason
        return self.shown.case.reason_for(self._sample)

    def choose_edit_reason(self, reason: str | None) -> None:
        self._chosen_reason = reason
        self.redraw()

    def _edit_into(self, wanted: Sample, *, note: str | None = None, proposal: str | None = None) -> None:
        assert self.shown is not None
        if self.shown.case.may.deciding:
            self.review.revise(wanted, note=note, proposal=proposal)
            self._is_choosing_reason = False
            self.object_draft = None
            self.redraw()

    def begin_edit(self) -> None:
        self._edit_into(self._sample)
        self.typing_wanted.emit()

    def set_text(self, description: str, note: str) -> None:
        self._edit_into(replace(self._sample, description=description), note=note)

    def retarget(self, object_id: int, *, adding: bool = False) -> None:
        targets = set(self._sample.targets) ^ {object_id} if adding else {object_id}
        self._edit_into(replace(self._sample, targets=tuple(sorted(targets))))

    def _is_look_alike(self, shown: Shown, object_id: int) -> bool:
        """A sample without exactly one target has no clause to be offered, so any object is a candidate."""
        scene = shown.case.scene
        targets = shown.sample.targets
        if scene is None or len(targets) != 1 or targets[0] not in scene.by_id:
            return True
        return object_id in shown.numbered or scene.by_id[object_id].label == scene.by_id[targets[0]].label

    # Repairs

    def _offer_clauses(self, shown: Shown, landmark: int) -> None:
        repairs = shown.case.repairs_naming(landmark, shown.sample)[:MOST_REPAIRS]
        self.shown = replace(shown, offer=Offer(landmark, tuple(repairs)), focus=0)
        self.redraw()

    def focus_repair(self, index: int) -> None:
        """It goes round the end."""
        if self.shown and self.shown.repairs and index != self.shown.focus:
            self.shown = replace(self.shown, focus=index % len(self.shown.repairs))
            self._publish()

    def choose_repair(self, index: int) -> None:
        """In the editor it becomes the text. Elsewhere it comes into focus, for R."""
        assert self.shown is not None
        if not self.shown.is_editing:
            self.focus_repair(index)
        elif index < len(self.shown.repairs):
            self.try_repair(self.shown.repairs[index])

    def try_repair(self, repair: Repair) -> None:
        """Open it in the editor."""
        self._edit_into(repair.applied(self._sample), proposal=repair.engine)
        self.typing_wanted.emit()

    def try_suggested_repair(self) -> None:
        if self.shown and self.shown.repair:
            self.try_repair(self.shown.repair)
        else:
            self.project.news.emit("No repair is suggested for this sample. E edits it.")

    def take_suggested_repair(self) -> None:
        """One that needs a caution opens in the editor, which gives it."""
        if self.shown is None or self.face not in (Face.FINDING, Face.CONFLICT):
            return
        repair = self.shown.repair
        if repair and not repair.cautions:
            self._save_as(repair.applied(self._sample), proposal=repair.engine)
        else:
            self.try_suggested_repair()

    def _save_as(self, wanted: Sample, proposal: str | None = None) -> None:
        """Without opening the editor, unless it cannot be saved."""
        self.review.revise(wanted, proposal=proposal)
        self.decide("edit")
        if self.project.problem:
            self.redraw()

    # Correcting an object

    def begin_correction(self, object_id: int | None = None) -> None:
        """Of the target, unless another object is given."""
        assert self.shown is not None
        scene = self.shown.case.scene
        known = [target for target in self._sample.targets if scene and target in scene.by_id]
        if scene is None or (object_id is None and not known):
            self.project.news.emit("This sample has no target to correct.")
            return
        object_id = known[0] if object_id is None else object_id
        self._is_choosing_reason = False
        self.revise_object(ObjectDraft.of(self.review.project, scene, object_id, self.review.curator))

    def revise_object(self, draft: ObjectDraft) -> None:
        self.object_draft = draft
        self._publish()

    def _turn_to_object(self, draft: ObjectDraft, object_id: int) -> None:
        if not draft.changes.aspects:
            self.begin_correction(object_id)
        elif object_id != draft.wanted.id:
            self.project.news.emit("Save or cancel this correction before you turn to another object.")

    def _save_object(self, draft: ObjectDraft) -> None:
        if draft.changes.aspects:
            self.project.correct(draft.scene_id, draft.wanted.id, draft.changes, ruling=draft.is_ruling)
        else:
            self.project.complain("Nothing has changed. Esc leaves the object as it is.")
