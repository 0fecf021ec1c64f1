"""A picture of a scene, described so fully that it can be drawn again, and the colours of its marks.

Stored model replies are found by a hash of these types' names, fields and values, so none of them may change.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from reviewer.core.box import Array, Box, Vector, vector
from reviewer.core.words import counted, listed

# The keys are plain strings, not an enum, since a Tag's role is hashed as a string.
ROLE_COLOURS = {
    "target": "#F0E442",
    "candidate": "#F0E442",
    "rival": "#F07830",
    "pick": "#E592C0",
    "landmark": "#56B4E9",
    "chosen": "#2FC79B",
    "proposed": "#2FC79B",
    "peer": "#D5DAE1",
    "object": "#9AA3AD",
}
# For candidates that share one picture, in turn.
CANDIDATE_COLOURS = ("#F0E442", "#F07830", "#E592C0", "#2FC79B")


ViewKind: TypeAlias = Literal[
    "photo",  # or a part of one
    "render",
    "plan",  # the room from straight above, with every object's id
    "sheet",  # a crop for each tag, side by side; its camera gives only its size
    "top",  # from above with perspective
]

Gaze: TypeAlias = tuple[float, float]  # a viewing direction in the floor plane

VERTICAL = 0.999  # a unit direction with at least this |z| counts as straight up or down
_NEAREST = 0.05  # metres; anything closer to a camera is out of its frame


@dataclass(frozen=True, slots=True)
class Camera:
    """A pinhole camera in the aligned frame. Its own axes are x right, y down, z forward."""

    position: Vector
    forward: Vector
    up: Vector
    focal: tuple[float, float]  # pixels
    principal: tuple[float, float]  # the pixel that lies straight ahead
    width: int
    height: int

    @classmethod
    def looking(cls, position: Array, at: Array, degrees: float = 65, *, width: int = 640, height: int = 480) -> Self:
        """Return a camera at `position` that looks at `at`, with no roll and a horizontal field of `degrees`."""
        forward = (at - position) / max(float(np.linalg.norm(at - position)), 1e-9)
        upwards = (0, 0, 1) if abs(forward[2]) < VERTICAL else (0, 1, 0)
        right = np.cross(forward, upwards)
        up = np.cross(right / np.linalg.norm(right), forward)
        focal = round(float(width / 2 / np.tan(np.radians(degrees) / 2)), 2)
        # Rounded, so that floating-point differences between machines do not change a picture's hash.
        return cls(
            position=vector(position.round(5)),
            forward=vector(forward.round(5)),
            up=vector(up.round(5)),
            focal=(focal, focal),
            principal=(width / 2, height / 2),
            width=width,
            height=height,
        )

    def resized(self, width: int) -> Self:
        scale = width / self.width

        def scaled(pixels: tuple[float, float]) -> tuple[float, float]:
            x, y = pixels
            return round(x * scale, 3), round(y * scale, 3)

        height = round(self.height * scale)
        return replace(self, focal=scaled(self.focal), principal=scaled(self.principal), width=width, height=height)

    @property
    def axes(self) -> Array:
        """The 3x3 matrix whose rows are the camera's right, down and forward directions."""
        fx, fy, fz = self.forward
        ux, uy, uz = self.up
        right = (fy * uz - fz * uy, fz * ux - fx * uz, fx * uy - fy * ux)  # np.cross is slow for one vector
        down = (-ux, -uy, -uz)
        return np.array([right, down, self.forward])

    @property
    def vertical_degrees(self) -> float:
        return float(np.degrees(2 * np.arctan(self.height / 2 / self.focal[1])))

    def project(self, points: Array) -> tuple[Array, Array]:
        """Return the points' pixel positions and their depths, which are negative behind the camera."""
        local = (points - self.position) @ self.axes.T
        depth = local[..., 2]
        on_image_plane = local[..., :2] / np.maximum(depth, 1e-6)[..., None]
        return on_image_plane * self.focal + self.principal, depth

    def rays(self, pixels: Array) -> Array:
        """Return the ray direction through each pixel, scaled to a depth of one."""
        on_image_plane = (pixels - self.principal) / self.focal
        depth = np.ones((*pixels.shape[:-1], 1))
        return np.asarray(np.concatenate([on_image_plane, depth], axis=-1) @ self.axes)

    def frames(self, pixels: Array, depth: Array) -> Array:
        """Return a boolean mask of the projected points that lie inside the picture."""
        inside = ((pixels >= 0) & (pixels < (self.width, self.height))).all(axis=-1)
        return np.asarray(inside & (depth > _NEAREST))


@dataclass(frozen=True, slots=True)
class Tag:
    """An object that is marked in a picture, with its name there."""

    object_id: int
    text: str
    box: Box
    role: str = "candidate"  # a key of ROLE_COLOURS


@dataclass(frozen=True, slots=True)
class View:
    """A picture of a scene, with the objects that are marked in it."""

    kind: ViewKind
    camera: Camera
    frame: int | None = None  # a photo's number
    tags: tuple[Tag, ...] = ()


_KIND_NAMES: dict[ViewKind, str] = {
    "photo": "photo",
    "render": "rendered view",
    "sheet": "contact sheet",
    "plan": "plan",
}


def views_in_words(views: Sequence[View]) -> str:
    """Describe what a model was shown, for a verdict's `evidence`."""
    if not views:
        return "the object table as text, and saw no picture"
    counts = Counter(view.kind for view in views)
    return listed(counted(counts[kind], name) for kind, name in _KIND_NAMES.items() if counts[kind])
