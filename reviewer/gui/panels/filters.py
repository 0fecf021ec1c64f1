"""The bar that chooses, orders and filters the queue."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QMenu, QWidget, QWidgetAction

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.curation.queues import QueueSpec
from reviewer.gui.state import filters
from reviewer.gui.state.filters import FILTER_TITLES, ORDERS, QUEUE_KINDS, QueueKind
from reviewer.gui.widgets import button, holding, label, row, score_field
from reviewer.store.project import Project

_TYPING = 200  # ms without a keystroke, before a search starts


class FilterBar(QWidget):
    """The view of a QueueSpec."""

    changed = Signal(object)  # the new QueueSpec
    finished = Signal()  # the curator is done with a field, so the window should take the focus back

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.spec = QueueSpec()
        self._options: dict[str, dict[object, str]] = {}

        self.queue = QComboBox()
        self.queue.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.queue.addItems(list(QUEUE_KINDS.values()))
        self.queue.activated.connect(lambda index: self._change(list(QUEUE_KINDS)[index].applied(self.spec)))
        self.order = QComboBox()
        self.order.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.order.addItems(list(ORDERS.values()))
        self.order.activated.connect(lambda index: self._change(filters.in_order(self.spec, list(ORDERS)[index])))

        self._at_most = label("score ≤", "muted")
        self.threshold = score_field(DEFAULT_THRESHOLD)
        self.threshold.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.threshold.valueChanged.connect(lambda value: self._change(replace(self.spec, threshold=value)))
        self.threshold.editingFinished.connect(self._leave_threshold)

        self.more = button("Filters", self._open_filters)
        self.choices = {field: QComboBox(maxVisibleItems=18) for field in FILTER_TITLES}
        self.disagreement = QCheckBox("Only where the models disagree")
        self._form = QFormLayout()
        self.popup = self._popup()
        self.search = self._search_field()
        self.setLayout(row(self.queue, self._at_most, self.threshold, self.order, self.more, self.search))

    def _popup(self) -> QMenu:
        form = self._form
        for field, combo in self.choices.items():
            combo.setMinimumWidth(220)
            combo.activated.connect(partial(self._choose, field))
            form.addRow(FILTER_TITLES[field], combo)
        self.disagreement.clicked.connect(lambda checked: self._narrow("disagreement", checked))
        form.addRow("", self.disagreement)
        form.addRow("", button("Clear the filters", self._clear))
        popup = QMenu(self)
        entry = QWidgetAction(popup)
        entry.setDefaultWidget(holding(form))
        popup.addAction(entry)
        return popup

    def _search_field(self) -> QLineEdit:
        search = QLineEdit(placeholderText="Search  /", clearButtonEnabled=True)
        search.setToolTip("Words of a description, a scene, or the start of a key")
        search.setMinimumWidth(190)
        search.setMaximumWidth(260)
        search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        typing = QTimer(self, singleShot=True, interval=_TYPING)
        typing.timeout.connect(lambda: self._narrow("search", search.text()))
        search.textEdited.connect(lambda: typing.start())
        search.returnPressed.connect(self.finished)
        return search

    def _leave_threshold(self) -> None:
        """Give up the focus after Enter. A click elsewhere has already moved it."""
        if self.threshold.hasFocus():
            self.finished.emit()

    def _change(self, spec: QueueSpec) -> None:
        if spec != self.spec:
            self.display(spec)
            self.changed.emit(spec)

    def _narrow(self, field: str, value: object) -> None:
        self._change(filters.narrowed(self.spec, field, value))

    def _choose(self, field: str, index: int) -> None:
        self._narrow(field, list(self._options[field])[index])

    def _clear(self) -> None:
        self.popup.close()
        self._change(filters.without_filters(self.spec))

    def _open_filters(self) -> None:
        self._options = filters.filter_options(self._project)
        for field, combo in self.choices.items():
            options = self._options[field]
            present = getattr(self.spec.selection, field)
            self._form.setRowVisible(combo, len(options) > 1)
            combo.clear()
            combo.addItems(list(options.values()))
            if present in options:
                combo.setCurrentIndex(list(options).index(present))
        self.popup.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def display(self, spec: QueueSpec) -> None:
        self.spec = spec
        kind = QueueKind.of(spec)
        self.queue.setCurrentText(QUEUE_KINDS[kind])
        self.order.setCurrentText(ORDERS[filters.order_of(spec)])
        self.order.setVisible(spec.takes_filter("order"))
        self.threshold.setValue(spec.threshold)
        self.threshold.setVisible(kind.flagged_only)
        self._at_most.setVisible(kind.flagged_only)

        count = filters.count_filters(spec.selection)
        self.more.setText(f"Filters ({count})" if count else "Filters")
        self.more.setVisible(any(map(spec.takes_filter, FILTER_TITLES)))
        for field, combo in self.choices.items():
            combo.setEnabled(spec.takes_filter(field))
        self.disagreement.setChecked(spec.selection.disagreement)
        self.disagreement.setEnabled(spec.takes_filter("disagreement"))

        self.search.setVisible(spec.takes_filter("search"))
        if not self.search.hasFocus():
            self.search.setText(spec.selection.search)
