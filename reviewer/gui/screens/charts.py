"""The overview's charts, drawn by matplotlib."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from PySide6.QtCore import Signal

from reviewer.core.results.verdict import TOP_SCORE
from reviewer.curation.queues import QueueSpec
from reviewer.gui import theme
from reviewer.reports.overview import BIN, Bar, Overview
from reviewer.reports.plan import Plan

_MOSTLY = 0.75  # of the way along the hours, from where a mark's words go to its left
_HEADROOM = 1.1
_ROOM_BELOW = 0.05  # of the chart's height, from which words fit between a mark and the axis
# Where a mark's words go, in points from the mark. The curve falls, so these places are clear of it.
_ABOVE_RIGHT = (8, 8)
_BELOW_LEFT = (-6, -14)
_WELL_ABOVE = (0, 26)
_GRAB = 0.2  # points of score from the threshold's line, within which a press starts to drag it
_LEAST_ROWS = 5  # so that a chart with few bars does not draw them fat


def _style(axes: Axes, title: str) -> None:
    colours = theme.colours()
    plain_title = title.replace("$", r"\$")  # or matplotlib would take an engine's name for a formula
    axes.set_title(plain_title, loc="left", color=colours["text"], fontsize=10, fontweight="bold", pad=10)
    axes.set_facecolor("none")
    axes.tick_params(colors=colours["muted"], labelsize=9, length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(colours["line"])


class PlanChart(FigureCanvasQTAgg):
    """The view of a Plan's curve."""

    def __init__(self) -> None:
        super().__init__(Figure(layout="constrained"))  # type: ignore[no-untyped-call]

    def display(self, plan: Plan | None) -> None:
        self.figure.clear()
        self.figure.set_facecolor(theme.colours()["panel"])
        self.figure.set_layout_engine("constrained", w_pad=0.25, h_pad=0.25)
        if plan:
            self._draw(self.figure.subplots(), plan)
        self.draw()  # type: ignore[no-untyped-call]

    def _draw(self, axes: Axes, plan: Plan) -> None:
        colours = theme.colours()
        _style(axes, f"Toxic rows that nobody has reviewed\n{plan.basis}, with a 95% band")
        hours, toxic, low, high = zip(*plan.curve, strict=True)
        axes.fill_between(hours, low, high, color=colours["accent"], alpha=0.18, linewidth=0)
        axes.plot(hours, toxic, color=colours["accent"], linewidth=2)
        marks = [("you are here", plan.hours_spent, "text")]
        if plan.review.hours < plan.review.pays_for and plan.review.lineups:
            marks.append(("your hours end", plan.hours_spent + plan.review.hours, "muted"))
        if plan.review.pays_for:
            marks.append(("no longer pays", plan.hours_spent + plan.review.pays_for, "toxic"))
        top = max(*high, 1) * _HEADROOM
        for words, when, colour in marks:
            spot = (when, float(np.interp(when, hours, toxic)))
            is_late = when > _MOSTLY * hours[-1]
            axes.plot(*spot, "o", color=colours[colour], clip_on=False)
            offset = _ABOVE_RIGHT
            if is_late:
                offset = _BELOW_LEFT if spot[1] > _ROOM_BELOW * top else _WELL_ABOVE
            side = "right" if is_late else "left"
            axes.annotate(words, spot, offset, textcoords="offset points", ha=side, color=colours[colour])
        axes.set_ylim(0, top)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlabel("Hours of review", color=colours["muted"])


