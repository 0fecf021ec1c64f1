"""A scene's objects as arrays, with the measurements that clauses are checked against.

In a matrix, the row is the object described and the column is its landmark. Lengths are in metres. Colours are compared
in CIELAB, where distance approximates perceived difference; the conversion uses the standards' constants.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from reviewer.core.box import Array
from reviewer.core.nouns import Words, noun_words
from reviewer.core.scenes.scene import MOST_TONES, STRUCTURE, SceneObject
from reviewer.engines.geometry.lexicon import NounList, noun_list
from reviewer.engines.geometry.maths import length, swap_xy, unit
from reviewer.engines.geometry.name_match import NameMatch, kind_of, object_match, unknown_labels
from reviewer.engines.geometry.testimony import NO_TESTIMONY, Testimony
from reviewer.engines.geometry.walls import TOWARDS_WALLS, Walls

# Colour conversion.
_SRGB_LINEAR_BELOW = 0.04045
_LAB_LINEAR_BELOW = 0.008856
# From linear RGB to XYZ, divided by the white of daylight (D65).
_TO_XYZ = np.array([[0.4339, 0.2126, 0.0177], [0.3762, 0.7152, 0.1095], [0.1899, 0.0722, 0.8728]])

_PADDING = 0.01  # metres added to each side's length, so that no box is flat
_LEAST_CONFIDENCE = 1e-3  # so that it has a logarithm
_TINY = 1e-9
_SURROUNDINGS = 0.7  # metres over which a neighbour's weight in an object's surroundings falls to 1/e
_SAME_OBJECT = 0.7  # the IoU from which two boxes are detections of one object
_FROM_ITSELF = 3  # metres that an object counts as being from itself, so that it is never its own landmark

# The floor's height ignores the lowest boxes, which may be noise: up to this many, and at most one in this many.
_STRAY_BOXES = 2
_BOXES_PER_STRAY = 5

# Salience: how likely a writer is to pick a landmark.
_SALIENCE_FADE = 0.5  # metres of gap over which its pull falls to 1/e
_NO_LANDMARK_PULL = 0.1  # the pull of naming no landmark at all
_LEAST_SALIENCE = 0.01

# Walls.
_OVER_ONE_ANOTHER = 0.5  # the share of a footprint
_BACKED = 0.6  # the length of `backing` along one axis from which an object plainly has its back to a wall
_IN_A_WALL = ("door", "doorframe", "window")  # these belong to the rooms on both sides
_BACKING_FADE = 0.45  # metres of gap over which a wall's weight in `backing` falls to 1/e
_HEAD_TO_THE_WALL = ("bed", "toilet")  # other objects turn their longer side to it

# Which way objects face.
_AWAY_FROM_MIDDLE = 0.6  # the weight of the direction from the room's middle; a wall at the back has weight 1
_AROUND_THE_MIDDLE = 0.7  # metres from the middle at which that weight is halved
_AT_A_TABLE = 0.5  # metres of gap within which a seat faces a table
_INTO_A_TABLE = 0.5  # metres in from the table's edge, to the spot that the seat faces
_DISTANCE_AS_TIE_BREAK = 0.05  # how much the distance between centres counts beside the gap


def lab_of(colours: Array) -> Array:
    """Convert rows of sRGB, from 0 to 255, to CIELAB: lightness, redness and yellowness."""
    rgb = colours / 255
    linear = np.where(rgb > _SRGB_LINEAR_BELOW, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = linear @ _TO_XYZ
    x, y, z = np.where(xyz > _LAB_LINEAR_BELOW, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


class Room:
    """The objects of one scene. Each measurement is computed lazily and cached."""

    def __init__(self, objects: Sequence[SceneObject], testimony: Testimony = NO_TESTIMONY) -> None:
        self.objects = tuple(objects)
        self.testimony = testimony  # which only a jury has
        self.size = len(objects)
        self.index = {item.id: row for row, item in enumerate(objects)}  # each object's row, by its id
        self.center = np.array([item.box.center for item in objects]).reshape(-1, 3)
        self.extent = np.array([item.box.size for item in objects]).reshape(-1, 3) + _PADDING
        self.low = self.center - self.extent / 2
        self.high = self.center + self.extent / 2
        self.xy = self.center[:, :2]
        self.bulk = np.log(length(self.extent))
        scores = [1.0 if item.score is None else item.score for item in objects]
        self.confidence = np.array(scores).clip(_LEAST_CONFIDENCE, 1)
        names = [noun_words(item.label) for item in objects]
        self.kinds = [" ".join(kind_of(name)) for name in names]
        self.is_structure = np.array([kind in STRUCTURE for kind in self.kinds], bool)
        self.is_unnamed = np.array([kind == "object" for kind in self.kinds], bool)
        self.unknown_labels = unknown_labels(objects)  # extra nouns for the parser
        self.truths: dict[str, Array] = {}  # the cache of `check.relation_truths.holds`
        self._kept: dict[Callable[[Room], Array], Array] = {}
        self._name_matches: dict[tuple[Words, bool], Array] = {}
        self._named: dict[tuple[Words, bool], list[int]] = {}

    def measured(self, measure: Callable[["Room"], Array]) -> Array:
        """Return `measure(self)`, cached by function."""
        if measure not in self._kept:
            self._kept[measure] = measure(self)
        return self._kept[measure]

    def name_matches(self, noun: Words, *, plural: bool = False) -> Array:
        """Return each object's NameMatch with a noun."""
        if (noun, plural) not in self._name_matches:
            matches = np.array([object_match(noun, item, plural=plural) for item in self.objects], int)
            called_so = [self.index[each] for each in self.testimony.objects_called(noun)]
            matches[called_so] = np.maximum(matches[called_so], NameMatch.SYNONYM)
            self._name_matches[noun, plural] = matches
        return self._name_matches[noun, plural]

    def named(self, noun: Words, *, plural: bool = False) -> list[int]:
        """Return the rows of the objects whose label matches the noun as a synonym or better."""
        if (noun, plural) not in self._named:
            is_named = self.name_matches(noun, plural=plural) >= NameMatch.SYNONYM
            self._named[noun, plural] = np.flatnonzero(is_named).tolist()
        return self._named[noun, plural]

    def best_named(self, noun: Words, *, plural: bool = False) -> list[int]:
        """Return the rows from `named` whose label matches the noun best."""
        rows = self.named(noun, plural=plural)
        matches = self.name_matches(noun, plural=plural)[rows].tolist()
        best = max(matches, default=0)
        return [row for row, match in zip(rows, matches, strict=True) if match == best]

    def _is_among(self, kinds: NounList) -> Array:
        """Return a mask of the objects whose kind ends in a word from the noun list `kinds`."""
        return np.array([tuple(kind.split()[-1:]) in noun_list(kinds) for kind in self.kinds], bool)

    @cached_property
    def shares_its_label(self) -> Array:
        counts = Counter(item.label for item in self.objects)
        return np.array([counts[item.label] > 1 for item in self.objects])

    @cached_property
    def label_numbers(self) -> Array:
        """An integer for each object, equal for objects with the same label."""
        return np.unique([item.label for item in self.objects], return_inverse=True)[1]

    @cached_property
    def volume(self) -> Array:
        return np.asarray(self.extent.prod(axis=1))

    @cached_property
    def largest_face(self) -> Array:
        """The area of each box's largest face."""
        return np.asarray(np.sort(self.extent, axis=1)[:, 1:].prod(axis=1))

    @cached_property
    def lab(self) -> Array:
        """Mean colours in CIELAB; NaN where a colour is not known."""
        return lab_of(np.array([item.rgb or (np.nan, np.nan, np.nan) for item in self.objects]))

    @cached_property
    def lit_lab(self) -> Array:
        """The colours of the lit surfaces; NaN without points."""
        return lab_of(np.array([item.lit or (np.nan, np.nan, np.nan) for item in self.objects]))

    @cached_property
    def _tones(self) -> Array:
        """An array of objects by tones by (red, green, blue, share). It is NaN where an object lacks that tone."""
        tones = np.full((self.size, MOST_TONES, 4), np.nan)
        for row, item in enumerate(self.objects):
            for column, tone in enumerate(item.tones):
                tones[row, column] = (*tone.rgb, tone.share)
        return tones

    @cached_property
    def tone_lab(self) -> Array:
        return lab_of(self._tones[..., :3].reshape(-1, 3)).reshape(self.size, MOST_TONES, 3)

    @property
    def tone_shares(self) -> Array:
        return self._tones[..., 3]

    @cached_property
    def surrounding_lab(self) -> Array:
        """The mean colour around each object, as an estimate of the lighting there; 0 where none is known."""
        is_known = ~np.isnan(self.lab[:, 0])
        closeness = np.exp(-self.distance / _SURROUNDINGS) * self.is_other * is_known
        return np.asarray(closeness @ np.nan_to_num(self.lab) / (closeness.sum(axis=1, keepdims=True) + _TINY))

    @cached_property
    def middle(self) -> Array:
        """The room's centre in the floor plane."""
        middle: Array = (self.low[:, :2].min(axis=0) + self.high[:, :2].max(axis=0)) / 2
        return middle

    @cached_property
    def floor(self) -> float:
        """The floor's height."""
        strays = min(_STRAY_BOXES, self.size // _BOXES_PER_STRAY)
        return float(np.sort(self.low[:, 2])[strays])

    @cached_property
    def overlap(self) -> Array:
        """The overlap of each pair of boxes along each axis; negative where they are apart."""
        return np.asarray(np.minimum(self.high[:, None], self.high) - np.maximum(self.low[:, None], self.low))

    @cached_property
    def shared_volume(self) -> Array:
        return np.asarray(np.maximum(self.overlap, 0).prod(axis=-1))

    @cached_property
    def gap(self) -> Array:
        """The distance between the nearest points of each pair of boxes."""
        return length(np.minimum(self.overlap, 0))

    @cached_property
    def floor_gap(self) -> Array:
        """The gap as seen from above."""
        return length(np.minimum(self.overlap[..., :2], 0))

    @cached_property
    def offset(self) -> Array:
        """The vector from the landmark's centre to the object's, in the floor plane."""
        return np.asarray(self.xy[:, None] - self.xy)

    @cached_property
    def distance(self) -> Array:
        """The distance between the centres of each pair of boxes."""
        return length(self.center[:, None] - self.center)

    @cached_property
    def footprint_share(self) -> Array:
        """The overlap of each pair of footprints, as a share of the smaller one."""
        area = self.extent[:, 0] * self.extent[:, 1]
        shared = np.maximum(self.overlap[..., :2], 0).prod(axis=-1)
        return np.asarray(shared / np.minimum(area[:, None], area))

    @cached_property
    def is_other(self) -> Array:
        """A mask of the pairs of distinct objects: false on the diagonal, and for two detections of one object."""
        union = self.volume[:, None] + self.volume - self.shared_volume
        return np.asarray(self.shared_volume / union < _SAME_OBJECT)

    @cached_property
    def pair_measures(self) -> Array:
        """Three matrices: the gap, the distance and the salience.

        Salience is the log probability that a writer picks that landmark. It is highest for near, large objects.
        """
        pull = np.exp(-self.gap / _SALIENCE_FADE) * np.sqrt(length(self.extent)) * self.is_other * ~self.is_structure
        salience = np.log(pull / (pull.sum(axis=1, keepdims=True) + _NO_LANDMARK_PULL) + _LEAST_SALIENCE)
        apart = np.where(self.is_other, 0, _FROM_ITSELF)
        return np.array([self.gap + apart, self.distance + apart, salience])

    @cached_property
    def _walls(self) -> Walls:
        return Walls(self.objects, self.kinds, self.low, self.high)

    @cached_property
    def wall_gaps(self) -> Array:
        """Each object's gap to a wall in each direction of TOWARDS_WALLS."""
        return self._walls.gaps()

    @cached_property
    def is_walled_off(self) -> Array:
        """A mask of the pairs that are on two sides of a wall. Boxes that overlap from above are on one side."""
        has_one_side = ~self.is_structure & np.array([kind not in _IN_A_WALL for kind in self.kinds], bool)
        are_apart = self.footprint_share < _OVER_ONE_ANOTHER
        return np.asarray(self._walls.separated() & has_one_side & has_one_side[:, None] & are_apart)

    @cached_property
    def own_middle(self) -> Array:
        """The centre of the part of the room that each object is in: halfway between the walls around it."""
        return np.asarray(self.xy + (self.wall_gaps[:, 2:] - self.wall_gaps[:, :2]) / 2)

    @cached_property
    def backing(self) -> Array:
        """The vector from each object towards the wall behind it; short where the object stands free."""
        footprint = self.extent[:, :2]
        has_head_to_wall = np.array([kind in _HEAD_TO_THE_WALL for kind in self.kinds])[:, None]
        breadth = np.tile(np.where(has_head_to_wall, footprint, swap_xy(footprint)), 2)  # as each wall sees it
        pull = np.exp(-self.wall_gaps / _BACKING_FADE) * (breadth / breadth.max(axis=1, keepdims=True)) ** 2
        return np.asarray(pull @ TOWARDS_WALLS)

    @cached_property
    def has_a_front(self) -> Array:
        """A mask of the objects that plainly have their back to one wall, and so are seen from the other side."""
        backing = np.sort(np.abs(self.backing), axis=1)
        return np.asarray((backing[:, 1] > _BACKED) & (backing[:, 0] < backing[:, 1] - _BACKED / 2))

    @cached_property
    def outward(self) -> Array:
        """The direction in which a person in the room looks to see each object; short where that is uncertain."""
        offset = self.xy - self.middle
        return np.asarray(self.backing + _AWAY_FROM_MIDDLE * offset / (length(offset)[:, None] + _AROUND_THE_MIDDLE))

    @cached_property
    def _nearest_table(self) -> Array | None:
        """The row of the table or desk nearest to each object, or None in a room without one."""
        tables = self._is_among("surfaces")
        if not tables.any():
            return None
        remoteness = self.gap + _DISTANCE_AS_TIE_BREAK * self.distance
        return np.asarray(np.flatnonzero(tables)[remoteness[:, tables].argmin(axis=1)])

    @cached_property
    def under_a_table(self) -> Array:
        """The share of each footprint that some table or desk covers."""
        return np.asarray((self.footprint_share * self.is_other * self._is_among("surfaces")).max(axis=1))

    @cached_property
    def is_seat_at_table(self) -> Array:
        if self._nearest_table is None:
            return np.zeros(self.size, bool)
        gaps = self.gap[np.arange(self.size), self._nearest_table]
        return np.asarray(self._is_among("seats") & (gaps < _AT_A_TABLE))

    @cached_property
    def front(self) -> Array:
        """The direction each object faces: from its points, or else to its table (seats) or into the room."""
        front = -unit(self.outward)
        table = self._nearest_table
        if table is not None:
            inset = np.minimum(self.extent[table, :2].min(axis=1, keepdims=True) / 2, _INTO_A_TABLE)
            spot = self.xy.clip(self.low[table, :2] + inset, self.high[table, :2] - inset)
            front[self.is_seat_at_table] = unit(spot - self.xy)[self.is_seat_at_table]
        for row in np.flatnonzero(self._is_among("backed")).tolist():
            front[row] = self.objects[row].facing or front[row]
        return front

    @cached_property
    def from_front(self) -> Array:
        """Each object's distance from the wall that rows of seats face; all 0 where that wall is unknown."""
        boards = self._is_among("fronts")
        if not boards.any():
            return np.zeros(self.size)
        widest = int((self.extent[:, :2].max(axis=1) * boards).argmax())
        thin_axis = int(self.extent[widest, :2].argmin())
        return np.abs(self.offset[:, widest, thin_axis])
