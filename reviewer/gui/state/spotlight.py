"""What the 3D view draws for a sample: all of it, or one step of a trace, or one candidate's relation."""

from typing import NamedTuple

from reviewer.core.results.run import Run
from reviewer.core.results.trace import Step
from reviewer.gui.state import highlights
from reviewer.gui.state.events import Event
from reviewer.gui.state.highlights import Drawing, Shape
from reviewer.gui.state.sample import SampleModel


class StepIndex(NamedTuple):
    """One step of one of a sample's traces."""

    trace: int
    step: int


class Spotlight:
    """The part of a sample that the curator is looking into. Any change to the sample clears it."""

    def __init__(self, model: SampleModel) -> None:
        self._model = model
        self.step: StepIndex | None = None
        self._part: Drawing | None = None
        self._visited = 0  # how far `next_rival` has come

        self.changed: Event[[]] = Event()
        self.wants_framing = False  # whether the camera should move to what the last change drew

        model.opened.connect(self._clear)
        model.changed.connect(self._clear)

    def _clear(self) -> None:
        self.step = None
        self._part = None

    @property
    def drawing(self) -> Drawing:
        return self._part or self._model.drawing

    @property
    def is_on_a_part(self) -> bool:
        return bool(self._part or self.step)

    @property
    def second_pane(self) -> Drawing | None:
        """What the split view shows beside the drawing."""
        if self.is_on_a_part or self._model.shown is None:
            return None
        return self._model.drawing_beside(self._model.shown)

    @property
    def trace_step(self) -> tuple[Run, Step] | None:
        if self.step is None or self._model.shown is None:
            return None
        trace = self._model.traces[self.step.trace]
        return trace.run, trace.value.steps[self.step.step]

    def _show(self, part: Drawing | None, step: StepIndex | None = None, *, frame: bool) -> None:
        self._part = part
        self.step = step
        self.wants_framing = frame
        self.changed.emit()

    def show_whole_sample(self) -> None:
        self._show(None, frame=True)

    def show_step(self, index: StepIndex) -> None:
        """Draw one step of a trace. A step without boxes, such as a thought, leaves the camera where it is."""
        step = self._model.traces[index.trace].value.steps[index.step]
        drawing = highlights.step_drawing(step)
        self._show(drawing if drawing.shapes else None, index, frame=bool(drawing.shapes))

    def step_by(self, shift: int) -> None:
        """Move through the steps of all traces in turn. Past either end, show the whole sample."""
        traces = self._model.traces
        if not traces:
            self._model.review.news.emit("This sample has no trace yet. Run the agent.")
            return
        steps = []
        for number, trace in enumerate(traces):
            steps += [StepIndex(number, step) for step in range(len(trace.value.steps))]
        outside = -1 if shift > 0 else len(steps)
        position = (steps.index(self.step) if self.step else outside) + shift
        if 0 <= position < len(steps):
            self.show_step(steps[position])
        else:
            self.show_whole_sample()

    def show_candidate(self, object_id: int, clause: int | None) -> None:
        """Draw a candidate with the landmarks of one clause, or of all clauses if that is None."""
        shown = self._model.shown
        if shown and shown.check and shown.case.scene:
            fit = next(fit for fit in shown.check.fits if fit.object_id == object_id)
            self._show(highlights.clause_drawing(shown.case.scene, shown.check, fit, clause), frame=True)

    def next_rival(self, *, restart: bool) -> Shape | None:
        """Return the next shape to look at, cycling through the rivals, the agent's pick and the targets."""
        shapes = self._model.drawing.shapes
        rivals = [shape for shape in shapes if shape.role in ("rival", "pick")]
        targets = [shape for shape in shapes if shape.role == "target"]
        tour = rivals + targets
        if not tour:
            return None
        self._visited = 0 if restart else (self._visited + 1) % len(tour)
        shape = tour[self._visited]
        self._show(None, frame=False)
        self._model.review.news.emit(f"{shape.text} ({self._visited + 1} of {len(tour)})")
        return shape
