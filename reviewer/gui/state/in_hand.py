"""The sample in hand: what is shown of it, kept in step with the review."""

from dataclasses import replace
from enum import Enum, auto

from reviewer.core.decision import Decision, Visible, first_decisions
from reviewer.core.scene import Scene
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.gui.state import highlights
from reviewer.gui.state.crops import CropSubject, crop_subjects
from reviewer.gui.state.events import Event
from reviewer.gui.state.highlights import Drawing
from reviewer.gui.state.object_editing import ObjectDraft
from reviewer.gui.state.project import ProjectModel
from reviewer.gui.state.shown import Shown, first_look
from reviewer.store.runs import Result


class Face(Enum):
    """What the bar shows, and so what the number keys and Enter act on."""

    EMPTY = auto()  # the queue has no sample
    FINDING = auto()  # the verdict and the proposed repairs
    CONFLICT = auto()  # the decisions to rule between
    BLIND = auto()  # how many objects have been clicked
    REASONS = auto()  # why to discard
    EDITOR = auto()
    OBJECT = auto()  # an object that is being corrected


class SampleInHand:
    """What a screen shows of the review's sample. Panels that only show need no more than this.

    The screens with a scene share one 3D view. Each has one of these, which sleeps while another's screen has the view.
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
