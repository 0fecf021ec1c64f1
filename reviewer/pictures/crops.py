"""Close crops of single objects, and contact sheets of them with each name above its crop."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from reviewer.core.box import EDGES, Box, vector
from reviewer.core.scenes.view import ROLE_COLOURS, Camera, Tag, View
from reviewer.pictures.lettering import font, one_line
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.silhouettes import draw_outline, segments_of, silhouette_of
from reviewer.pictures.view_chooser import ViewChooser

MOST_ON_A_SHEET = 20  # crops
_TWO_EACH = 6  # with up to this many objects, each gets a second crop, from another side

# All in pixels. Providers charge no more for a sheet of this size than for one of 768 by 768.
_SHEET_WIDTH = 1024
_SHEET_HEIGHT = 768
_LARGEST_CELL = 340
_CAPTION = 24
_GUTTER = 3
_FONT_SIZE = 17
_LETTER_WIDTH = 9
_OUTLINE_EVERY = 200  # an outline is a pixel wide for this many of the crop

_SURROUNDINGS = 1.25  # a crop spans this many times its object
_LEAST_SPAN = 0.17  # of the view's width; a closer crop would only enlarge the blur


def _zoomed(camera: Camera, box: Box, width: int, height: int) -> Camera:
    """Return the camera zoomed in on a box, from the same position and within the original frame."""
    size = np.array([camera.width, camera.height])
    segments = segments_of(camera, box.corners, EDGES)
    corners = np.concatenate(segments).clip(0, size) if segments else np.array([(0, 0), size])
    low = corners.min(axis=0)
    high = corners.max(axis=0)
    shape = np.array([width, height])
    wanted = max(float((_SURROUNDINGS * (high - low) / shape).max()), _LEAST_SPAN * camera.width / width)
    scale = min(wanted, float((size / shape).min()))  # pixels of the view for one of the crop
    span = scale * shape
    left, top = ((low + high - span) / 2).clip(0, (size - span).clip(0, None))
    focal_x, focal_y = camera.focal
    centre_x, centre_y = camera.principal
    return replace(
        camera,
        focal=(round(focal_x / scale, 3), round(focal_y / scale, 3)),
        principal=(round(float(centre_x - left) / scale, 3), round(float(centre_y - top) / scale, 3)),
        width=width,
        height=height,
    )


def crop_views(chooser: ViewChooser, tag: Tag, width: int, height: int, *, least_metres: float = 0) -> list[View]:
    """Return crops of one object from varied sides, best first. The list is empty if no view shows it."""
    views = [chosen.view for chosen in chooser.views_of(tag.object_id)]
    framed = Box(tag.box.center, vector(max(side, least_metres) for side in tag.box.size))
    return [replace(view, camera=_zoomed(view.camera, framed, width, height), tags=(tag,)) for view in views]


def draw_crop(pictures: ScenePictures, view: View) -> Image.Image:
    """Draw a crop with a thin outline round the object, and no name."""
    (tag,) = view.tags
    image = pictures.plain(view)
    draw_outline(
        image, silhouette_of(pictures, view, tag), ROLE_COLOURS[tag.role], max(image.width // _OUTLINE_EVERY, 1)
    )
    return image


def _grid(crops: int) -> tuple[int, int, int, int]:
    """Return the columns and rows of a sheet, and the width and height of a cell."""
    columns = min(crops, math.ceil(math.sqrt(crops * 5 / 4)))
    rows = math.ceil(crops / columns)
    return columns, rows, min(_LARGEST_CELL, _SHEET_WIDTH // columns), min(_LARGEST_CELL, _SHEET_HEIGHT // rows)


def sheet_view(tags: Sequence[Tag]) -> View:
    """Describe, without drawing it, a sheet of up to MOST_ON_A_SHEET true objects with as many crops each."""
    crops = [tag for tag in tags for _ in range(2)] if len(tags) <= _TWO_EACH else list(tags)
    columns, rows, width, height = _grid(len(crops))
    nowhere = (0.0, 0.0, 0.0)
    size_only = Camera(
        position=nowhere,
        forward=nowhere,
        up=nowhere,
        focal=(1, 1),
        principal=(0, 0),
        width=columns * width,
        height=rows * height,
    )
    return View("sheet", size_only, tags=tuple(crops))


def sheet_views(tags: Sequence[Tag]) -> list[View]:
    """Split the tags evenly between as few sheets as will hold them."""
    if not tags:
        return []
    each = math.ceil(len(tags) / math.ceil(len(tags) / MOST_ON_A_SHEET))
    return [sheet_view(tags[first : first + each]) for first in range(0, len(tags), each)]


def draw_sheet(pictures: ScenePictures, view: View) -> Image.Image:
    chooser = ViewChooser(pictures)
    columns, _, width, height = _grid(len(view.tags))
    crop_size = (width - 2 * _GUTTER, height - _CAPTION - _GUTTER)
    sheet = Image.new("RGB", (view.camera.width, view.camera.height), "white")
    draw = ImageDraw.Draw(sheet)
    drawn: Counter[Tag] = Counter()
    for index, tag in enumerate(view.tags):
        row, column = divmod(index, columns)
        left = column * width + _GUTTER
        top = row * height
        views = crop_views(chooser, tag, *crop_size)
        caption = one_line(tag.text, width // _LETTER_WIDTH)
        draw.text((left + 2, top + _CAPTION - 3), caption, "black", font(_FONT_SIZE), anchor="ld")
        if drawn[tag] < len(views):
            sheet.paste(draw_crop(pictures, views[drawn[tag]]), (left, top + _CAPTION))
        else:
            remark = "no other view" if drawn[tag] else "no view shows it"
            draw.text((left + 2, top + 2 * _CAPTION), remark, "grey", font(_FONT_SIZE), anchor="ld")
        drawn[tag] += 1
    return sheet
