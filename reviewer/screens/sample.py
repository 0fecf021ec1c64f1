"""The sample in hand: what is shown of it, and what keys and clicks decide."""

from dataclasses import replace
from enum import Enum, auto

from reviewer.core.decision import Decision, Visible, first_decisions
from reviewer.core.faults import REASONS
from reviewer.core.sample import Sample
from reviewer.core.scene import Scene
from reviewer.core.status import Action
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.curation import highlights
from reviewer.curation.highlights import Drawing
from reviewer.screens.crops import CropSubject, crop_subjects
from reviewer.screens.events import Event
from reviewer.screens.object_editing import ObjectDraft
from reviewer.screens.project import ProjectModel
from reviewer.screens.shown import Offer, Shown, first_look
from reviewer.spatial.repair import MOST_REPAIRS, Repair
from reviewer.store.runs import Result

DISCARD_REASONS = [code for code in REASONS if code != "typo"]  # on the number keys; a typo is mended instead


class Face(Enum):
    """What the bar shows, and so what the number keys and Enter act on."""

    EMPTY = auto()  # the queue has no sample
    FINDING = auto()  # the verdict and the proposed repairs
    CONFLICT = auto()  # the decisions to rule between
    BLIND = auto()  # how many objects have been clicked
    REASONS = auto()  # why to discard
    EDITOR = auto()
    OBJECT = auto()  # an object that is being corrected


