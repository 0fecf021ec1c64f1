"""One scene made ready for pictures: its geometry and photos, loaded when they are first needed."""

import io
import logging
import math
import threading
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from reviewer.core.box import Array, Box, vector
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Geometry, Scene, SceneFiles
from reviewer.core.scenes.view import Camera, View
from reviewer.core.system.files import write_file
from reviewer.core.words import digest
from reviewer.formats.scenes.photos import Photos, fitted, photos_checksum, usable_photos
from reviewer.formats.scenes.reading import load_geometry
from reviewer.pictures.framing import ceiling_height
from reviewer.pictures.membership import points_of
from reviewer.pictures.render import Renderer

WIDTH = 640  # pixels
MAX_PHOTOS = 600  # considered for one scene; a .sens file has thousands that are nearly alike
_NAMING = 1  # part of a scene's name, under which features are cached too
_FROM_ABOVE = ("plan", "top")
_DEPTH_IMAGES_CACHED = 128
_RECENT_VIEWS = 32
_RECENT_OBJECTS = 32

# A photo's depth hides a point only where it is nearer than this share of the point's depth, less the margin.
_DEPTH_SHARE = 0.96
_DEPTH_MARGIN = 0.08  # metres
_MUCH_UNMEASURED = 0.2  # the share of points without a depth, above which the scan decides for them

_log = logging.getLogger(__name__)


def encoded(image: Image.Image, file_format: str, **options: int) -> bytes:
    data = io.BytesIO()
    image.save(data, file_format, **options)
    return data.getvalue()


def write_to_cache(file: Path, data: bytes) -> None:
    with suppress(ReviewerError):  # a cache that cannot be written only costs time
        write_file(file, data, durable=False)


