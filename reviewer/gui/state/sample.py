"""What a screen shows of the current sample, and what keys and clicks do to it."""

from dataclasses import replace
from enum import Enum, auto

from reviewer.core.choices import Action
from reviewer.core.decisions.decision import Decision, Visible, first_decisions
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.curation.cases.reasons import DISCARD_REASONS, likely_discard_reasons
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state import highlights
from reviewer.gui.state.crops import CropSubject, crop_subjects
from reviewer.gui.state.events import Event
from reviewer.gui.state.highlights import Drawing
from reviewer.gui.state.object_editing import ObjectEditing
from reviewer.gui.state.reasons import Tags
from reviewer.gui.state.review import Review
from reviewer.gui.state.shown import Shown
from reviewer.store.tables.runs import Result


class Face(Enum):
    """What the decision bar shows, and so what the number keys and Enter act on."""

    EMPTY = auto()  # the queue has no sample
    FINDING = auto()  # the verdict and the proposed repairs
    CONFLICT = auto()  # the decisions to rule between
    BLIND = auto()  # the objects that have been clicked
    REASONS = auto()  # the reasons to discard
    EDITOR = auto()
    OBJECT = auto()  # an object that is being corrected
    TELLING = auto()  # the words that tell an object apart, and its rows as they would read


class SampleModel:
    """The state of the single-sample screen, and the base class for the other screens that show a scene.

    Those screens share one 3D view and one Review. A model is asleep, and shows nothing, while another has the view.
    """

    def __init__(self, review: Review) -> None:
        self.review = review
        self.is_awake = False
        self.scene_on_screen: Scene | None = None  # set by the view
        self.may_keep_camera = False  # whether the sample that was opened last can be shown without reframing
        self.correcting = ObjectEditing(review, self._publish)
        self._is_choosing_reason = False
        self._lists_all_reasons = False
        self._objected_to: Sample | None = None  # an edit that a second Enter saves even so
        self._chosen_reason: str | None = None  # overrides the reason that is worked out for an edit

        self.opened: Event[[]] = Event()  # `shown` is another sample; `changed` follows
        self.changed: Event[[]] = Event()  # `shown` or `face` has changed
        self.revised: Event[[]] = Event()  # `shown` is a new version of the same sample; it follows `changed`
        self.typing_wanted: Event[[]] = Event()
        self.object_named: Event[[int]] = Event()  # an object was clicked, which changed nothing
        self.entered: Event[[]] = Event()  # Enter had nothing to save

        review.queue_changed.connect(self.open)
        review.moved.connect(self.open)
        review.refreshed.connect(self.redraw)

    # State

    @property
    def shown(self) -> Shown | None:
        return self.review.shown if self.is_awake else None

    @property
    def _current(self) -> Shown:
        """`shown`, for the actions that are enabled only while there is a sample."""
        assert self.shown is not None
        return self.shown

    @property
    def face(self) -> Face:
        if self.shown is None:
            return Face.EMPTY
        if self._is_choosing_reason:
            return Face.REASONS
        if self.correcting.draft:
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
        """The names of the actions that get a button in the decision bar."""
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
        """This curator's answer, in a blind queue."""
        if self.shown is None or not self.review.queue.spec.is_blind:
            return None
        return first_decisions(self.shown.case.history).get(self.review.curator)

    @property
    def is_ready(self) -> bool:
        """Whether the scene on screen is the sample's own. A sample whose scene is missing has none to wait for."""
        return self.shown is not None and self.scene_on_screen == self.shown.case.scene

    @property
    def can_decide(self) -> bool:
        return self.is_ready and self._current.case.may.deciding

    @property
    def verdicts(self) -> list[Result[Verdict]]:
        """The verdicts that this screen shows in full: here only the one that gives the queue's score."""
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
        """Return the drawing without the repair, which is slow to work out and would delay the first render."""
        scene = shown.case.scene
        if scene is None:
            return shown.drawing
        drawing = self._with_picks(shown)
        drawn = {shape.object_id for shape in drawing.shapes}
        numbers = {
            object_id: number for object_id, number in shown.numbers.items() if shown.is_editing or object_id in drawn
        }
        return highlights.with_numbers(drawing, scene, numbers)

    @property
    def tags(self) -> Tags:
        return self._current.tags(self._current.numbers)

    @property
    def drawing(self) -> Drawing:
        shown = self.shown
        if shown is None or shown.case.scene is None:
            return Drawing()
        if self.correcting.draft:
            return highlights.object_drawing(self.correcting.draft.wanted)
        drawing = self.drawing_of(shown)
        if self._draws_the_repair(shown) and shown.repair:
            return highlights.with_repair(drawing, shown.case.scene, shown.repair)
        return drawing

    def drawing_beside(self, shown: Shown) -> Drawing | None:
        """Return the drawing for the second pane of the split view."""
        return highlights.pick_drawing(shown.case)

    def crops_of(self, shown: Shown) -> list[CropSubject] | None:
        """Return the objects to crop, or None to show photos of the whole room."""
        return crop_subjects(shown, shown.numbers) if shown.case.may.aimed_views else None

    def upcoming(self) -> Shown | None:
        """Return the sample that is likeliest to need a picture next, and cache its repairs."""
        case = self.review.upcoming()
        if case is None:
            return None
        case.ask_the_engine_for_repairs()
        return Shown(case)

    # Following the review

    def sleep(self) -> None:
        self.is_awake = False
        self.scene_on_screen = None

    def wake(self) -> None:
        if self.is_awake:
            self.redraw()
        else:
            self.is_awake = True
            self.open()

    def open(self) -> None:
        """Show the review's current sample from the start, closing any list of reasons or object editor."""
        if not self.is_awake:
            return
        if self.shown:
            self.review.shown = self.shown.opened()
            self._note_what_is_seen(self.shown)
        self.correcting.draft = None
        self._is_choosing_reason = False
        self._chosen_reason = None
        self._objected_to = None
        self.opened.emit()
        self._publish()

    def _note_what_is_seen(self, shown: Shown) -> None:
        """Note the rows that the curator can no longer answer blind: this one, and the others about its target."""
        if not shown.case.may.advice:
            return
        if self.review.queue.spec.is_blind:  # which withholds the others
            self.review.sightings.note_rows([shown.sample.key])
        else:
            self.review.sightings.note_object(shown.sample)

    def redraw(self) -> None:
        """Emit that the same sample has changed."""
        if self.is_awake:
            self._publish()
            self.revised.emit()

    def _show(self, shown: Shown) -> None:
        self.review.shown = shown
        self.redraw()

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
        """Emit `changed`, and note for the decision's record which advice that puts on screen."""
        if self.shown and self.shown.case.may.advice:
            self.review.advice_seen |= self._advice_on_screen(self.shown)
        self.changed.emit()

    # Keys and clicks

    def decide(self, action: Action) -> None:
        shown = self._current
        if action in ("accept", "edit") and shown.is_changed and shown.objection and self._objected_to != shown.sample:
            self._objected_to = shown.sample
            self.review.complain(f"Not saved. {shown.objection} Press Enter again if you mean that.")
            return
        self.review.decide(action, self._chosen_reason if action in ("accept", "edit") else None)

    def ask_for_reason(self) -> None:
        self._is_choosing_reason = True
        self._lists_all_reasons = False
        self.redraw()

    def list_all_reasons(self) -> None:
        self._lists_all_reasons = True
        self.redraw()

    @property
    def discard_reasons(self) -> list[str]:
        """The reasons to offer. The first is the likeliest, and is on Enter."""
        verdict = self._current.headline.verdict
        likely = likely_discard_reasons(verdict.cause if verdict else None)
        return list(dict.fromkeys([*likely, *DISCARD_REASONS])) if self._lists_all_reasons else likely

    def press_number(self, index: int, *, adding: bool = False) -> None:
        """Handle a number key, counting from 0. With `adding`, it toggles an object among the targets."""
        shown = self._current
        if self.face is Face.REASONS:
            self.review.decide("discard", DISCARD_REASONS[index])
        elif self.face is Face.CONFLICT:
            if index < len(shown.case.last_words):
                self.review.uphold(shown.case.last_words[index])
        elif self.face is Face.EDITOR and shown.repairs:
            self.choose_repair(index)
        elif self.face is not Face.OBJECT:
            self._press_object_number(index, adding=adding)

    def _press_object_number(self, index: int, *, adding: bool) -> None:
        if index < len(self._current.numbered):
            self.retarget(self._current.numbered[index], adding=adding)

    def confirm(self) -> None:
        """Handle Enter."""
        if self.face is Face.BLIND:
            self.review.answer()
        elif self.face is Face.REASONS:
            self.review.decide("discard", self.discard_reasons[0])
        elif self.correcting.draft:
            self.correcting.save()
        elif self._current.is_changed:
            self.decide("edit")
        elif self.face is Face.EDITOR:
            self.review.complain(
                "Nothing has changed. Esc leaves the editor; to keep a note, click the scene and press A, D or U."
            )
        else:
            self.entered.emit()

    def cancel(self, *, keep_edit: bool = False) -> None:
        """Handle Esc: leave the list of reasons or an editor, and show the whole sample again."""
        self.review.complain("")
        if self.face is Face.OBJECT and not keep_edit:
            self.correcting.draft = None
        elif self.face is Face.EDITOR and self._current.offer:
            self.review.shown = replace(self._current, offer=None)
        elif self.face is Face.EDITOR and not keep_edit:
            self._chosen_reason = None
            with self.review.saving():
                self.review.drop_draft()
        self._is_choosing_reason = False
        self.redraw()

    def click(self, object_id: int, *, adding: bool = False) -> None:
        shown = self.shown
        if shown is None or shown.case.scene is None or not self.is_ready:
            return
        if self.face is Face.BLIND:
            self._show(shown.with_click(object_id))
        elif self.correcting.draft:
            self.correcting.turn_to(object_id)
        elif adding or (shown.is_editing and self._is_look_alike(shown, object_id)):
            self.retarget(object_id, adding=adding)
        elif shown.is_editing:
            self._show(shown.with_offer(object_id))
        else:
            self.object_named.emit(object_id)
            name = shown.case.scene.name(object_id)
            self.review.news.emit(f"That is {name}. After E, a click names it or makes it the target.")

    def _is_look_alike(self, shown: Shown, object_id: int) -> bool:
        """Return whether a click in the editor retargets. It always does unless there is exactly one target."""
        scene = shown.case.scene
        targets = shown.sample.targets
        if scene is None or len(targets) != 1 or targets[0] not in scene.by_id:
            return True
        return object_id in shown.numbered or scene.by_id[object_id].label == scene.by_id[targets[0]].label

    # Editing

    @property
    def edit_reason(self) -> str | None:
        """The reason that the draft would be stored with."""
        shown = self._current
        if self._chosen_reason or not (shown.draft and shown.draft.edit):
            return self._chosen_reason
        return shown.case.reason_for(shown.sample)

    def choose_edit_reason(self, reason: str | None) -> None:
        self._chosen_reason = reason
        self.redraw()

    def _edit_into(self, wanted: Sample, *, note: str | None = None, proposal: str | None = None) -> None:
        if self._current.case.may.deciding:
            self._is_choosing_reason = False
            self.correcting.draft = None
            self._show(self._current.edited_into(wanted, note=note, proposal=proposal))

    def begin_edit(self) -> None:
        self._edit_into(self._current.sample)
        self.typing_wanted.emit()

    def set_text(self, description: str, note: str) -> None:
        self._edit_into(replace(self._current.sample, description=description), note=note)

    def retarget(self, object_id: int, *, adding: bool = False) -> None:
        sample = self._current.sample
        targets = set(sample.targets) ^ {object_id} if adding else {object_id}
        self._edit_into(replace(sample, targets=tuple(sorted(targets))))

    # Repairs

    def focus_repair(self, index: int) -> None:
        """Move the focus to a repair, wrapping around the end of the list."""
        if self.shown and self.shown.repairs and index != self.shown.focus:
            self.review.shown = replace(self.shown, chosen=index % len(self.shown.repairs))
            self._publish()

    @property
    def has_another_repair(self) -> bool:
        """Whether there is a repair to move the focus to."""
        if self.face not in (Face.FINDING, Face.EDITOR):
            return False
        return any(repair is not self._current.repair for repair in self._current.repairs)

    def focus_next_repair(self) -> None:
        self.focus_repair(self._current.focus + 1)

    def choose_repair(self, index: int) -> None:
        """Apply a repair to the text in the editor. Outside the editor, only focus it, so that R takes it."""
        if not self._current.is_editing:
            self.focus_repair(index)
        elif index < len(self._current.repairs):
            self.try_repair(self._current.repairs[index])

    def try_repair(self, repair: Repair) -> None:
        """Open a repair in the editor."""
        self._edit_into(repair.applied(self._current.sample), proposal=repair.engine)
        self.typing_wanted.emit()

    def try_suggested_repair(self) -> None:
        if self.shown and self.shown.repair:
            self.try_repair(self.shown.repair)
        elif self.shown and self.shown.repairs:
            self.try_repair(self.shown.repairs[0])
        else:
            self.review.news.emit("No repair is suggested for this sample. E edits it.")

    def take_suggested_repair(self) -> None:
        """Save the focused repair. One with a caution, or a new target without the focus, opens in the editor."""
        if self.face not in (Face.FINDING, Face.CONFLICT):
            return
        repair = self._current.repair
        if repair and not repair.cautions:
            self._save_as(repair.applied(self._current.sample), proposal=repair.engine)
        else:
            self.try_suggested_repair()

    def _save_as(self, wanted: Sample, proposal: str | None = None) -> None:
        """Save an edit at once. The editor opens only if saving fails."""
        self.review.shown = self._current.edited_into(wanted, proposal=proposal)
        self.decide("edit")
        if self.review.problem:
            self.redraw()

    def begin_correction(self) -> None:
        """Open the object editor on the target."""
        self._is_choosing_reason = False
        self.correcting.begin()
