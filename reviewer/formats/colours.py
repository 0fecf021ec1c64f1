"""Points' colours as bytes, from the ranges and packings in which files hold them."""

import numpy as np

from reviewer.core.box import Array

_FIRST_HARMONIC = 0.28209479  # by which a Gaussian splat's base colour is weighted
_ROUNDING = 1e-3  # by which fractions may fall below 0
_SOME_NEGATIVE = 0.01  # the share of values below 0 that shows a scale from -1
_BRIGHTEST_FRACTION = 2  # some pass 1 after a filter; no room is this dark on a scale to 255


def as_bytes(rgb: Array) -> Array:
    """They may run from -1 to 1, or from 0 to 1, to 255 or to 65,535."""
    if rgb.dtype == np.uint8:
        return np.array(rgb)
    values = np.nan_to_num(np.array(rgb, np.float64), posinf=0, neginf=0)
    peak = np.abs(values).max()
    if rgb.dtype.kind == "f" and peak <= _BRIGHTEST_FRACTION:
        values = 255 * ((values + 1) / 2 if (values < -_ROUNDING).mean() > _SOME_NEGATIVE else values)
    elif peak > 256:
        values *= 255 / 65_535
    return values.clip(0, 255).round().astype(np.uint8)


def of_splats(coefficients: Array) -> Array:
    return as_bytes((0.5 + _FIRST_HARMONIC * np.nan_to_num(coefficients.astype(np.float64))).clip(0, 1))


def unpacked(packed: Array) -> Array:
    """From one number for each point, as PCL and ROS write it: an integer, or a float that has its bits."""
    with np.errstate(invalid="ignore"):
        has_the_bits = packed.dtype == np.float32 and not ((packed >= 0) & (packed % 1 == 0) & (packed < 2**32)).all()
    bits = np.ascontiguousarray(packed).view(np.uint32) if has_the_bits else packed.astype(np.int64)
    return np.stack([(bits >> shift) & 255 for shift in (16, 8, 0)], axis=1).astype(np.uint8)
