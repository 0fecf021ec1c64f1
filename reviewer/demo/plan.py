"""The demo's rooms and descriptions, as assets/demo.toml lays them out."""

import tomllib
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from reviewer.core.box import Vector
from reviewer.core.resources import ASSETS
from reviewer.demo.furniture import Colour


class Placement(NamedTuple):
    """One object of a room."""

    label: str
    colour: str  # a name among the plan's colours
    size: Vector
    place: Vector  # the middle of its underside
    turn: float  # degrees, anticlockwise from having its back to +y


class Description(NamedTuple):
    """A sentence, and the name of its target object."""

    target: str
    text: str


@dataclass(frozen=True)
class RoomPlan:
    """One room. Its objects get their ids in the order in which they are listed."""

    id: str
    kind: str
    size: tuple[float, float]
    floor: str  # a colour's name, as `walls` is
    walls: str
    objects: dict[str, Placement]
    sound: list[Description]
    toxic: list[Description]


@dataclass(frozen=True)
class RoomLayout:
    """All the rooms, and the colours that they use."""

    colours: dict[str, Colour]
    rooms: list[RoomPlan]


def read_plan() -> RoomLayout:
    return TypeAdapter(RoomLayout).validate_python(tomllib.loads((ASSETS / "demo.toml").read_text(encoding="utf-8")))
