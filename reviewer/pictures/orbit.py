"""A viewpoint that turns about a spot and keeps the floor level."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.box import Array, Vector, vector
from reviewer.core.scenes.view import VERTICAL, Camera

_LEAST_FIRST_DISTANCE = 0.5  # metres
_HEADING_FROM_ABOVE = -90  # degrees, which puts +y at the top of the picture
_DEGREES_PER_PIXEL = 0.35  # of a drag
_PITCH_RANGE = (-30, 90)  # degrees
_ZOOM_STEP = 0.87  # times the distance, for each step of the wheel
_DISTANCE_RANGE = (0.2, 500)  # metres


@dataclass(frozen=True, slots=True)
class Orbit:
    """Where a camera stands, as seen from the spot that it looks at."""

    focus: Vector
    distance: float
    heading: float  # degrees, anticlockwise from +x
    pitch: float  # degrees above the level
    degrees: float = 45  # the field of view, from top to bottom

    @classmethod
    def of(cls, camera: Camera, towards: Vector) -> "Orbit":
        """Return the orbit with this camera's position and direction, about a spot at the depth of `towards`."""
        x, y, z = camera.forward
        depth = float(np.dot(np.subtract(towards, camera.position), camera.forward))
        distance = max(depth, _LEAST_FIRST_DISTANCE)
        return cls(
            focus=vector(camera.position + distance * np.array(camera.forward)),
            distance=distance,
            heading=_HEADING_FROM_ABOVE if abs(z) > VERTICAL else float(np.degrees(np.arctan2(-y, -x))),
            pitch=float(np.degrees(np.arcsin(np.clip(-z, -1, 1)))),
            degrees=camera.vertical_degrees,
        )

    def camera(self, width: int, height: int) -> Camera:
        heading = np.radians(self.heading)
        pitch = np.radians(self.pitch)
        level = np.array([np.cos(heading), np.sin(heading), 0])
        back = level * np.cos(pitch) + (0, 0, np.sin(pitch))
        up = -level * np.sin(pitch) + (0, 0, np.cos(pitch))
        focal = float(height / 2 / np.tan(np.radians(self.degrees) / 2))
        return Camera(
            position=vector(self.focus + self.distance * back),
            forward=vector(-back),
            up=vector(up),
            focal=(focal, focal),
            principal=(width / 2, height / 2),
            width=width,
            height=height,
        )

    def turned(self, dx: float, dy: float) -> "Orbit":
        """Return the orbit rotated by a drag of (dx, dy) pixels."""
        pitch = float(np.clip(self.pitch + _DEGREES_PER_PIXEL * dy, *_PITCH_RANGE))
        return replace(self, heading=self.heading - _DEGREES_PER_PIXEL * dx, pitch=pitch)

    def panned(self, dx: float, dy: float, camera: Camera) -> "Orbit":
        """Return the orbit shifted by a drag of (dx, dy) pixels, so that the focus follows the pointer."""
        shift: Array = np.array([dx, dy, 0]) @ camera.axes * self.distance / camera.focal[0]
        return replace(self, focus=vector(self.focus - shift))

    def zoomed(self, steps: float) -> "Orbit":
        return replace(self, distance=float(np.clip(self.distance * _ZOOM_STEP**steps, *_DISTANCE_RANGE)))
