"""The filters that choose the samples of a queue or a run."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from reviewer.core.choices import Listener, Status

Order: TypeAlias = Literal["score", "scene", "source"]


@dataclass(frozen=True, slots=True)
class Selection:
    """Filters on samples, with an order and a limit. Every filter that is set narrows the choice."""

    keys: tuple[str, ...] = ()
    scenes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    statuses: tuple[Status, ...] = ()
    causes: tuple[str, ...] = ()
    min_score: float | None = None
    max_score: float | None = None
    run: str | None = None  # take scores and causes from this jury run instead of the project's choice
    disagreement: bool = False  # a grounder picked another object, or two juries are far apart
    needs_second_look: bool = False  # a curator is unsure, or a blind answer has missed the target
    listener: Listener | None = None
    search: str = ""
    objects: tuple[int, int] | None = None  # the least and most objects in the scene
    sample: int | None = None  # this many, drawn at random with the seed
    seed: int = 0
    shard: tuple[int, int] | None = None  # part I of N, counted from 1; a scene is never split
    limit: int | None = None
    order: Order = "source"


EVERYTHING = Selection()