class ScenePictures:
    """Draws the unmarked views of one scene, and finds which points they show."""

    def __init__(self, scene: Scene, cache: Path) -> None:
        self.scene = scene
        self.lock = threading.RLock()  # held while drawing or choosing views, since a run's threads share this
        self.cache = cache
        self._depth_image = lru_cache(_DEPTH_IMAGES_CACHED)(self._read_depth_image)
        self._unmarked = lru_cache(_RECENT_VIEWS)(self._read_or_draw)
        self.shown_points = lru_cache(_RECENT_VIEWS)(self._find_shown_points)
        self.points_of = lru_cache(_RECENT_OBJECTS)(self._find_points_of)
        self.silhouettes: dict[Hashable, Array] = {}  # a bit for each pixel
        self._is_readable: dict[int, bool] = {}  # by frame, of the photos that have been tried

    @cached_property
    def _files(self) -> SceneFiles:
        """The scene's files, with the checksum of the photos as they are on disk now."""
        return self.scene.files.with_photos_checksum(photos_checksum(self.scene.files.photos))

    @cached_property
    def name(self) -> str:
        """A hash of everything that the scene's pictures are drawn from. Stored replies are looked up by it."""
        files = self._files
        return digest(_NAMING, self.scene.id, files.checksum, files.placement, files.photos_edition)

    @cached_property
    def folder(self) -> Path:
        """The folder in which the scene's pictures are cached."""
        checksum = self._files.photos_checksum
        return self.cache / "views" / (f"{self.name}-{checksum}" if checksum else self.name)

    @property
    def has_pictures(self) -> bool:
        return bool(self.scene.files.geometry or self.scene.files.photos)

    @cached_property
    def geometry(self) -> Geometry | None:
        return load_geometry(self.scene)

    @cached_property
    def renderer(self) -> Renderer | None:
        return Renderer(self.geometry) if self.geometry else None

    @cached_property
    def photos(self) -> Photos | None:
        return usable_photos(Path(self.scene.files.photos)) if self.scene.files.photos else None

    @cached_property
    def photo_cameras(self) -> dict[int, Camera]:
        """The photos' cameras by frame number, in the aligned scene's coordinates."""
        photos = self.photos
        if photos is None:
            return {}
        (fx, _, cx), (_, fy, cy) = photos.intrinsic[:2].tolist()
        width, height = photos.size
        step = math.ceil(len(photos.poses) / MAX_PHOTOS)
        cameras = {}
        for frame in list(photos.poses)[::step]:
            pose = self.scene.files.to_aligned @ photos.poses[frame]
            pose[:3, :3] /= self.scene.files.frame.scale  # directions keep their length
            _, down, forward, position = pose[:3].T.round(5)
            camera = Camera(
                position=vector(position),
                forward=vector(forward),
                up=vector(-down),
                focal=(fx, fy),
                principal=(cx, cy),
                width=width,
                height=height,
            )
            cameras[frame] = camera.resized(WIDTH)
        return cameras

    def photo_views(self) -> list[View]:
        """Return a view for each photo, except those that have turned out to be damaged."""
        cameras = self.photo_cameras.items()
        return [View("photo", camera, frame) for frame, camera in cameras if self._is_readable.get(frame, True)]

    def can_show(self, view: View) -> bool:
        """Return whether a view's photo is readable. This reads the photo, so ask only about views to be used."""
        if view.frame is None or self.photos is None:
            return True
        if view.frame not in self._is_readable:
            try:
                self.photos.colour(view.frame)
                self._is_readable[view.frame] = True
            except ReviewerError as error:
                _log.warning("A photo is left out. %s", error)
                self._is_readable[view.frame] = False
        return self._is_readable[view.frame]

    def _read_depth_image(self, frame: int) -> Array | None:
        try:
            depth = self.photos.depth(frame) if self.photos else None
        except ReviewerError as error:
            _log.warning("The scan stands in for a depth image. %s", error)
            return None
        return None if depth is None else depth.astype(np.float32)

    def _measured_depths(self, view: View, pixels: Array) -> Array | None:
        """Return the values of a photo's depth image at these pixels, with 0 where nothing was measured."""
        if view.frame is None or self.photos is None:
            return None
        image = self._depth_image(view.frame)
        if image is None:
            return None
        height, width = image.shape
        intrinsic = fitted(self.photos.depth_intrinsic, (width, height))
        on_image_plane = (pixels - view.camera.principal) / view.camera.focal
        depth_pixels = on_image_plane * intrinsic.diagonal()[:2] + intrinsic[:2, 2]
        x, y = depth_pixels.astype(int).clip(0, (width - 1, height - 1)).T
        return np.asarray(image[y, x])

    def _unhidden(self, view: View, points: Array, pixels: Array, depth: Array) -> Array:
        """Return a mask of the unoccluded points, by the photo's depth image if it has one, or else by the scan."""
        measured = self._measured_depths(view, pixels)
        if measured is None:
            return self.renderer.unhidden(view.camera, points) if self.renderer else np.ones(len(points), bool)
        unmeasured = measured == 0
        unhidden: Array = unmeasured | (measured > depth * _DEPTH_SHARE - _DEPTH_MARGIN)
        # Dark and shiny things return no depth. Where that is much of it, the scan decides.
        if self.renderer and unmeasured.mean() > _MUCH_UNMEASURED:
            unhidden[unmeasured] = self.renderer.unhidden(view.camera, points[unmeasured])
        return unhidden

    def sees(self, view: View, points: Array) -> Array:
        """Return a mask of the points that show in a view: inside its frame, and not occluded."""
        pixels, depth = view.camera.project(points)
        seen = view.camera.frames(pixels, depth)
        if view.kind not in _FROM_ABOVE and seen.any():
            seen[seen] = self._unhidden(view, points[seen], pixels[seen], depth[seen])
        return seen

    def ceiling_in(self, view: View) -> float:
        """Return the height above which the scan is cut away in a view."""
        return ceiling_height(self.scene) if view.kind in _FROM_ABOVE else math.inf

    def _find_shown_points(self, camera: Camera, ceiling: float) -> Array:
        """Return, for each pixel, the index of the scan's point that shows there."""
        assert self.renderer is not None
        return self.renderer.nearest_points(camera, ceiling).astype(np.int32)

    def _find_points_of(self, object_id: int, box: Box) -> Array:
        assert self.geometry is not None
        return points_of(self.scene, self.geometry, object_id, box)

    def _render(self, view: View) -> Image.Image:
        camera = view.camera
        if self.renderer is None:
            return Image.new("RGB", (camera.width, camera.height), "white")
        return Image.fromarray(self.renderer.picture(camera, self.ceiling_in(view)))

    def _part_of_photo(self, frame: int, camera: Camera) -> Image.Image:
        """Crop and resize a photo to what `camera`, which is at the photo's own position, sees of it."""
        if self.photos is None or frame not in self.photos.poses:
            raise ReviewerError(f"{self.scene.id}: photo {frame} is gone. See `reviewer relocate`.")
        photo = self.photos.colour(frame)
        intrinsic = fitted(self.photos.intrinsic, photo.size)
        corners = np.array([(0, 0), (camera.width, camera.height)])
        on_image_plane = (corners - camera.principal) / camera.focal
        in_the_photo = on_image_plane * intrinsic.diagonal()[:2] + intrinsic[:2, 2]
        (left, top), (right, bottom) = in_the_photo.clip(0, photo.size)
        return photo.resize((camera.width, camera.height), Image.Resampling.LANCZOS, box=(left, top, right, bottom))

    def plain(self, view: View) -> Image.Image:
        """Return a view's photo, rendering or floor-plan background, without its tags."""
        return self._unmarked(replace(view, tags=())).copy()

    def _read_or_draw(self, view: View) -> Image.Image:
        camera = view.camera
        if view.frame is not None:
            return self._part_of_photo(view.frame, camera)
        file = self.folder / f"{digest(view.kind, camera)}.png"
        with suppress(OSError), Image.open(file) as cached:
            return cached.convert("RGB")
        image = self._render(view)
        write_to_cache(file, encoded(image, "PNG", compress_level=1))
        return image
