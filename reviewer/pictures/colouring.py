"""Colours for a scan's points: its own, one for each object, or a finder's relevancy."""

import colorsys

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import UNLABELLED, Geometry

_GREY = 170  # of 255, for a scan without colours

_UNLABELLED_RGB = (0.5, 0.5, 0.5)
_HUE_STEP = 0.618  # the golden ratio, which keeps the hues of any few ids far apart
_DARKEST = 0.42
_LIGHTNESS_STEP = 0.14
_LIGHTNESS_LEVELS = 3
_SATURATION = 0.6

_HEAT_QUANTILES = (0.5, 0.999)  # of the relevancy: where the glow starts, and where it is hottest
_DIMMING = 0.6  # of the scan's own brightness
_COOLEST = 0.25  # where on the colour map the glow starts, since the map begins with black
_FADE_IN = 3  # the glow's opacity rises this many times as fast as the heat
_MOST_OPAQUE = 0.9


def own_colours(geometry: Geometry) -> Array:
    if geometry.colours is None:
        return np.full((len(geometry.points), 3), _GREY, np.uint8)
    return geometry.colours


def _rgb_of(object_id: int) -> tuple[float, float, float]:
    """Return an object's colour. Consecutive ids differ in lightness as well as in hue."""
    if object_id == UNLABELLED:
        return _UNLABELLED_RGB
    hue = object_id * _HUE_STEP % 1
    lightness = _DARKEST + _LIGHTNESS_STEP * (object_id % _LIGHTNESS_LEVELS)
    return colorsys.hls_to_rgb(hue, lightness, _SATURATION)


def instance_colours(owners: Array, colours: Array) -> Array:
    """Colour each point by its object. A third of the brightness is the scan's, so that shapes still show."""
    ids, place_in_ids = np.unique(owners, return_inverse=True)
    palette = np.array([_rgb_of(object_id) for object_id in ids.tolist()]).reshape(-1, 3)
    brightness = (2 * 255) / 3 + colours.mean(axis=1, keepdims=True) / 3
    return np.asarray(palette[place_in_ids] * brightness, np.uint8)


def heat_colours(points: Array, colours: Array, spots: Array, relevancy: Array) -> Array:
    """Return the scan's colours as greys, with a glow where the finder's nearest spot is relevant."""
    from matplotlib import colormaps
    from scipy.spatial import KDTree

    _, nearest_spots = KDTree(spots).query(points)
    low, high = np.quantile(relevancy, _HEAT_QUANTILES)
    heat = ((relevancy[nearest_spots] - low) / (high - low + 1e-9)).clip(0, 1)
    grey = _DIMMING * colours.mean(axis=1, keepdims=True)
    glow = 255 * colormaps["inferno"](_COOLEST + (1 - _COOLEST) * heat)[:, :3]
    opacity = np.minimum(_FADE_IN * heat, _MOST_OPAQUE)[:, None]
    return np.asarray(grey + opacity * (glow - grey), np.uint8)
