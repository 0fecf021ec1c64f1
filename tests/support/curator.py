"""Drives the real window by keys and mouse."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from reviewer.gui.panels.lineup_rows import buttons_of
from reviewer.gui.screens.scene_screen import SceneScreen

LEFT = Qt.MouseButton.LeftButton

# A sample of the demo: lamp #3, which the other lamp fits as well.
LAMP = "there is a white lamp. it stands"
LAMP_KEY = "scene9000_00/3/2"
OTHER_LAMP = 4


class Curator:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window

    page = property(lambda self: self.window.page)
    model = property(lambda self: self.screen.model)
    review = property(lambda self: self.page.review)
    view = property(lambda self: self.window.view)
    key = property(lambda self: self.review.key)

    @property
    def screen(self):
        """The one that has the 3D view, which may be behind the overview."""
        with_scene = [screen for screen in self.page.screens.values() if isinstance(screen, SceneScreen)]
        return next(screen for screen in with_scene if screen.model.is_awake)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def wait(self, *, pictures=False):
        """Until the queue and the scene are there."""

        def is_there():
            if self.page is None:
                return True
            if pictures:
                return self.page.is_settled
            with_scene = [screen for screen in self.page.screens.values() if isinstance(screen, SceneScreen)]
            return not (self.page.queue_tasks.busy or any(each.controller.is_waiting_for_scene for each in with_scene))

        QApplication.processEvents()
        self.until(is_there)
        QApplication.processEvents()  # a layout may still be due
        if not self.dialogs() and not self.window.isActiveWindow():
            self.window.activateWindow()
            self.until(self.window.isActiveWindow)
        return self

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.wait()
        return self

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        return self

    def choose(self, combo, text):
        index = next(n for n in range(combo.count()) if combo.itemText(n).startswith(text))
        combo.setCurrentIndex(index)
        combo.activated.emit(index)
        return self.wait()

    def find(self, words):
        """Go to the first of all samples that has these words or this key."""
        self.choose(self.page.filters.queue, "All")
        self.press("/").type(words)
        self.until(lambda: self.review.queue.spec.selection.search == words)
        return self.press("Return")

    def go_to_row(self, key):
        """Through the list of line-ups, and then by a click on the row."""
        queue = self.review.queue
        (sample_id,) = self.page.project.samples.ids([key])
        position = queue.ids.index(sample_id)
        self.screen.chooser.activated.emit(queue.lineup_index(position))
        rows = self.wait(pictures=True).screen.rows
        item = rows.item_of(self.model.rows.row_at(position))
        rows.verticalScrollBar().setValue(item.top)
        QTest.mouseClick(rows.viewport(), LEFT, pos=rows.rect_of(item).center())
        assert self.key == key
        return self.wait(pictures=True)

    def press_on_row(self, row, action):
        """One of the buttons that it shows under the pointer."""
        self.until(lambda: not self.model.lacks_repairs)  # a repair that arrives moves the buttons
        rows = self.screen.rows
        spot = buttons_of(rows.rect_of(rows.item_of(row)), row)[action].center()
        for point in (spot + QPoint(1, 0), spot):
            QTest.mouseMove(rows.viewport(), point)
            QApplication.sync()
            QApplication.processEvents()
        QTest.mouseClick(rows.viewport(), LEFT, pos=spot)
        return self.wait()

    @property
    def decisions(self):
        """The standing ones, by the key of their sample."""
        states = self.page.project.states.read(self.page.project.states.decided())
        return {state.source.key: self.page.project.decisions.of(state.source.key)[-1] for state in states}

    @property
    def news(self):
        return self.window.statusBar().currentMessage()

    def spot(self, point):
        return QPoint(*self.view.overlay.cameras()[0].project(np.array(point))[0].round().astype(int).tolist())

    def click_object(self, object_id, modifier=Qt.KeyboardModifier.NoModifier):
        box = self.review.case.scene.by_id[object_id].box
        QTest.mouseClick(self.view.overlay, LEFT, modifier, self.spot(box.center))
        return self.wait()

    def drag(self, widget, start, end, button=LEFT):
        QTest.mousePress(widget, button, pos=start)
        for share in (0.5, 1):
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, button, pos=end)
        return self.wait()

    def link(self, page, href):
        """Where a link is on a page."""
        for y in range(0, page.viewport().height(), 4):
            for x in range(0, page.viewport().width(), 4):
                if page.anchorAt(QPoint(x, y)) == page.anchorAt(QPoint(x + 2, y + 2)) == href:
                    return QPoint(x + 1, y + 1)
        raise AssertionError(f"no link to {href} is in view")

    def follow(self, page, href):
        QTest.mouseClick(page.viewport(), LEFT, pos=self.link(page, href))
        return self.wait()

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def open(self, action):
        self.window.menus.entries[action].trigger()
        (dialog,) = self.dialogs()
        return dialog

    def submit(self, dialog):
        """Press a form's button, and return what it then says; nothing, if it has closed."""
        self.until(dialog.submit_button.isEnabled)
        QTest.keyClick(dialog, Qt.Key.Key_Return)
        self.until(lambda: dialog not in self.dialogs() or not dialog.tasks.busy)
        said = dialog.message.text() if dialog in self.dialogs() else ""
        self.wait()
        return said

    def dismiss(self):
        for dialog in self.dialogs():
            dialog.reject()
        return self.wait()

    def shapes(self, role):
        return [shape for shape in self.view.overlay.panes[0].drawing.shapes if shape.role == role]

    def pixels(self):
        """What VTK drew, without the overlay."""
        images = [frame.image for frame in self.view.frames()]
        return np.hstack(
            [np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3] for image in images]
        ).astype(int)
