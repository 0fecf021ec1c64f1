"""The base class of the screens that show the current sample in its scene."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from reviewer.engines.geometry.lexicon import lexicon
from reviewer.gui.pages import compile_templates
from reviewer.gui.panels.decisions import DecisionBar
from reviewer.gui.panels.stage import Stage
from reviewer.gui.screens.base import Screen, ScreenContext
from reviewer.gui.screens.inspector import Inspector
from reviewer.gui.screens.view_controller import ViewController
from reviewer.gui.state.sample import Face, SampleModel
from reviewer.gui.state.spotlight import Spotlight
from reviewer.gui.widgets import save_picture


class SceneScreen(Screen):
    """The view of a SampleModel. A subclass lays out the stage and the bar, with panels of its own."""

    has_repairs_in_its_bar = True

    def __init__(self, parent: QWidget, context: ScreenContext, model: SampleModel) -> None:
        super().__init__(parent)
        self.context = context
        self.view = context.view
        self.model = model
        self.spotlight = Spotlight(model)
        self.stage = Stage(self.view)
        self.bar = DecisionBar(model, context.perform, has_repairs=self.has_repairs_in_its_bar)
        self.controller = ViewController(self, model, self.spotlight, stage=self.stage, loader=context.loader)
        self.inspector = Inspector(self, model, self.spotlight, stage=self.stage)

        context.review.moved.connect(self.view.setFocus)
        model.changed.connect(self.state_changed.emit)
        self.controller.scene_arrived.connect(self.state_changed)

    def warm_up(self) -> None:
        self.view.warm_up()
        compile_templates("finding", "repairs")
        lexicon()

    def enter(self) -> None:
        self.stage.take_view()
        self.model.wake()

    def give_up_view(self) -> None:
        """Stop using the 3D view, which another screen is about to take."""
        if self.model.is_awake:
            self.model.sleep()
            self.controller.rest()

    def go_back(self) -> None:
        """Return to the screen from which this one was opened, if there is one."""

    def cancel(self) -> None:
        """Handle Esc, going back if there is nothing to close. From the search field, refocus and keep any edit."""
        focused = self.window().focusWidget()
        is_inside = focused is not None and self.isAncestorOf(focused)
        has_nothing_to_close = self.model.face in (Face.FINDING, Face.CONFLICT) and not self.spotlight.is_on_a_part
        self.view.setFocus()
        if self.view.photo and is_inside:
            self.spotlight.show_whole_sample()
            return
        self.model.cancel(keep_edit=not is_inside)
        if has_nothing_to_close and is_inside:
            self.go_back()

    def frame(self) -> None:
        self.spotlight.show_whole_sample()

    def selected_ids(self) -> list[int]:
        """Return the samples that are selected for a bulk decision."""
        return []

    @property
    def is_settled(self) -> bool:
        is_waiting = self.controller.is_waiting_for_scene or self.controller.is_waiting_for_surface
        return not (is_waiting or self.stage.crops.is_waiting or self.inspector.tasks.busy)

    def save_figure(self, path: Path) -> None:
        self.view.come_to_rest()
        save_picture(self.view, path)

    def release(self) -> None:
        self.bar.editor.release()
        self.controller.release()
        self.inspector.tasks.close()
        self.stage.crops.release()