class Charts(FigureCanvasQTAgg):
    """The view of an Overview's bars."""

    bar_clicked = Signal(object)  # its QueueSpec
    threshold_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__(Figure(layout="constrained"))  # type: ignore[no-untyped-call]
        self.bars: list[tuple[Rectangle, QueueSpec]] = []
        self.threshold_line: Line2D | None = None
        self._threshold = 0.0
        self._is_dragging = False
        self.mpl_connect("button_press_event", self._press)
        self.mpl_connect("motion_notify_event", self._move)
        self.mpl_connect("button_release_event", self._release)

    def display(self, figures: Overview) -> None:
        self._threshold = figures.threshold
        self.bars = []
        self.figure.clear()
        self.figure.set_facecolor(theme.colours()["panel"])
        self.figure.set_layout_engine("constrained", w_pad=0.2, h_pad=0.16)
        scores, causes, complexity, progress = self.figure.subplots(2, 2).ravel()

        _style(scores, f"{figures.flagged:,} of {figures.scored:,} flagged\nby {figures.engines or 'no jury yet'}")
        self._draw_histogram(scores, figures.histogram)
        _style(causes, "Why they were flagged")
        self._draw_rows(causes, figures.causes, "{:,.0f}", "toxic")
        _style(complexity, "Flagged share by scene complexity")
        self._draw_rows(complexity, figures.complexity, "{:.0%}", "toxic")
        _style(progress, "Progress")
        self._draw_rows(progress, figures.statuses, "{:,.0f}", "accent")
        self.draw()  # type: ignore[no-untyped-call]

    def _make_clickable(self, drawn: Iterable[Rectangle], bars: Iterable[Bar]) -> None:
        self.bars += [(rectangle, bar.queue) for rectangle, bar in zip(drawn, bars, strict=True)]

    def _draw_histogram(self, axes: Axes, bins: Mapping[float, Bar]) -> None:
        colours = theme.colours()
        drawn = axes.bar(
            [top - BIN / 2 for top in bins],
            [bar.value for bar in bins.values()],
            width=0.88 * BIN,
            color=[colours["toxic" if top <= self._threshold else "accent"] for top in bins],
        )
        self._make_clickable(drawn, bins.values())
        self.threshold_line = axes.axvline(
            self._threshold, color=colours["text"], linewidth=1.6, marker="D", markevery=[1], clip_on=False
        )
        axes.set_xlim(-0.1, TOP_SCORE + 0.1)
        hint = "Drag the line to set the threshold; click any bar to review it"
        axes.set_xlabel(hint, color=colours["muted"], fontsize=8)

    def _draw_rows(self, axes: Axes, rows: Mapping[str, Bar], number_format: str, colour: str) -> None:
        colours = theme.colours()
        drawn = axes.barh(list(rows), [bar.value for bar in rows.values()], height=0.65, color=colours[colour])
        self._make_clickable(drawn, rows.values())
        axes.bar_label(drawn, fmt=number_format, color=colours["text"], fontsize=9, padding=4)
        axes.set_ylim(max(len(rows), _LEAST_ROWS) - 0.5, -0.5)
        axes.margins(x=0.15)
        axes.set_xticks([])
        axes.spines["bottom"].set_visible(False)

    def _score_under(self, event: Any) -> float | None:
        """Return the score under the pointer, or None if it is not over the histogram."""
        if self.threshold_line is None or event.inaxes is not self.threshold_line.axes:
            return None
        return float(event.xdata)

    def _press(self, event: Any) -> None:
        score = self._score_under(event)
        self._is_dragging = score is not None and abs(score - self._threshold) < _GRAB
        if self._is_dragging:
            return
        for rectangle, queue in self.bars:
            is_hit, _ = rectangle.contains(event)
            if is_hit and event.inaxes is rectangle.axes:
                self.bar_clicked.emit(queue)
                return

    def _move(self, event: Any) -> None:
        score = self._score_under(event)
        if self._is_dragging and self.threshold_line and score is not None:
            self._threshold = min(max(round(score / BIN) * BIN, 0), TOP_SCORE)
            self.threshold_line.set_xdata([self._threshold, self._threshold])
            self.draw_idle()  # type: ignore[no-untyped-call]

    def _release(self, event: Any) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.threshold_dragged.emit(float(self._threshold))
