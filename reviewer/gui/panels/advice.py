"""The right-hand panel: one explanation of the score, over the agent's trace and the sample's history."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QSplitter, QTabWidget

from reviewer.core.results.verdict import SOUND_FROM
from reviewer.engines.geometry.score.assess import FAILS, HOLDS
from reviewer.gui.pages import Page
from reviewer.gui.state.sample import SampleModel
from reviewer.gui.state.spotlight import Spotlight
from reviewer.store.tables.matching import FAR_APART

_TABS = {"trace": "Trace", "history": "History", "siblings": "Same object"}  # by the name of the template
_HEIGHTS = [310, 365]


class AdvicePanel(QSplitter):
    """The view of what engines and other curators say about the current sample."""

    pressed = Signal(list)  # a link, split at its colons
    hovered = Signal(list)

    def __init__(self, model: SampleModel, spotlight: Spotlight) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._model = model
        self._spotlight = spotlight
        self.explanation = Page()
        self.explanation.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)  # for a wide table
        self.explanation.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.pages = {name: Page() for name in _TABS}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBar().setDrawBase(False)
        for name, title in _TABS.items():
            self.tabs.addTab(self.pages[name], title)
        for widget in (self.explanation, self.tabs):
            self.addWidget(widget)
        self.setSizes(_HEIGHTS)

        for page in (self.explanation, *self.pages.values()):
            page.pressed.connect(self.pressed)
            page.hovered.connect(self.hovered)
        self.tabs.currentChanged.connect(lambda index: self._fill_tab())
        model.changed.connect(self._fill)
        spotlight.changed.connect(self._show_step)

    def _fill(self) -> None:
        shown = self._model.shown
        if shown is None or not shown.case.may.advice:
            self.explanation.fill("note", text="")
        else:
            verdict = shown.headline.verdict
            opinions = verdict.opinions if verdict else ()
            content = [each for each in opinions if each.score is not None and each.score >= SOUND_FROM]
            self.explanation.fill(
                "explanation",
                shown=shown,
                tags=self._model.tags,
                objections=[each for each in opinions if each not in content],
                content=content,
                threshold=self._model.review.queue.spec.threshold,
                far_apart=FAR_APART,
                holds=HOLDS,
                fails=FAILS,
            )
        self._fill_tab()

    def _show_step(self) -> None:
        trace = self.pages["trace"]
        if self._spotlight.step:
            self.tabs.setCurrentWidget(trace)
        self._fill_tab(keep_place=True)
        if self._spotlight.step:
            trace.scrollToAnchor("before")

    def _fill_tab(self, *, keep_place: bool = False) -> None:
        """Fill only the visible tab, since filling a page is the slowest part of showing a new sample."""
        name = list(_TABS)[self.tabs.currentIndex()]
        page = self.pages[name]
        shown = self._model.shown
        if shown is None or not shown.case.may.advice:
            page.fill("note", text="")
        elif name == "siblings":
            page.fill(name, keep_place=keep_place, siblings=self._model.review.siblings())
        else:
            page.fill(
                name,
                keep_place=keep_place,
                case=shown.case,
                tags=self._model.tags,
                results=self._model.traces,
                step=self._spotlight.step,
            )
