"""The plan's four steps, each with what it has found so far and the button that starts it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QPushButton, QScrollArea, QWidget

from reviewer.gui.widgets import button, column, holding, label, number, row
from reviewer.reports import plan_words, steps
from reviewer.reports.jury_quality import juries_in_order_table
from reviewer.reports.plan import Plan, Step

_MOST_HOURS = 10_000
_IN_A_BUNDLE = "A bundle has no plan. When you are done, hand its folder back, for Team > Merge in the whole project."
_WITHOUT_SCORES = "A plan needs scores. Run > Run the jury gives them."


def _grid(columns: tuple[str, ...], rows: list[tuple[QWidget | str, ...]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    grid.setVerticalSpacing(3)
    for line, cells in enumerate([columns, *rows]):
        style = "muted" if line == 0 else ""
        for place, cell in enumerate(cells):
            widget = label(cell, style) if isinstance(cell, str) else cell
            grid.addWidget(widget, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag(0))
    grid.setColumnStretch(len(columns), 1)
    return grid


class PlanPanel(QScrollArea):
    """The view of a Plan. `buttons` has those on show, by their captions."""

    started = Signal(object)  # the function of `steps` that does it
    hours_set = Signal(object)
    rest_chosen = Signal(object)

    def __init__(self, perform: Callable[[str], None], *, is_a_bundle: bool) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._perform = perform
        self._why_no_plan = _IN_A_BUNDLE if is_a_bundle else _WITHOUT_SCORES
        self.buttons: dict[str, QPushButton] = {}

    def _button(self, caption: str, pressed: Callable[[], object], *, is_next: bool = False) -> QPushButton:
        self.buttons[caption] = button(caption, pressed, "primary" if is_next else "")
        return self.buttons[caption]

    def _starter(self, caption: str, start: steps.Start, *, is_next: bool = False) -> QPushButton:
        return self._button(caption, partial(self.started.emit, start), is_next=is_next)

    def _sounding(self, plan: Plan) -> list[QLayout]:
        parts: list[QLayout] = []
        if plan.juries:
            table = juries_in_order_table(plan.juries)
            parts.append(_grid(table.columns, list(table.rows)))
        if plan.sounding.answerable:
            caption = "Go on answering" if plan.sounding.audit else f"Answer {plan.sounding.size} rows blind"
            parts.append(row(self._starter(caption, steps.sound_out, is_next=plan.step is Step.SOUND_OUT), None))
        return parts

    def _review(self, plan: Plan) -> list[QLayout]:
        self.hours = number(plan.hours_at_hand or 0, low=0, high=_MOST_HOURS, decimals=1, unset="no limit")
        self.hours.valueChanged.connect(lambda hours: self.hours_set.emit(hours or None))
        starters = []
        if plan.review.lineups:
            starters.append(self._starter("Review them", steps.review, is_next=plan.step is Step.REVIEW))
        if plan.waiting and plan.step is not Step.CHECK:
            is_next = plan.step is Step.REVIEW and not starters
            starters.append(
                self._starter(f"Take a second look at {plan.waiting:,}", steps.second_look, is_next=is_next)
            )
        return [row(*starters, None, label("Hours at hand", "muted"), self.hours)]

    def _rest(self, plan: Plan) -> list[QLayout]:
        rows: list[tuple[QWidget | str, ...]] = []
        for each in plan.rest:
            is_advised = each.threshold == plan.advised_threshold
            chooser = self._button(
                plan_words.choice_in_words(each.threshold),
                partial(self.rest_chosen.emit, each.threshold),
                is_next=is_advised and plan.step is Step.THE_REST,
            )
            chooser.setCheckable(True)
            chooser.setChecked(plan.has_chosen and each.threshold == plan.threshold)
            rows.append((chooser, *plan_words.choice_cells(each), "advised" if is_advised else ""))
        return [_grid(("", *plan_words.CHOICE_COLUMNS, ""), rows)]

    def _check(self, plan: Plan) -> list[QLayout]:
        sample = plan.checking
        is_next = plan.step is Step.CHECK
        is_done = sample.answered == sample.size
        starters = []
        if not sample.audit:
            starters.append(self._starter(f"Draw {sample.size} rows", steps.draw_for_the_check, is_next=is_next))
        elif sample.answerable:
            caption = f"Answer {sample.answerable:,} blind"
            starters.append(self._starter(caption, steps.check, is_next=is_next and not sample.seen_by_all))
        if sample.audit and not is_done:
            is_needed = is_next and bool(sample.seen_by_all)
            starters.append(
                self._button("Have a model answer…", partial(self._perform, "model_audit"), is_next=is_needed)
            )
            starters.append(self._button("Assign to a colleague…", partial(self._perform, "assign_audit")))
        if plan.waiting and is_next:
            starters.append(self._starter(f"Take a second look at {plan.waiting:,}", steps.second_look))
        rows = [row(*starters, None)] if starters else []
        if is_next and sample.answered:
            report = self._button("Write the report…", partial(self._perform, "report"), is_next=is_done)
            rows.append(row(report, self._button("Export…", partial(self._perform, "export")), None))
        return list(rows)

    def display(self, plan: Plan | None) -> None:
        self.buttons = {}
        if plan is None:
            note = label(self._why_no_plan, "muted")
            self.setWidget(holding(column(note, None, margin=16)))
            return
        parts = {Step.SOUND_OUT: self._sounding, Step.REVIEW: self._review, Step.THE_REST: self._rest}
        cards = []
        for step, title in plan_words.TITLES.items():
            words = label(plan_words.step_in_words(plan, step), "" if step is plan.step else "muted", wrap=True)
            layout = column(label(f"{step}  {title}", "step"), words, *parts.get(step, self._check)(plan), margin=10)
            cards.append(holding(layout, "current_step" if step is plan.step else "other_step"))
        place = self.verticalScrollBar().value()
        if earlier := self.takeWidget():
            earlier.deleteLater()
        self.setWidget(holding(column(*cards, None, margin=12, spacing=8)))
        self.verticalScrollBar().setValue(place)
        self.ensureWidgetVisible(cards[plan.step - 1], 0, 0)