class SampleModel:
    """The state of the screen that asks why one sample is wrong, and the base of others that show a scene.

    Those screens share one 3D view. A model sleeps while another's screen has it.
    """

    def __init__(self, project: ProjectModel) -> None:
        self.project = project
        self.review = project.review
        self.shown: Shown | None = None
        self.object_draft: ObjectDraft | None = None
        self.is_awake = False
        self.may_keep_camera = False  # whether the last sample that was opened can do with the view as it was
        self._is_choosing_reason = False
        self._chosen_reason: str | None = None  # for the edit, in place of the one that is worked out
        self._scene_on_screen: Scene | None = None

        self.opened: Event[[]] = Event()  # `shown` is another sample; `changed` follows
        self.changed: Event[[]] = Event()  # `shown` or `face`
        self.revised: Event[[]] = Event()  # `shown` is the same sample, and differs; it follows `changed`
        self.typing_wanted: Event[[]] = Event()
        self.object_named: Event[[int]] = Event()  # a click that changed nothing
        self.entered: Event[[]] = Event()  # Enter had nothing to save
        self.settled: Event[[]] = Event()  # the sample in hand has been decided

        project.queue_changed.connect(self.open)
        project.moved.connect(self.open)
        project.refreshed.connect(self.redraw)

    # State

    @property
    def face(self) -> Face:
        if self.shown is None:
            return Face.EMPTY
        if self._is_choosing_reason:
            return Face.REASONS
        if self.object_draft:
            return Face.OBJECT
        if self.shown.is_editing:
            return Face.EDITOR
        if not self.shown.case.may.advice:
            return Face.BLIND
        if self.review.queue.spec.mode == "adjudicate" and self.shown.case.state.status == "conflict":
            return Face.CONFLICT
        return Face.FINDING

    @property
    def offered(self) -> set[str]:
        """The names of the actions that get a button in the bar."""
        if self.shown is None:
            return set()
        if self.face is Face.BLIND:
            return {"confirm", "unsure"}
        names = {"accept", "edit", "discard", "unsure"}
        if self.face is Face.FINDING and self.shown.repair:
            names.add("repair")
        if self.review.queue.spec.is_blind:
            names.add("next_open")
        return names

    @property
    def own_answer(self) -> Decision | None:
        """In a blind queue, what this curator answered."""
        if self.shown is None or not self.review.queue.spec.is_blind:
            return None
        return first_decisions(self.shown.case.history).get(self.review.curator)

    @property
    def is_ready(self) -> bool:
        """Whether the scene on screen is the sample's own. A sample whose scene is missing has none to wait for."""
        return self.is_awake and self.shown is not None and self._scene_on_screen == self.shown.case.scene

    @property
    def can_decide(self) -> bool:
        return self.shown is not None and self.is_ready and self.shown.case.may.deciding

    def note_scene_on_screen(self, scene: Scene | None) -> None:
        self._scene_on_screen = scene

    @property
    def verdicts(self) -> list[Result[Verdict]]:
        """Those that this screen gives in full: the one that the queue goes by."""
        case = self.shown.case if self.shown else None
        return [case.verdict or case.verdicts[0]] if case and case.verdicts else []

    @property
    def traces(self) -> list[Result[Trace]]:
        case = self.shown.case if self.shown else None
        return [case.trace or case.traces[0]] if case and case.traces else []

    # What is drawn

    def _draws_the_repair(self, shown: Shown) -> bool:
        return self.face in (Face.FINDING, Face.EDITOR)

    def _with_picks(self, shown: Shown) -> Drawing:
        return highlights.with_pick(shown.drawing, shown.case)

    def drawing_of(self, shown: Shown) -> Drawing:
        """Without the repairs, which take longer to work out than a picture takes to begin."""
        scene = shown.case.scene
        if scene is None:
            return shown.drawing
        drawing = self._with_picks(shown)
        if not shown.is_editing:
            return drawing
        numbers = {object_id: str(number) for number, object_id in enumerate(shown.numbered, start=1)}
        return highlights.with_numbers(drawing, scene, numbers)

    @property
    def drawing(self) -> Drawing:
        shown = self.shown
        if shown is None or shown.case.scene is None:
            return Drawing()
        if self.object_draft:
            return highlights.object_drawing(self.object_draft.wanted)
        drawing = self.drawing_of(shown)
        if self._draws_the_repair(shown) and shown.repair:
            return highlights.with_repair(drawing, shown.case.scene, shown.repair)
        return drawing

    def drawing_beside(self, shown: Shown) -> Drawing | None:
        """For the second pane of the split view."""
        return highlights.pick_drawing(shown.case)

    def crops_of(self, shown: Shown) -> list[CropSubject] | None:
        """None stands for photos of the room at large."""
        return crop_subjects(shown) if shown.case.may.aimed_views else None

    def upcoming(self) -> Shown | None:
        """What is likeliest to need a picture next."""
        case = self.review.upcoming()
        if case is None:
            return None
        case.ask_the_engine_for_repairs()
        return first_look(case, case.sample)

    # Following the review

    def sleep(self) -> None:
        self.is_awake = False
        self._scene_on_screen = None

    def wake(self) -> None:
        was_awake = self.is_awake
        self.is_awake = True
        if was_awake:
            self.redraw()
        else:
            self.open()

    def open(self) -> None:
        """Show the sample that the review has in hand, afresh."""
        if not self.is_awake:
            return
        case = self.review.case
        sample = self.review.sample
        self.shown = first_look(case, sample, is_editing=self.review.draft is not None) if case and sample else None
        self.object_draft = None
        self._is_choosing_reason = False
        self._chosen_reason = None
        self.opened.emit()
        self._publish()

    def redraw(self) -> None:
        """Show the same sample as the review has it now."""
        if not self.is_awake:
            return
        case = self.review.case
        sample = self.review.sample
        is_editing = self.review.draft is not None
        if self.shown and case and sample:
            if case.verdicts != self.shown.case.verdicts and not is_editing:
                self.shown = first_look(case, sample)  # a run may have brought a rewrite
            if sample != self.shown.sample or is_editing != self.shown.is_editing:
                self.shown = replace(self.shown, offer=None, focus=0)
            self.shown = replace(
                self.shown,
                case=case,
                sample=sample,
                check=case.check(sample),
                clicked=self.review.clicked,
                is_editing=is_editing,
            )
        self._publish()
        self.revised.emit()

    def _advice_on_screen(self, shown: Shown) -> set[Visible]:
        advice: set[Visible] = {"trace"} if shown.case.traces else set()
        return advice | self._advice_in_the_bar(shown)

    def _advice_in_the_bar(self, shown: Shown) -> set[Visible]:
        advice: set[Visible] = set()
        if shown.case.verdicts or self.face is Face.FINDING:
            advice.add("scores")
        if self.face in (Face.FINDING, Face.EDITOR) and shown.repair:
            advice.add("repair")
        if shown.case.is_decided_by_others(self.review.curator):
            advice.add("decisions")
        return advice

    def _publish(self) -> None:
        """Have the panels show the state, and note for the decision's record what advice that puts on screen."""
        if self.shown and self.shown.case.may.advice:
            self.review.note_seen(self._advice_on_screen(self.shown))
        self.changed.emit()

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
