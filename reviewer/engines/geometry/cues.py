"""The names of the cues and their groups. The enums' values are the keys in a file of weights.

A weight belongs to one cue in one group. Most clauses have a group of their own, under the clause's name: the weight
of `Cue.GAP` for "near" is not that for "above". `Group` lists all other groups.
"""

from enum import StrEnum
from functools import cache
from typing import TypeAlias

from reviewer.core.box import Array
from reviewer.engines.geometry.clause_names import CLAUSE_NAMES, ClauseName, Family


class Cue(StrEnum):
    """A feature: one number that is measured for each candidate."""

    # Cues of every clause.
    TRUTH = "truth"
    BEST = "best"  # how close the candidate comes to the best of its peers
    BEST_OF_ITS_LABEL = "best of its label"  # the same, among candidates with exactly its label
    SURE = "sure"  # the log of the truth, which punishes a clause that is plainly false

    # Cues of the noun. The first ten are 1 where the label matches in that way: see NameMatch.
    NONE = "none"
    MENTIONED = "mentioned"
    FAINT = "faint"
    RELATED = "related"
    SIBLING = "sibling"
    SYNONYM = "synonym"
    BROADER = "broader"
    NARROWER = "narrower"
    NUMBER = "number"
    EXACT = "exact"
    CONFIDENCE = "confidence"  # the detector's confidence in the object
    BULK = "bulk"
    UNNAMED = "unnamed"  # the label is only "object"
    STRUCTURE = "structure"  # a wall, floor or ceiling
    SEVERAL = "several"  # other objects have the same label
    ONE_OF_A_SET = "one of a set"  # the noun is singular and the label plural: "door", and doors
    NAMED_AS_A_LANDMARK = "named as a landmark"  # where the target has no noun
    ONLY_LANDMARK = "only landmark"  # the description names it as a landmark, and nothing else could be that
    IN_SCOPE = "in scope"  # it is one of "those at the table"
    EXACT_WHEN_TERSE = "exact when terse"
    SEVERAL_WHEN_TERSE = "several when terse"

    # Cues of a relation.
    LANDMARK = "landmark"  # how well the chosen landmark fits its own phrase
    ANY_LANDMARK = "any landmark"  # how much it holds with all the possible landmarks together
    MANY = "many"  # how many landmarks it holds with, against how many were named
    SALIENCE = "salience"  # how likely a writer is to pick that landmark
    GAP = "gap"  # between the two boxes
    DISTANCE = "distance"  # between their centres; for a place, to the place
    GAP_TO_ITS_LANDMARK = "gap to its landmark"  # to a landmark of the landmark
    SAID_OF_ITS_LANDMARK = "said of its landmark"  # the candidate's truth for a clause about its landmark
    SAID_OF_ITS_ONLY_LANDMARK = "said of its only landmark"  # the same if it is unique, so maybe a misparse
    RISE = "rise"  # how much higher the candidate is
    OVERLAP = "overlap"  # of the two footprints
    AHEAD = "ahead"  # the landmark faces the candidate
    FACES = "faces"  # the candidate faces the landmark
    IN_LINE = "in line"  # the two overlap along x or y
    ALONG = "along"  # how far it is from the landmark's middle towards an end
    ACROSS = "across"  # the same, towards a long side
    PAST_THE_END = "past the end"
    ON_ITS_AXIS = "on its axis"  # straight before or behind the landmark, and to neither side
    SAME_WALL = "same wall"  # the two have their backs to one wall
    LANDMARK_BULK = "landmark bulk"
    IN_THE_WAY = "in the way"  # how many other things are nearer to the candidate than its landmark is
    WALLED_OFF = "walled off"  # a wall runs between the two
    OFF_THE_LINE = "off the line"  # between two landmarks
    OFF_THE_MIDDLE = "off the middle"

    # Cues of left and right of a landmark, from other viewpoints.
    FROM_MIDDLE = "from_middle"  # seen from the middle of the room; for a place, the distance from there
    FACING_IT = "facing_it"
    FACING_LANDMARK = "facing_landmark"

    # Cues of a colour, size or shape.
    LIGHTNESS = "lightness"
    REDNESS = "redness"
    YELLOWNESS = "yellowness"
    SURROUNDING_LIGHTNESS = "surrounding lightness"  # so that white in a shadow is white
    SURROUNDING_YELLOWNESS = "surrounding yellowness"
    BEHIND_THE_BEST = "behind the best"  # how much further from a colour it is than the nearest peer
    CHROMA = "chroma"
    HEIGHT = "height"  # of its middle above the floor
    AMOUNT = "amount"  # how far the candidate is beyond the average of its peers
    THICKNESS = "thickness"
    STRETCH = "stretch"  # how much its two main sides differ in length

    # Cues of a place among peers.
    FROM_ITS_OWN_MIDDLE = "from its own middle"  # the distance from the middle between the walls around it
    FLANKED = "flanked"  # it has a peer on each of two opposite sides
    AT_AN_END = "at_an_end"  # it is not flanked
    LOCAL = "local"  # it is on that side of the peers close by
    OUTFLANKED = "outflanked"  # a peer close by is further to that side
    FROM_ITS_FRONT = "from_its_front"  # as `LOCAL`, for a person who faces its front

    # Cues of an ordinal.
    IN_ROW = "in_row"  # it has that number in its row
    OVERALL = "overall"  # it has that number among all its peers
    EITHER_END = "either_end"  # it has that number from one end of its row or the other
    NEARLY = "nearly"  # how close its number in the row comes
    ROW = "row"  # how long its row is
    FROM_THE_OPEN_END = "from the open end"  # it has that number, counted towards the wall that its row meets
    FROM_THE_ANCHOR = "from the anchor"  # it has that number, counted from the description's first landmark

    # Cues of a direction in one view of the room.
    IN_THE_ROOM = "in the room"  # how far that way it is from the room's middle
    OF_THE_ANCHOR = "of the anchor"  # the same, from the middle of the description's first landmark
    BEYOND = "beyond"  # it is past its landmark's edge
    AT_THE_WALL = "at the wall"  # on that side of the room

    # Cues of a view: how well the writer's gaze direction agrees with another direction.
    STATED = "stated"  # the viewpoint that the description states
    TO_WHAT_IS_FACED = "to what is faced"
    AT_THE_FRONT_OF_WHAT_IS_FACED = "at the front of what is faced"
    ACROSS_WHAT_IS_FACED = "across what is faced"
    TO_THE_WALL_OF_WHAT_IS_FACED = "to the wall of what is faced"
    OUTWARD = "outward"  # from the room's middle, through the candidate
    OUTWARD_IN_ITS_PART = "outward in its part"  # the same, from the middle between the walls around it
    TO_ITS_WALL = "to its wall"
    AT_ITS_FRONT = "at its front"
    TO_THE_ANCHORS_WALL = "to the anchor's wall"
    TO_THE_ANCHORS_BACK = "to the anchor's back"  # the same, where it plainly has its back to one wall
    AT_THE_ANCHORS_FRONT = "at the anchor's front"
    TO_THE_ANCHOR = "to the anchor"
    ACROSS_THE_ANCHOR = "across the anchor"  # at its long side
    ACROSS_IT = "across it"
    ACROSS_ITS_ROW = "across its row"
    ACROSS_THE_PEERS = "across the peers"
    ALONG_THE_ROOM = "along the room"
    FROM_THE_DOOR = "from the door"
    ROOM_TO_STAND = "room to stand"
    NORTHWARD = "northward"  # along y
    EASTWARD = "eastward"


