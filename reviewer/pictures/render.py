"""Renders geometry on the CPU: a mesh by ray casting, and points as small discs."""

import logging
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import Geometry
from reviewer.core.scenes.view import Camera
from reviewer.pictures.colouring import own_colours

BACKGROUND = 236  # a grey, of 255
NOTHING = -1  # in place of a point's index

_AMBIENT_LIGHT = 0.8
_HEAD_LIGHT = 0.3  # more, on a surface that faces the camera
_MESH_TOLERANCE = 0.06  # metres in front of a point, in which a surface does not hide it

_MAX_DRAWN = 600_000  # points
_NEAREST = 0.25  # metres; closer points are not drawn
_DISC_RADIUS = 1.5  # times the spacing of the points, so that the discs close up
_MAX_DISC_RADIUS = 9  # pixels
# Without a mesh, what is hidden is read from a small, rough picture.
_ROUGH_WIDTH = 120  # pixels
_ROUGH_POINTS = 30_000
_ROUGH_TOLERANCE = 0.25  # metres

_SPACING_SAMPLES = 2000  # points
_USUAL_SPACING = 0.02  # metres, where there are too few points to measure it
_LEAST_SPACING = 0.001

_log = logging.getLogger(__name__)


class Renderer:
    """Draws one scan, and tells what a camera can see of it."""

    def __init__(self, geometry: Geometry, background: int = BACKGROUND) -> None:
        self._background = background
        self._geometry = geometry
        self._colours = own_colours(geometry)

    @cached_property
    def _caster(self) -> Any:
        """open3d's scene for casting rays. None where the scan has to be drawn as points."""
        faces = self._geometry.faces
        if faces is None or not len(faces):
            return None
        try:
            import open3d
        except (ImportError, OSError) as error:  # it links against libGL, which a bare server may lack
            _log.warning("open3d did not load (%s), so meshes are drawn as points.", error)
            return None
        caster = open3d.t.geometry.RaycastingScene()
        caster.add_triangles(np.ascontiguousarray(self._geometry.points, np.float32), faces.astype(np.uint32))
        return caster

    @cached_property
    def _spacing(self) -> float:
        return point_spacing(self._geometry.points)

    def unhidden(self, camera: Camera, points: Array) -> Array:
        """Return a mask of the points that nothing occludes."""
        if self._caster is not None:
            to_points = points - camera.position
            distances = np.linalg.norm(to_points, axis=1)
            hits = self._cast(np.array(camera.position), to_points / distances[:, None])
            return np.asarray(hits["t_hit"] > distances - _MESH_TOLERANCE)
        rough = camera.resized(_ROUGH_WIDTH)
        _, depth_image = self._nearest_discs(rough, np.inf, _ROUGH_POINTS)
        pixels, depth = rough.project(points)
        x, y = pixels.astype(int).clip(0, (rough.width - 1, rough.height - 1)).T
        return np.asarray(depth_image[y, x] > depth - _ROUGH_TOLERANCE)

    def picture(self, camera: Camera, ceiling: float = np.inf) -> Array:
        """Render rows of RGB pixels, cutting away everything above `ceiling`."""
        if self._caster is not None:
            return self._draw_mesh(camera, ceiling)
        indices = self.nearest_points(camera, ceiling)
        image: Array = self._colours[indices]
        image[indices == NOTHING] = self._background
        return image

    def nearest_points(self, camera: Camera, ceiling: float = np.inf) -> Array:
        """Return, for each pixel, the index of a point of the surface that shows there, or NOTHING."""
        if self._caster is None:
            return self._nearest_discs(camera, ceiling, _MAX_DRAWN)[0]
        assert self._geometry.faces is not None
        _, hits = self._cast_through_pixels(camera, ceiling)
        is_hit = np.isfinite(hits["t_hit"])
        indices = np.full(is_hit.shape, NOTHING)
        indices[is_hit] = self._geometry.faces[hits["primitive_ids"][is_hit], 0]
        return indices

    def _cast(self, origins: Array, directions: Array) -> dict[str, Array]:
        rays = np.concatenate([np.broadcast_to(origins, directions.shape), directions], axis=-1)
        return {name: hits.numpy() for name, hits in self._caster.cast_rays(rays.astype(np.float32)).items()}

    def _cast_through_pixels(self, camera: Camera, ceiling: float) -> tuple[Array, dict[str, Array]]:
        """Cast a ray through each pixel, and return the rays and their hits."""
        pixel_centres = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), axis=-1) + 0.5
        rays = camera.rays(pixel_centres)
        origins = np.array(camera.position)
        if origins[2] > ceiling:  # each ray starts where it passes the ceiling
            descents = np.minimum(rays[..., 2:], -1e-6)
            origins = origins + rays * ((ceiling - origins[2]) / descents)
        return rays, self._cast(origins, rays)

    def _draw_mesh(self, camera: Camera, ceiling: float) -> Array:
        assert self._geometry.faces is not None
        rays, hits = self._cast_through_pixels(camera, ceiling)
        is_hit = np.isfinite(hits["t_hit"])

        triangles = self._geometry.faces[hits["primitive_ids"][is_hit]]
        u, v = hits["primitive_uvs"][is_hit].T
        corner_weights = np.stack([1 - u - v, u, v], axis=1)
        colours = np.einsum("nc,nck->nk", corner_weights, self._colours[triangles].astype(np.float32))

        hit_rays = rays[is_hit]
        facing = np.abs((hits["primitive_normals"][is_hit] * hit_rays).sum(axis=1)) / np.linalg.norm(hit_rays, axis=1)
        light = _AMBIENT_LIGHT + _HEAD_LIGHT * facing
        image = np.full((camera.height, camera.width, 3), self._background, np.uint8)
        image[is_hit] = (colours * light[:, None]).clip(0, 255)
        return image

    def _nearest_discs(self, camera: Camera, ceiling: float, most: int) -> tuple[Array, Array]:
        """Draw about `most` points as discs, and return the index and depth of the point seen at each pixel."""
        step = max(1, len(self._geometry.points) // most)
        points = self._geometry.points[::step]
        pixels, depth = camera.project(points)
        shown = np.flatnonzero(camera.frames(pixels, depth) & (points[:, 2] < ceiling) & (depth > _NEAREST))
        shown = shown[np.argsort(depth[shown])]  # nearest first
        radius_in_metres = _DISC_RADIUS * self._spacing * step**0.5
        radii = np.minimum(radius_in_metres * camera.focal[0] / depth[shown], _MAX_DISC_RADIUS) + 0.5
        discs = _first_disc_at_each_pixel(camera, pixels[shown], radii)
        # One more entry each, for the pixels that no disc covers.
        indices = np.append(shown * step, NOTHING)
        depths = np.append(depth[shown], np.inf)
        return indices[discs], depths[discs]


def _first_disc_at_each_pixel(camera: Camera, centres: Array, radii: Array) -> Array:
    """Return, for each pixel, the lowest index of a disc that covers it, or the disc count if none does."""
    x, y = centres.astype(int).T
    first = np.full(camera.height * camera.width, len(radii))
    largest = int(radii.max(initial=0))
    for dx, dy in product(range(-largest, largest + 1), repeat=2):
        reaching = np.flatnonzero(radii >= np.hypot(dx, dy))
        rows = (y[reaching] + dy).clip(0, camera.height - 1)
        columns = (x[reaching] + dx).clip(0, camera.width - 1)
        np.minimum.at(first, rows * camera.width + columns, reaching)
    return first.reshape(camera.height, camera.width)


def point_spacing(points: Array, neighbour: int = 2) -> float:
    """Return the median distance from a point to its n-th nearest neighbour."""
    from scipy.spatial import KDTree

    if len(points) <= neighbour:
        return _USUAL_SPACING
    step = max(1, len(points) // _SPACING_SAMPLES)
    distances, _ = KDTree(points).query(points[::step], k=neighbour + 1)  # the nearest is the point itself
    return max(float(np.median(np.asarray(distances)[:, -1])), _LEAST_SPACING)
