"""Every claim that a clause can make. assets/lexicon/phrases.toml gives the words for each."""

from typing import Literal, TypeAlias, get_args

Attribute: TypeAlias = Literal["colour", "size", "shape"]
Family: TypeAlias = Literal[Attribute, "place", "side", "direction", "ordinal", "group", "relation"]

Colour: TypeAlias = Literal[
    "white", "black", "grey", "brown", "wooden", "beige", "red", "orange", "yellow", "green", "blue", "purple", "pink",
    "dark", "pale",
]  # fmt: skip
Size: TypeAlias = Literal["big", "biggest", "small", "smallest", "tall", "short", "long", "narrow", "high", "low"]
Shape: TypeAlias = Literal["round", "square", "oblong", "upright", "lying", "open", "closed"]
Place: TypeAlias = Literal[
    "corner", "wall", "off_wall", "floor", "room_middle", "room_side", "front_row", "back_row",  # in the room
    "leftmost", "rightmost", "middle", "end", "alone",  # among its peers
    "tucked", "pulled_out",  # of a seat, at its table
]  # fmt: skip
Side: TypeAlias = Literal["left", "right"]  # with a landmark, these are relations
# These mean something only in the writer's view of the room, which is seldom stated.
Direction: TypeAlias = Literal[
    "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest",
    "upper", "lower", "far_side", "near_side", "room_back", "room_front",
    "turned_left", "turned_right", "turned_away", "turned_to_reader",
]  # fmt: skip
Ordinal: TypeAlias = Literal[
    "ordinal",
    "ordinal_left", "ordinal_right",  # counted from that side
    "nth_closest",  # to a landmark
    "ordinal_row",  # "in the second row"
]  # fmt: skip
Relation: TypeAlias = Literal[
    "near", "at", "against", "among", "closest", "far", "farthest", "row_closest", "row_farthest",
    "on", "supporting", "above", "under", "inside", "has",
    "front", "fronted_by", "behind", "opposite", "facing", "facing_away", "backs",
    "between", "end_of", "corner_of", "middle_of", "side_of", "long_side_of",
    "mention",  # the landmark is named with no relation, so it is probably near
]  # fmt: skip
ClauseName: TypeAlias = Literal[Colour, Size, Shape, Place, Side, Direction, Ordinal, Relation, "group"]

CLAUSE_NAMES: dict[str, ClauseName] = {name: name for name in get_args(ClauseName)}  # validates a name given as a str

ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
POSES: frozenset[ClauseName] = frozenset({"upright", "lying", "open", "closed"})
SIDES: frozenset[ClauseName] = frozenset({"left", "right"})
PARTS_OF_A_LANDMARK: frozenset[ClauseName] = frozenset({"end_of", "corner_of", "middle_of", "side_of", "long_side_of"})
COMPASS: frozenset[ClauseName] = frozenset(
    {"north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"}
)
TURNED: frozenset[ClauseName] = frozenset({"turned_left", "turned_right", "turned_away", "turned_to_reader"})
SIDEMOST: frozenset[ClauseName] = frozenset({"leftmost", "rightmost"})
SIDED: frozenset[ClauseName] = SIDES | SIDEMOST | {"ordinal_left", "ordinal_right"}
COMPARISONS: frozenset[ClauseName] = frozenset({"closest", "farthest"})  # of the candidates' distances to a landmark
ROWS: frozenset[ClauseName] = frozenset({"row_closest", "row_farthest"})
DISTANT: frozenset[ClauseName] = frozenset({"far", "farthest"})

# The side that a word names, and the ordinal that counts from there.
SIDE_OF: dict[ClauseName, Side] = {"left": "left", "leftmost": "left", "right": "right", "rightmost": "right"}
COUNTED_FROM: dict[Side, Ordinal] = {"left": "ordinal_left", "right": "ordinal_right"}

_INVERSES: dict[ClauseName, ClauseName] = {
    "on": "supporting",
    "supporting": "on",
    "above": "under",
    "under": "above",
    "left": "right",
    "right": "left",
    "front": "fronted_by",
    "behind": "front",
    "inside": "has",
    # Seen from the landmark, these say only that the two are close.
    "at": "near",
    "against": "near",
    "closest": "near",
    "row_closest": "near",
    "row_farthest": "far",
    "between": "near",
    "end_of": "near",
    "corner_of": "near",
    "long_side_of": "near",
    "middle_of": "near",
    "side_of": "near",
    "facing": "near",
}


def inverse(relation: ClauseName) -> ClauseName:
    """Return the relation from the landmark's side: if a lamp is on a desk, the desk is supporting the lamp."""
    return _INVERSES.get(relation, relation)
