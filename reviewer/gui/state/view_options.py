"""The ways of drawing a scene that a curator switches on and off."""

from enum import StrEnum

from reviewer.curation.cases.blind import REVEALED, Permissions
from reviewer.gui.state.events import Event


class ViewOption(StrEnum):
    """One switch of the 3D view."""

    CUT = "cut"  # the ceiling
    ISOLATE = "isolate"  # only what is drawn for the sample
    POINTS = "points"
    INSTANCES = "instances"  # a colour for each object
    LABELS = "labels"  # on every object
    BOXES = "boxes"  # round every object of the drawing
    SPLIT = "split"  # the target beside the agent's pick

    def is_permitted(self, may: Permissions) -> bool:
        if self in (ViewOption.ISOLATE, ViewOption.SPLIT):
            return may.aimed_views
        return True


class ViewOptions:
    """The set of view options that are switched on."""

    def __init__(self) -> None:
        self.on = frozenset({ViewOption.CUT})
        self.may = REVEALED
        self.toggled: Event[[]] = Event()

    def __contains__(self, option: ViewOption) -> bool:
        return option in self.on

    def toggle(self, option: ViewOption) -> None:
        self.on ^= {option}
        self.toggled.emit()

    def restrict_to(self, may: Permissions) -> None:
        """Before a sample is drawn, switch off what would give it away."""
        self.may = may
        self.on = frozenset(option for option in self.on if option.is_permitted(may))
