"""Estimates a point cloud's normals, so that it can be shaded and a near wall left out."""

import numpy as np

from reviewer.core.box import Array

_NEIGHBOURS = 14  # that a plane is fitted to
_AGREEMENTS = 6  # rounds of voting among neighbours on which side is the front

# A room is scanned from inside, by someone who walks where there is room to stand.
_PLACES_TRIED = 400
_PLACES = 24
_EYE_HEIGHTS = (1.1, 1.7)  # metres above the floor
_ELBOW_ROOM = 0.35  # metres
_FLOOR_QUANTILE = 0.02  # of the points' heights
_FLOOR_THICKNESS = 0.1  # metres
_OVER_THE_FLOOR = 0.25  # metres to the nearest point of the floor, seen from above

# What a place sees is read from a rough picture all round it.
_DIRECTIONS = (120, 60)  # round, and from bottom to top
_SAME_SURFACE = 0.12  # of the distance to the foremost point in a direction
_HIDDEN_VOTE = 0.02  # where a point that is seen has 1

_LIGHT = np.array([0.42, 0.26, 0.87])  # from above, and unlike for the four walls
_AMBIENT = 0.86
_DIFFUSE = 0.24
_SHEEN = 30  # of 255, without which a black sofa would have no shape


def _planes(neighbourhoods: Array) -> Array:
    """Fit a plane to each neighbourhood, and return its normal, which may point to either side."""
    centred = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    _, directions = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)
    return np.asarray(directions[:, :, 0])


def _standing_places(points: Array) -> Array:
    from scipy.spatial import KDTree

    random = np.random.default_rng(0)
    floor = np.quantile(points[:, 2], _FLOOR_QUANTILE)
    places = random.uniform(points.min(axis=0), points.max(axis=0), (_PLACES_TRIED, 3))
    places[:, 2] = floor + random.uniform(*_EYE_HEIGHTS, _PLACES_TRIED)
    clearances, _ = KDTree(points).query(places)
    to_floor, _ = KDTree(points[points[:, 2] < floor + _FLOOR_THICKNESS, :2]).query(places[:, :2])
    free = places[(clearances > _ELBOW_ROOM) & (to_floor < _OVER_THE_FLOOR)]
    return np.asarray((free if len(free) else places)[:_PLACES])


def _votes_from(place: Array, points: Array, normals: Array) -> Array:
    """Return how surely each point's normal faces `place`. The vote is negative if it faces away."""
    rays = points - place
    distances = np.linalg.norm(rays, axis=1) + 1e-9
    rays /= distances[:, None]
    across, upwards = _DIRECTIONS
    column = ((np.arctan2(rays[:, 1], rays[:, 0]) / np.pi + 1) / 2 * (across - 1)).round().astype(int)
    row = ((rays[:, 2] + 1) / 2 * (upwards - 1)).round().astype(int)
    direction = row * across + column
    foremost = np.full(across * upwards, np.inf)
    np.minimum.at(foremost, direction, distances)
    is_seen = distances < foremost[direction] * (1 + _SAME_SURFACE)
    return np.asarray(-(normals * rays).sum(axis=1) * np.where(is_seen, 1, _HIDDEN_VOTE))


def cloud_normals(points: Array) -> Array:
    """Return a unit normal for each point, facing the side that was scanned."""
    from scipy.spatial import KDTree

    if len(points) <= _NEIGHBOURS:
        return np.tile([0.0, 0.0, 1.0], (len(points), 1))
    neighbours = np.asarray(KDTree(points).query(points, _NEIGHBOURS, workers=-1)[1])
    normals = _planes(points[neighbours])
    votes = np.sum([_votes_from(place, points, normals) for place in _standing_places(points)], axis=0)
    alike = np.einsum("nk,nmk->nm", normals, normals[neighbours]) ** 3
    for _ in range(_AGREEMENTS):
        votes = (alike * votes[neighbours]).mean(axis=1)
    return np.asarray(normals * np.where(votes < 0, -1, 1)[:, None])


def shaded(colours: Array, normals: Array) -> Array:
    """Add directional light to a cloud's colours, since it is too sparse for them alone to show a shape."""
    facing = (normals @ _LIGHT)[:, None]
    sheen = _SHEEN * ((1 + facing) / 2) ** 2
    return np.asarray((colours * (_AMBIENT + _DIFFUSE * facing) + sheen).clip(0, 255), np.uint8)
