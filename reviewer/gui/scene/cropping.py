"""Crops and photos of a loaded scene. Every function is slow the first time, so call it off the GUI thread."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from PySide6.QtGui import QImage

from reviewer.core.scenes.view import Tag, View
from reviewer.gui.scene.loaded import CropName, LoadedScene
from reviewer.gui.scene.pane import Photo
from reviewer.pictures.crops import crop_views
from reviewer.pictures.jpegs import jpeg_of, jpeg_of_crop
from reviewer.pictures.rebuilding import is_cloud
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ChosenView

PHOTOS_OF_THE_ROOM = 6
_CROP = 400  # pixels each way
_LEAST_OF_A_CLOUD = 0.8  # metres across a crop; closer, a thing is a few blobs
_PHOTO_WIDTH = 1280


def views_of(loaded: LoadedScene, object_id: int | None) -> list[ChosenView]:
    """Return an object's views, best first. For None, return photos spread over the room, favouring no object."""
    if object_id is not None:
        return loaded.chooser.views_of(loaded.scene.original(object_id))
    pictures = loaded.chooser.scene_pictures
    photos = pictures.photo_views()
    step = max(1, math.ceil(len(photos) / PHOTOS_OF_THE_ROOM))
    return [loaded.chooser.with_shares(view) for view in photos[::step] if pictures.can_show(view)]


def crop_named(loaded: LoadedScene, name: CropName) -> QImage | None:
    pictures = loaded.chooser.scene_pictures
    views = views_of(loaded, name.object_id)
    if name.rank >= len(views):
        return None
    if name.object_id is None:
        return QImage.fromData(jpeg_of(pictures, views[name.rank].view))
    item = loaded.scene.by_id[loaded.scene.original(name.object_id)]
    is_coarse = is_cloud(loaded.display.full) and views[name.rank].view.frame is None
    tag = Tag(item.id, "", item.box, "peer")
    crops = crop_views(loaded.chooser, tag, _CROP, _CROP, least_metres=_LEAST_OF_A_CLOUD if is_coarse else 0)
    return QImage.fromData(jpeg_of_crop(pictures, crops[name.rank]))


def photo_of(loaded: LoadedScene, chosen: ChosenView) -> Photo:
    view = replace(chosen.view, camera=chosen.view.camera.resized(_PHOTO_WIDTH))
    return Photo(chosen, QImage.fromData(jpeg_of(loaded.chooser.scene_pictures, view)))


class Picture(NamedTuple):
    """A view and its rendered image."""

    view: View
    image: QImage


Pictures: TypeAlias = Sequence[Picture]


def pictures_of(scene_pictures: ScenePictures, views: Sequence[View]) -> Pictures:
    """Render the views. This is slow the first time, so call it off the GUI thread."""
    return [Picture(view, QImage.fromData(jpeg_of(scene_pictures, view))) for view in views]
