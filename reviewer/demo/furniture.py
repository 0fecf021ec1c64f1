"""Furniture made of blocks and cylinders. Each piece stands on z = 0, with its front towards -y."""

from collections.abc import Callable
from dataclasses import dataclass

from reviewer.core.box import Vector

Colour = tuple[int, int, int]

METAL = (150, 152, 156)
DARK = (34, 34, 38)
WHITE = (228, 226, 218)
WOOD = (112, 78, 50)
_SPINES = ((150, 52, 44), (52, 84, 132), (206, 182, 120), (60, 110, 80), (214, 210, 200), (70, 58, 66))


@dataclass(frozen=True)
class Part:
    """A block or a cylinder."""

    base: Vector  # the middle of its underside
    size: Vector
    colour: Colour | None = None  # None means the piece's colour
    taper: float | None = None  # set for a cylinder: its top's width over its bottom's


def _legs(width: float, depth: float, height: float, colour: Colour | None = None) -> list[Part]:
    return [
        Part((x * (width / 2 - 0.04), y * (depth / 2 - 0.04), 0), (0.045, 0.045, height), colour)
        for x in (-1, 1)
        for y in (-1, 1)
    ]


def table(width: float, depth: float, height: float) -> list[Part]:
    return [Part((0, 0, height - 0.05), (width, depth, 0.05)), *_legs(width, depth, height - 0.05)]


def desk(width: float, depth: float, height: float) -> list[Part]:
    return [*table(width, depth, height), Part((width / 2 - 0.22, 0, 0.15), (0.38, depth - 0.08, height - 0.2))]


def chair(width: float, depth: float, height: float) -> list[Part]:
    back = [Part((x * (width / 2 - 0.04), depth / 2 - 0.03, 0.46), (0.04, 0.04, height - 0.5)) for x in (-1, 1)]
    return [
        Part((0, 0, 0.42), (width, depth, 0.06)),
        Part((0, depth / 2 - 0.03, height - 0.3), (width, 0.05, 0.3)),
        *back,
        *_legs(width, depth, 0.42),
    ]


def office_chair(width: float, depth: float, height: float) -> list[Part]:
    foot = [
        Part((0, 0, 0.03), (width, 0.06, 0.04), DARK),
        Part((0, 0, 0.03), (0.06, depth, 0.04), DARK),
        Part((0, 0, 0.05), (0.06, 0.06, 0.38), METAL, taper=1),
    ]
    arms = [Part((x * (width / 2 - 0.03), 0, 0.64), (0.05, 0.32, 0.04), DARK) for x in (-1, 1)]
    return [
        *foot,
        *arms,
        Part((0, 0, 0.42), (width - 0.08, depth - 0.06, 0.09)),
        Part((0, depth / 2 - 0.05, 0.52), (width - 0.12, 0.08, height - 0.52)),
    ]


def couch(width: float, depth: float, height: float) -> list[Part]:
    seats = max(1, round((width - 0.36) / 0.6))
    each = (width - 0.36) / seats
    cushions = [
        Part(((n - (seats - 1) / 2) * each, -0.09, 0.3), (each - 0.03, depth - 0.22, 0.15)) for n in range(seats)
    ]
    arms = [Part((x * (width / 2 - 0.09), 0, 0.05), (0.18, depth, 0.56)) for x in (-1, 1)]
    return [
        Part((0, 0, 0.05), (width, depth, 0.25)),
        Part((0, depth / 2 - 0.11, 0.3), (width - 0.2, 0.22, height - 0.3)),
        *cushions,
        *arms,
    ]


def bed(width: float, depth: float, height: float) -> list[Part]:
    frame = [
        Part((0, 0, 0.05), (width, depth, 0.25), WOOD),
        Part((0, depth / 2 - 0.03, 0), (width, 0.06, height), WOOD),
    ]
    return [
        *frame,
        Part((0, -0.02, 0.3), (width - 0.06, depth - 0.1, 0.2), WHITE),
        Part((0, -0.28, 0.26), (width + 0.02, depth - 0.58, 0.28)),
    ]


def cabinet(width: float, depth: float, height: float) -> list[Part]:
    is_tall = height >= 1.3
    drawers = 2 if is_tall else max(1, min(4, round(height / 0.3)))
    usable = height - 0.07
    fronts = []
    pulls = []
    for drawer in range(drawers):
        bottom = 0.05 + drawer * usable / drawers
        middle = 0.05 + (drawer + 0.55) * usable / drawers
        fronts.append(Part((0, -depth / 2, bottom), (width - 0.06, 0.03, usable / drawers - 0.03)))
        pulls.append(Part((0, -depth / 2 - 0.02, middle), (0.14, 0.03, 0.025), METAL))
    return [Part((0, 0, 0), (width, depth, height)), *fronts, *pulls]


