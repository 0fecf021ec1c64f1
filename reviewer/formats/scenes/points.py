"""Measuring objects from their points: their boxes, colours and shapes, the way they face, and where walls run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import MOST_TONES, UNLABELLED, UNNAMED, Geometry, Rgb, SceneObject, Tone

_FIRST_HARMONIC = 0.28209479  # the degree-0 spherical harmonic, which weights a Gaussian splat's base colour
_ROUNDING = 1e-3  # how far below 0 rounding may put a colour on the scale from 0 to 1
_SOME_NEGATIVE = 0.01  # with a larger share of negative values, the scale starts at -1
_BRIGHTEST_FRACTION = 2  # filters can push fractions past 1; no room is this dark on a scale to 255

_POINTS_USED = 40_000  # about how many of a scene's points `with_looks` samples
_LEAST_POINTS = 30  # that an object needs among those
_BOX_MARGIN = 0.005  # metres

# Colours are counted in a 4 x 4 x 4 histogram.
_CELL = 64  # the width of a bin, in levels of one channel
_CELL_NUMBERS = np.array([16, 4, 1])
_LEAST_SHARE = 0.15

# A back is the part that rises above this share of the height, and lies to one side of the middle.
_BACK_FROM = 0.75
_LEAST_ASIDE = 0.35  # of the way from the middle to the edge

_TURNS = np.linspace(0, np.pi, 12, endpoint=False)  # the directions in which a width is measured
_ACROSS = np.array([np.cos(_TURNS), np.sin(_TURNS)])
_FLAT = 0.3  # an upright object is seen from in front if it is this much thinner than it is wide and high

# A wall's line, in metres.
_WALL_STEP = 0.2  # between the points that are first taken along it
_WALL_TOLERANCE = 0.15  # by which a straight piece may miss them

_DECIMALS = 2


def colour_bytes(rgb: Array) -> Array:
    """Convert colours to uint8, guessing their scale: -1 to 1, 0 to 1, 0 to 255, or 0 to 65,535."""
    if rgb.dtype == np.uint8:
        return np.array(rgb)
    values = np.nan_to_num(np.array(rgb, np.float64), posinf=0, neginf=0)
    peak = np.abs(values).max()
    if rgb.dtype.kind == "f" and peak <= _BRIGHTEST_FRACTION:
        values = 255 * ((values + 1) / 2 if (values < -_ROUNDING).mean() > _SOME_NEGATIVE else values)
    elif peak > 256:
        values *= 255 / 65_535
    return values.clip(0, 255).round().astype(np.uint8)


def splat_colours(coefficients: Array) -> Array:
    return colour_bytes((0.5 + _FIRST_HARMONIC * np.nan_to_num(coefficients.astype(np.float64))).clip(0, 1))


def unpacked_colours(packed: Array) -> Array:
    """Unpack colours that PCL and ROS store as one number a point: an integer, or a float with the same bits."""
    with np.errstate(invalid="ignore"):
        has_the_bits = packed.dtype == np.float32 and not ((packed >= 0) & (packed % 1 == 0) & (packed < 2**32)).all()
    bits = np.ascontiguousarray(packed).view(np.uint32) if has_the_bits else packed.astype(np.int64)
    return np.stack([(bits >> shift) & 255 for shift in (16, 8, 0)], axis=1).astype(np.uint8)


def _order_by_id(ids: Array) -> Array:
    # For 16-bit numbers, numpy's stable sort is a radix sort, which is several times faster.
    fits_16_bits = ids.max() <= np.iinfo(np.int16).max
    return np.argsort(ids.astype(np.int16) if fits_16_bits else ids, kind="stable")


def _mean_colours(colours: Array | None, order: Array, starts: Array) -> list[Rgb | None]:
    if colours is None:
        return [None for _ in starts]
    sums = np.add.reduceat(colours.T.take(order, axis=1), starts, axis=1, dtype=np.int64)
    counts = np.diff(starts, append=len(order))
    means = (sums / counts).round().astype(int).T.tolist()
    return [(red, green, blue) for red, green, blue in means]


def measure_objects(geometry: Geometry, ids: Array, labels: Mapping[int, str]) -> list[SceneObject]:
    """Return an object, with its box and mean colour, for each instance in `ids`, which has an id for each point."""
    # Sorted by id, each instance's points form one run, and `reduceat` measures all the runs in one pass.
    order = _order_by_id(ids)
    sorted_ids = ids[order]
    starts = np.flatnonzero(np.diff(sorted_ids, prepend=sorted_ids[0] - 1))
    coordinates = geometry.points.T.take(order, axis=1)
    lows = np.minimum.reduceat(coordinates, starts, axis=1).T
    highs = np.maximum.reduceat(coordinates, starts, axis=1).T
    colours = _mean_colours(geometry.colours, order, starts)
    return [
        SceneObject(object_id, labels.get(object_id, UNNAMED), Box.between(low, high), rgb)
        for object_id, low, high, rgb in zip(sorted_ids[starts].tolist(), lows, highs, colours, strict=True)
        if object_id != UNLABELLED
    ]


def _tones(colours: Array) -> tuple[Tone, ...]:
    cells = colours // _CELL @ _CELL_NUMBERS
    counts = np.bincount(cells)
    tones = []
    for cell in np.argsort(-counts, kind="stable")[:MOST_TONES]:
        share = float(counts[cell] / len(cells))
        if share >= _LEAST_SHARE:
            red, green, blue = colours[cells == cell].mean(axis=0).round().astype(int).tolist()
            tones.append(Tone((red, green, blue), round(share, _DECIMALS)))
    return tuple(tones)


def _facing(item: SceneObject, points: Array) -> tuple[float, float] | None:
    size = np.array(item.box.size)
    offsets = points - item.box.center
    back = offsets[offsets[:, 2] > (_BACK_FROM - 0.5) * size[2], :2]
    if not len(back) or not size.all():
        return None
    aside = back.mean(axis=0) / (size[:2] / 2)
    how_far = float(np.hypot(*aside))
    if how_far < _LEAST_ASIDE:
        return None
    x, y = (-aside / how_far).round(_DECIMALS).tolist()
    return x, y


def _lit_colour(colours: Array) -> Rgb:
    brightness = colours.sum(axis=1, dtype=int)
    red, green, blue = colours[brightness >= np.median(brightness)].mean(axis=0).round().astype(int).tolist()
    return red, green, blue


def _roundness(item: SceneObject, points: Array) -> float:
    """Measure the outline of a table from above, and that of a mirror from in front."""
    x, y, z = item.box.size
    axes = [0, 1]
    if min(x, y) < _FLAT * min(max(x, y), z):
        axes = [0 if x > y else 1, 2]
    widths = np.ptp(points[:, axes] @ _ACROSS, axis=0)
    return round(float(widths.min() / widths.max()), _DECIMALS) if widths.any() else 0.0


def _straightened(line: Array) -> list[Array]:
    """Return the corners of a line, by the Douglas-Peucker algorithm."""
    along = line[-1] - line[0]
    misses = np.abs((line - line[0]) @ (along[1], -along[0]))
    worst = int(misses.argmax())
    if misses[worst] <= _WALL_TOLERANCE * np.hypot(*along):
        return [line[0], line[-1]]
    return [*_straightened(line[: worst + 1]), *_straightened(line[worst:])[1:]]


def _course(points: Array) -> tuple[tuple[float, float], ...]:
    """Trace a wall, which may bend, through the medians of its points at steps along its main direction."""
    xy = points[:, :2]
    along = xy @ np.linalg.eigh(np.cov(xy.T))[1][:, -1]
    steps = ((along - along.min()) // _WALL_STEP).astype(int)
    if not steps.any():
        return ()
    line = np.array([np.median(xy[steps == step], axis=0) for step in np.unique(steps)])
    return tuple((x, y) for x, y in np.round(_straightened(line), _DECIMALS).tolist())


def _with_own_looks(item: SceneObject, points: Array, colours: Array | None) -> SceneObject:
    if item.label == "wall":
        return replace(item, course=_course(points))
    item = replace(item, facing=_facing(item, points), roundness=_roundness(item, points))
    return item if colours is None else replace(item, tones=_tones(colours), lit=_lit_colour(colours))


def _owners(objects: Sequence[SceneObject], points: Array) -> Array:
    """Assign each point to the smallest box that holds it, for scans without masks."""
    owners = np.full(len(points), -1)
    by_x = np.argsort(points[:, 0])
    sorted_points = points[by_x]
    for item in sorted(objects, key=lambda item: -item.box.volume):
        reach = item.box.size[0] / 2 + _BOX_MARGIN
        start, end = np.searchsorted(sorted_points[:, 0], [item.box.center[0] - reach, item.box.center[0] + reach])
        owners[by_x[start:end][item.box.contains(sorted_points[start:end], _BOX_MARGIN)]] = item.id
    return owners


def with_looks(objects: Sequence[SceneObject], geometry: Geometry) -> list[SceneObject]:
    """Return the objects with all that points show of them. The geometry must be in the objects' frame."""
    used = slice(None, None, max(1, len(geometry.points) // _POINTS_USED))
    points = geometry.points[used]
    colours = None if geometry.colours is None else geometry.colours[used]
    distinct = [item for item in objects if item.copy_of is None]
    owners = _owners(distinct, points) if geometry.instances is None else geometry.instances[used].copy()
    measured = []
    for item in objects:
        own = np.flatnonzero(owners == item.id) if item.label not in ("floor", "ceiling") else ()
        if len(own) >= _LEAST_POINTS:
            item = _with_own_looks(item, points[own], None if colours is None else colours[own])
        measured.append(item)
    return measured
