"""The keys and menu entries of the screens that show a scene."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from reviewer.curation.cases import blind
from reviewer.gui.screens.comparison import ComparisonScreen
from reviewer.gui.screens.lineup import LineupScreen
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.state.actions import Action, Section
from reviewer.gui.state.view_options import ViewOption

SceneAction: TypeAlias = Action[SceneScreen]
Run: TypeAlias = Callable[[SceneScreen], object]


def _has_sample(screen: SceneScreen) -> bool:
    return screen.model.shown is not None


def _is_ready(screen: SceneScreen) -> bool:
    return screen.model.is_ready


def _can_decide(screen: SceneScreen) -> bool:
    return screen.model.can_decide


def _permissions(screen: SceneScreen) -> blind.Permissions:
    shown = screen.model.shown
    return shown.case.may if shown else blind.HIDDEN


def _can_aim(screen: SceneScreen) -> bool:
    return screen.model.is_ready and _permissions(screen).aimed_views


def _toggle_comparison(screen: SceneScreen) -> None:
    if isinstance(screen, ComparisonScreen):
        screen.go_back()
    else:
        screen.context.show_screen("comparison")


def _decision(name: str, text: str, key: str, run: Run) -> SceneAction:
    return Action(name, text, run, section=Section.DECISIONS, keys=(key,), enabled=_can_decide)


def _move(name: str, text: str, keys: tuple[str, ...], run: Run) -> SceneAction:
    return Action(name, text, run, section=Section.SAMPLES, keys=keys, enabled=_has_sample)


def _look(name: str, text: str, keys: tuple[str, ...], run: Run) -> SceneAction:
    return Action(name, text, run, section=Section.CAMERA, keys=keys, enabled=_is_ready)


def _aimed_look(name: str, text: str, keys: tuple[str, ...], run: Run) -> SceneAction:
    return Action(name, text, run, section=Section.CAMERA, keys=keys, enabled=_can_aim)


def _view_option(option: ViewOption, text: str, key: str) -> SceneAction:
    return Action(
        option.value,
        text,
        lambda screen: screen.view.options.toggle(option),
        section=Section.VIEW_OPTIONS,
        keys=(key,),
        enabled=lambda screen: screen.model.is_ready and option.is_permitted(_permissions(screen)),
        checked=lambda screen: option in screen.view.options,
    )


def _press_number(number: int, screen: SceneScreen) -> None:
    screen.model.press_number(number - 1)


def _add_number(number: int, screen: SceneScreen) -> None:
    screen.model.press_number(number - 1, adding=True)


_DECIDING: list[SceneAction] = [
    _decision("accept", "Accept", "A", lambda screen: screen.model.decide("accept")),
    _decision("edit", "Edit", "E", lambda screen: screen.model.begin_edit()),
    _decision("discard", "Discard, with a reason", "D", lambda screen: screen.model.ask_for_reason()),
    Action(
        "unsure",
        "Unsure",
        lambda screen: screen.model.decide("unsure"),
        section=Section.DECISIONS,
        keys=("U",),
        enabled=_is_ready,
    ),
    _decision("repair", "Take the suggested repair", "R", lambda screen: screen.model.take_suggested_repair()),
    _decision("try_repair", "Edit the suggested repair", "Shift+R", lambda screen: screen.model.try_suggested_repair()),
    Action(
        "next_repair",
        "Next suggested repair",
        lambda screen: screen.model.focus_next_repair(),
        section=Section.DECISIONS,
        keys=("Tab",),
        enabled=lambda screen: screen.model.has_another_repair,
    ),
    _decision("correct", "Correct the object for its room", "B", lambda screen: screen.model.begin_correction()),
    _decision(
        "name",
        "Add the name that its writers agree on",
        "Shift+B",
        lambda screen: screen.model.correcting.take_agreed_name(),
    ),
    Action("snap", "Snap the box to the points", lambda screen: screen.controller.snap_box(), enabled=_can_decide),
    Action(
        "confirm",
        "Save or hand in; else open the row, or go back",
        lambda screen: screen.model.confirm(),
        section=Section.REVISING,
        keys=("Return", "Enter"),
        enabled=_is_ready,
    ),
    Action(
        "cancel",
        "Cancel, or go back to the whole sample",
        lambda screen: screen.cancel(),
        section=Section.REVISING,
        keys=("Esc",),
        while_typing=True,
    ),
]
_MOVING = [
    _move("next", "Next sample", ("J", "Down"), lambda screen: screen.model.review.go_by(1)),
    _move("previous", "Previous sample", ("K", "Up"), lambda screen: screen.model.review.go_by(-1)),
    _move("next_open", "Next undecided sample", ("Space",), lambda screen: screen.model.review.go_to_next_open()),
]
_COMPARING: SceneAction = Action(
    "compare",
    "Compare the models on this sample",
    _toggle_comparison,
    section=Section.PLACES,
    keys=("X",),
    enabled=lambda screen: isinstance(screen, ComparisonScreen) or _permissions(screen).advice,
)
_LOOKING = [
    _look("frame", "Frame the target and rivals", ("F",), lambda screen: screen.frame()),
    _look("top", "Top view", ("T",), lambda screen: screen.view.toggle_top()),
    _aimed_look("rival", "Next rival", ("N",), lambda screen: screen.inspector.look_at_next_rival()),
    _aimed_look("viewpoint", "The annotation camera", ("V",), lambda screen: screen.inspector.look_as_annotated()),
    _look("picture", "Next photo, in the scene's place", ("P",), lambda screen: screen.inspector.show_next_photo()),
    _view_option(ViewOption.CUT, "Cut the ceiling", "C"),
    _view_option(ViewOption.ISOLATE, "Isolate", "I"),
    _view_option(ViewOption.POINTS, "Points instead of the mesh", "M"),
    _view_option(ViewOption.INSTANCES, "Colour by instance", "O"),
    _view_option(ViewOption.LABELS, "Label every object", "L"),
    _view_option(ViewOption.BOXES, "Boxes round all marked objects", "H"),
]
_TRACING = [
    _aimed_look("step_on", "Next step of the trace", ("]", "Right"), lambda screen: screen.spotlight.step_by(1)),
    _aimed_look("step_back", "Previous step of the trace", ("[", "Left"), lambda screen: screen.spotlight.step_by(-1)),
    _view_option(ViewOption.SPLIT, "Target beside the agent's pick", "S"),
]
# The tenth is on the key 0.
_NUMBERS: list[SceneAction] = [
    Action(f"number {number}", "", partial(_press_number, number), keys=(str(number % 10),), enabled=_can_decide)
    for number in range(1, 11)
]
_NUMBERS_WITH_CTRL: list[SceneAction] = [
    Action(
        f"add {number}",
        "",
        partial(_add_number, number),
        keys=(f"Ctrl+{number % 10}",),
        enabled=_can_decide,
        while_typing=True,
    )
    for number in range(1, 11)
]

_OF_A_LINEUP: list[Action[LineupScreen]] = [
    Action(
        "tell_apart",
        "Tell the object apart, in all its open rows",
        lambda screen: screen.model.begin_telling(),
        section=Section.DECISIONS,
        keys=("W",),
        enabled=lambda screen: screen.model.can_decide_rows,
    ),
    Action(
        "accept_rest",
        "Accept the rest of the rows seen",
        lambda screen: screen.model.accept_the_rest(),
        section=Section.DECISIONS,
        keys=("Shift+A",),
        enabled=lambda screen: screen.model.can_decide_rows,
    ),
    Action(
        "repair_rest",
        "Take the trusted repairs of the flagged rows seen",
        lambda screen: screen.model.repair_the_rest(),
        section=Section.DECISIONS,
        keys=("Ctrl+R",),
        enabled=lambda screen: screen.model.can_decide_rows,
    ),
    Action(
        "discard_rest",
        "Discard the flagged rows seen that have no repair",
        lambda screen: screen.model.discard_the_rest(),
        section=Section.DECISIONS,
        keys=("Shift+D",),
        enabled=lambda screen: screen.model.can_decide_rows,
    ),
    Action(
        "next_lineup",
        "Next line-up",
        lambda screen: screen.model.go_by_lineups(1),
        section=Section.SAMPLES,
        keys=("PgDown",),
    ),
    Action(
        "previous_lineup",
        "Previous line-up",
        lambda screen: screen.model.go_by_lineups(-1),
        section=Section.SAMPLES,
        keys=("PgUp",),
    ),
]

_SHARED = (*_DECIDING, *_MOVING, _COMPARING, *_LOOKING, *_NUMBERS, *_NUMBERS_WITH_CTRL)
SAMPLE_ACTIONS = (*_SHARED, *_TRACING)
LINEUP_ACTIONS: tuple[Action[Any], ...] = (*_SHARED, *_OF_A_LINEUP)
