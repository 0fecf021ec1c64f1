"""The comparison screen: what each model says about the current sample."""

from reviewer.core.results.run import Run
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.gui.state import highlights
from reviewer.gui.state.highlights import Drawing
from reviewer.gui.state.review import Review
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.state.shown import Shown
from reviewer.store.tables.runs import Result


class ComparisonModel(SampleModel):
    """The comparison screen's state. Each run with a result for the sample is a column, unless it is toggled off."""

    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self.left_out: set[str] = set()  # the ids of runs

    @property
    def runs(self) -> list[Run]:
        """The runs that have a result for the sample, including those that are left out."""
        case = self.shown.case if self.shown else None
        return [*(each.run for each in case.verdicts), *(each.run for each in case.traces)] if case else []

    def toggle(self, run_id: str) -> None:
        self.left_out ^= {run_id}
        self.redraw()

    @property
    def verdicts(self) -> list[Result[Verdict]]:
        results = self.shown.case.verdicts if self.shown else ()
        return [result for result in results if result.run.id not in self.left_out]

    def _traces_of(self, shown: Shown) -> list[Result[Trace]]:
        return [result for result in shown.case.traces if result.run.id not in self.left_out]

    @property
    def traces(self) -> list[Result[Trace]]:
        return self._traces_of(self.shown) if self.shown else []

    def _draws_the_repair(self, shown: Shown) -> bool:
        """Draw the repair only once the curator has turned to the repairs, since the picks need the space."""
        return super()._draws_the_repair(shown) and (shown.is_editing or shown.focus > 0)

    def _with_picks(self, shown: Shown) -> Drawing:
        picks = [shown.case.pick_of(result) for result in self._traces_of(shown) if not result.stale]
        return highlights.with_picks(shown.drawing, [pick for pick in picks if pick])