def _books(width: float, depth: float, shelf: int, level: float) -> list[Part]:
    """Return one shelf's books. The modulo arithmetic only varies their number, heights and colours."""
    count = int((width - 0.1) / 0.075) - (shelf * 3) % 5
    books = []
    for number in range(count):
        tall = 0.19 + 0.025 * ((number * 7 + shelf) % 4)
        spine = _SPINES[(number * 5 + shelf * 2 + number // 3) % len(_SPINES)]
        books.append(Part((-width / 2 + 0.08 + 0.075 * number, 0, level + 0.03), (0.065, depth - 0.1, tall), spine))
    return books


def bookshelf(width: float, depth: float, height: float) -> list[Part]:
    levels = [shelf * (height - 0.03) / 5 for shelf in range(6)]
    sides = [Part((x * (width / 2 - 0.015), 0, 0), (0.03, depth, height)) for x in (-1, 1)]
    back = Part((0, depth / 2 - 0.01, 0), (width, 0.02, height))
    boards = [Part((0, 0, level), (width, depth, 0.03)) for level in levels]
    books = [book for shelf, level in enumerate(levels[:-1]) for book in _books(width, depth, shelf, level)]
    return [*sides, back, *boards, *books]


def lamp(width: float, depth: float, height: float) -> list[Part]:
    shade = min(0.3, 0.5 * height)
    return [
        Part((0, 0, 0), (0.6 * width, 0.6 * depth, 0.04), WHITE, taper=1),
        Part((0, 0, 0), (0.035, 0.035, height - shade), METAL, taper=1),
        Part((0, 0, height - shade), (width, depth, shade), taper=0.6),
    ]


def screen(width: float, depth: float, height: float) -> list[Part]:
    stand = [Part((0, 0, 0), (0.25, depth, 0.02)), Part((0, 0.02, 0), (0.05, 0.03, 0.2))]
    return [
        *stand,
        Part((0, 0, 0.1), (width, 0.04, height - 0.1)),
        Part((0, -0.022, 0.12), (width - 0.04, 0.01, height - 0.14), (22, 28, 40)),
    ]


def plant(width: float, depth: float, height: float) -> list[Part]:
    leaves = []
    for number in range(9):
        row, column = divmod(number, 3)
        lift = 0.05 * height * (number * 4 % 7)  # scattered
        base = (0.2 * width * (column - 1), 0.2 * depth * (row - 1), 0.3 * height + lift)
        leaves.append(Part(base, (0.6 * width, 0.6 * depth, 0.4 * height), taper=0.15))
    return [Part((0, 0, 0), (0.45 * width, 0.45 * depth, 0.32 * height), (150, 92, 62), taper=1.3), *leaves]


def framed(width: float, depth: float, height: float) -> list[Part]:
    frame = Part((0, 0, 0), (width, depth, height), (70, 62, 56))
    face = Part((0, -depth / 2, 0.035), (width - 0.07, 0.02, height - 0.07))
    return [frame, face]


def window(width: float, depth: float, height: float) -> list[Part]:
    panes = [
        Part((x * width / 4, -depth / 2, 0.05 + z * (height - 0.05) / 2), (width / 2 - 0.08, 0.02, height / 2 - 0.08))
        for x in (-1, 1)
        for z in (0, 1)
    ]
    return [Part((0, 0, 0), (width, depth, height), WHITE), *panes]


def door(width: float, depth: float, height: float) -> list[Part]:
    panels = [Part((0, -depth / 2, z), (width - 0.26, 0.03, 0.72)) for z in (0.18, 1.1)]
    return [
        Part((0, 0, 0), (width, depth, height)),
        *panels,
        Part((width / 2 - 0.1, -depth / 2 - 0.02, 0.98), (0.12, 0.05, 0.03), METAL),
    ]


def radiator(width: float, depth: float, height: float) -> list[Part]:
    return [Part((-width / 2 + 0.03 + 0.08 * n, 0, 0), (0.055, depth, height)) for n in range(int(width / 0.08))]


def stove(width: float, depth: float, height: float) -> list[Part]:
    rings = [
        Part((x * width / 4, y * depth / 4, height), (0.18, 0.18, 0.015), DARK, taper=1)
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    return [
        Part((0, 0, 0), (width, depth, height)),
        Part((0, -depth / 2, 0.3), (width - 0.14, 0.02, 0.35), DARK),
        *rings,
    ]


def block(width: float, depth: float, height: float) -> list[Part]:
    return [Part((0, 0, 0), (width, depth, height))]


def tub(width: float, depth: float, height: float) -> list[Part]:
    return [Part((0, 0, 0), (0.8 * width, 0.8 * depth, height), taper=1.25)]


# The builder for each label. Any other label is a plain block.
PIECES: dict[str, Callable[[float, float, float], list[Part]]] = {
    "armchair": couch,
    "bed": bed,
    "bookshelf": bookshelf,
    "bowl": tub,
    "cabinet": cabinet,
    "chair": chair,
    "coffee table": table,
    "couch": couch,
    "desk": desk,
    "door": door,
    "dresser": cabinet,
    "end table": table,
    "file cabinet": cabinet,
    "kitchen cabinet": cabinet,
    "lamp": lamp,
    "laundry basket": tub,
    "mirror": framed,
    "monitor": screen,
    "nightstand": cabinet,
    "office chair": office_chair,
    "picture": framed,
    "plant": plant,
    "radiator": radiator,
    "refrigerator": cabinet,
    "stove": stove,
    "table": table,
    "trash can": tub,
    "tv": screen,
    "tv stand": cabinet,
    "whiteboard": framed,
    "window": window,
}
