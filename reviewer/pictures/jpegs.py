"""Renders any view as a JPEG with its marks, and caches it in the project."""

from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from reviewer.core.scenes.view import View, ViewKind
from reviewer.core.words import digest
from reviewer.pictures.crops import draw_crop, draw_sheet
from reviewer.pictures.floor_plan import draw_plan
from reviewer.pictures.marking import draw_marked
from reviewer.pictures.scene_pictures import ScenePictures, encoded, write_to_cache

_EDITION = 2  # raise it when pictures come out differently, to invalidate the cached ones
_QUALITY = 85
_END = b"\xff\xd9"  # a file without it was cut short

_DRAWERS: dict[ViewKind, Callable[[ScenePictures, View], Image.Image]] = {
    "photo": draw_marked,
    "render": draw_marked,
    "top": draw_marked,
    "plan": draw_plan,
    "sheet": draw_sheet,
}


def _file_name(pictures: ScenePictures, view: View) -> str:
    return f"{digest(_EDITION, pictures.scene.objects_fingerprint, view)}.jpg"


def reference_of(pictures: ScenePictures, view: View) -> str:
    """Identify a picture by hashing its inputs, without drawing it. Stored replies are looked up by this."""
    return f"{pictures.name}/{_file_name(pictures, view)}"


def _cached(pictures: ScenePictures, name: str, draw: Callable[[], Image.Image]) -> bytes:
    file = pictures.folder / name
    with suppress(OSError):
        cached = file.read_bytes()
        if cached.endswith(_END):
            return cached
    with pictures.lock:
        image = draw()
    data = encoded(image, "JPEG", quality=_QUALITY)
    write_to_cache(file, data)
    return data


def jpeg_of(pictures: ScenePictures, view: View) -> bytes:
    return _cached(pictures, _file_name(pictures, view), lambda: _DRAWERS[view.kind](pictures, view))


def jpeg_of_crop(pictures: ScenePictures, view: View) -> bytes:
    """Return the JPEG of a view from `crop_views`."""
    return _cached(pictures, f"crop-{_file_name(pictures, view)}", lambda: draw_crop(pictures, view))
