from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.support.curator import LEFT


def test_the_overview_sets_the_threshold_and_filters_by_a_click(ada):
    ada.press("Ctrl+D").page.front.tabs.setCurrentIndex(1)
    overview = ada.wait(pictures=True).page.front.charts

    def spot(x, y):
        scale = overview.devicePixelRatioF()
        return QPoint(round(x / scale), round(overview.height() - y / scale))

    at = overview.threshold_line.axes.transData.transform
    ada.drag(overview, spot(*at((3, 5))), spot(*at((5, 5)))).wait(pictures=True)
    assert ada.review.queue.spec.threshold == 5
    bar = next(bar for bar, spec in overview.bars if spec.selection.causes == ("paradox",))
    QTest.mouseClick(overview, LEFT, pos=spot(*bar.get_window_extent().get_points().mean(axis=0)))
    assert ada.wait().review.case.state.cause == "paradox"
    assert ada.screen.isVisible()
