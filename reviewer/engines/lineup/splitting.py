"""Dealing a room's descriptions into requests, so that those about the same look-alikes stay together."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reviewer.core.nouns import Words
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.engines.geometry.check.candidates import could_be_called
from reviewer.engines.geometry.name_match import kind_of
from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.geometry.room import Room

Row = TypeVar("Row")


@dataclass(frozen=True)
class Topic:
    """What a description is about, going by its words alone."""

    kind: Words  # names its line-up
    candidates: frozenset[int]
    landmarks: frozenset[int]


def topic_of(description: str, scene: Scene, room: Room) -> Topic:
    def ids_of(noun: Words) -> list[int]:
        return [item.id for item in could_be_called(scene, noun) if item.label not in STRUCTURE]

    try:
        parsed = parse(description, room.unknown_labels)
    except Exception:  # the model may well understand what the parser cannot
        return Topic((), frozenset(), frozenset())
    landmarks = [object_id for phrase in parsed.mentions for object_id in ids_of(phrase.noun)]
    return Topic(kind_of(parsed.target.noun), frozenset(ids_of(parsed.target.noun)), frozenset(landmarks))


@dataclass(frozen=True)
class Limits:
    """The most that one request may hold."""

    rows: int
    candidates: float  # that have crops; infinite where no pictures are sent


@dataclass
class _Pile(Generic[Row]):
    """Rows that go together, and the objects that they could mean."""

    rows: list[Row] = field(default_factory=list)
    candidates: set[int] = field(default_factory=set)

    def has_room_for(self, other: "_Pile[Row]", limits: Limits) -> bool:
        together = self.candidates | other.candidates
        crops_fit = len(together) <= max(limits.candidates, len(self.candidates))
        return len(self.rows) + len(other.rows) <= limits.rows and crops_fit


def _line_ups(rows: Sequence[Row], topic: Callable[[Row], Topic], most_rows: int) -> Iterable[_Pile[Row]]:
    """Group rows by the kind of object that they describe. A group too long for a request is cut evenly."""
    by_kind: dict[Words, list[Row]] = {}
    for row in rows:
        by_kind.setdefault(topic(row).kind, []).append(row)
    for _, line_up in sorted(by_kind.items()):
        each = math.ceil(len(line_up) / math.ceil(len(line_up) / most_rows))
        for first in range(0, len(line_up), each):
            part = line_up[first : first + each]
            yield _Pile(part, {object_id for row in part for object_id in topic(row).candidates})


def split(rows: Sequence[Row], topic: Callable[[Row], Topic], limits: Limits) -> list[list[Row]]:
    """Pack line-ups into requests: each, the longest first, joins the first request that has room for it."""
    requests: list[_Pile[Row]] = []
    for line_up in sorted(_line_ups(rows, topic, limits.rows), key=lambda pile: -len(pile.rows)):
        request = next((request for request in requests if request.has_room_for(line_up, limits)), None)
        if request is None:
            requests.append(line_up)
        else:
            request.rows += line_up.rows
            request.candidates |= line_up.candidates
    return [request.rows for request in requests]