class Group(StrEnum):
    """A set of weights that is not simply one clause's."""

    # The cues of the target's noun.
    NOUN = "noun"

    # These replace the group named after the clause. "As seen" means that the description states a viewpoint.
    SIDE = "side"  # "on the left"
    SIDE_AS_SEEN = "side as seen"
    SIDEMOST = "sidemost"
    SIDEMOST_AS_SEEN = "sidemost as seen"
    BESIDE = "beside"  # "left of the bed"
    BESIDE_AS_SEEN = "beside as seen"
    BESIDE_INVERTED = "beside inverted"  # "the bed is left of it"
    BESIDE_AS_SEEN_INVERTED = "beside as seen inverted"
    ORDINAL_FROM_A_LANDMARK = "ordinal from a landmark"
    ORDINAL_FROM_A_SIDE = "ordinal from a side"
    CLOSEST_TO_THE_READER = "closest to the reader"
    FARTHEST_TO_THE_READER = "farthest to the reader"
    NEAR_TO_THE_READER = "near to the reader"
    FAR_TO_THE_READER = "far to the reader"

    COMPASS = "compass"
    TURNED = "turned"

    # How likely each view of the room is.
    VIEW = "view"
    STATED_VIEW = "stated view"
    NATURAL_VIEW = "natural view"  # where all the peers are along one wall
    VIEW_WITH_A_COMPASS = "view with a compass"

    # The only group of a negated clause.
    NOT_RELATION = "not relation"
    NOT_QUALITY = "not quality"

    # The rest are adjustments: they are added to a clause's own weights.
    ANY_COLOUR = "any colour"
    ANY_COLOUR_OF_A_PART = "any colour of a part"
    ANY_PLACE = "any place"
    ANY_RELATION = "any relation"
    ANY_RELATION_LOOSELY_ATTACHED = "any relation loosely attached"
    ANY_RELATION_LOOSELY_MATCHED = "any relation loosely matched"  # the landmark meant may have no label
    ANY_RELATION_TO_ITS_OWN_KIND = "any relation to its own kind"
    ANY_RELATION_TO_THE_LANDMARK = "any relation to the landmark"  # "the door", not "a door"
    ANY_RELATION_ON_ITS_OWN = "any relation on its own"  # in a terse description
    ANY_COLOUR_IN_A_LONGER_TEXT = "any colour in a longer text"
    ANY_SIZE_IN_A_LONGER_TEXT = "any size in a longer text"
    ANY_SHAPE_IN_A_LONGER_TEXT = "any shape in a longer text"
    ANY_PLACE_IN_A_LONGER_TEXT = "any place in a longer text"
    ANY_SIDE_IN_A_LONGER_TEXT = "any side in a longer text"
    ANY_ORDINAL_IN_A_LONGER_TEXT = "any ordinal in a longer text"
    ANY_GROUP_IN_A_LONGER_TEXT = "any group in a longer text"
    ANY_RELATION_IN_A_LONGER_TEXT = "any relation in a longer text"


class Context(StrEnum):
    """A situation in which a group has extra weights. Their group's name has this value as a suffix."""

    FOR_A_SEAT = "for a seat"
    ON_ITS_OWN = "on its own"  # in a terse description
    IN_A_VIEW = "in a view"  # its cues are measured in each of the views that the writer may have had


GroupName: TypeAlias = str  # a ClauseName or a Group, or one of those in a Context
Cues: TypeAlias = dict[Cue, Array]  # each cue's value for every candidate
GroupedCues: TypeAlias = dict[GroupName, Cues]

TO_THE_READER: dict[ClauseName, Group] = {
    "closest": Group.CLOSEST_TO_THE_READER,
    "farthest": Group.FARTHEST_TO_THE_READER,
    "near": Group.NEAR_TO_THE_READER,
    "far": Group.FAR_TO_THE_READER,
}
IN_A_LONGER_TEXT: dict[Family, Group] = {
    "colour": Group.ANY_COLOUR_IN_A_LONGER_TEXT,
    "size": Group.ANY_SIZE_IN_A_LONGER_TEXT,
    "shape": Group.ANY_SHAPE_IN_A_LONGER_TEXT,
    "place": Group.ANY_PLACE_IN_A_LONGER_TEXT,
    "side": Group.ANY_SIDE_IN_A_LONGER_TEXT,
    "ordinal": Group.ANY_ORDINAL_IN_A_LONGER_TEXT,
    "group": Group.ANY_GROUP_IN_A_LONGER_TEXT,
    "relation": Group.ANY_RELATION_IN_A_LONGER_TEXT,
}
NEGATIONS = frozenset({Group.NOT_RELATION, Group.NOT_QUALITY})
ADJUSTMENTS = frozenset(
    {
        Group.ANY_COLOUR,
        Group.ANY_COLOUR_OF_A_PART,
        Group.ANY_PLACE,
        Group.ANY_RELATION,
        Group.ANY_RELATION_LOOSELY_ATTACHED,
        Group.ANY_RELATION_LOOSELY_MATCHED,
        Group.ANY_RELATION_TO_ITS_OWN_KIND,
        Group.ANY_RELATION_TO_THE_LANDMARK,
        Group.ANY_RELATION_ON_ITS_OWN,
        *IN_A_LONGER_TEXT.values(),
    }
)


@cache
def in_context(group: GroupName, context: Context) -> GroupName:
    return f"{group} {context}"


def is_a_group(name: str) -> bool:
    for context in Context:
        if name.endswith(f" {context}"):
            return is_a_group(name.removesuffix(f" {context}"))
    return name in CLAUSE_NAMES or name in list(Group)


def is_an_adjustment(group: GroupName) -> bool:
    """Return whether the group's weights are added to those of a clause's own group."""
    return group in ADJUSTMENTS or group.endswith((Context.FOR_A_SEAT, Context.ON_ITS_OWN))
