"""Marking objects in a photo or a rendering: an outline round each, and its name in the margin."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw

from reviewer.core.box import Array
from reviewer.core.scenes.view import CANDIDATE_COLOURS, ROLE_COLOURS, Tag, View
from reviewer.pictures.lettering import Rectangle, draw_label, label_size, one_line
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.silhouettes import draw_outline, silhouette_of

# All in pixels.
_FONT_SIZE = 16
_ROW = 24  # the height of a row of names in the margin
_GAP = 4  # between two names
_OUTLINE = 3
_LANDMARK_OUTLINE = 2
_DOT = 3
_LONGEST_NAME = 28  # characters


@dataclass(frozen=True)
class _Name:
    """A name that is to go in the margin, and the spot of its outline that a line leads to."""

    text: str
    colour: str
    x: float
    y: float

    @property
    def width(self) -> float:
        return label_size(self.text, _FONT_SIZE)[0]


def colours_of(tags: tuple[Tag, ...]) -> dict[Tag, str]:
    """Return each tag's colour. Candidates get different colours, so that neighbours can be told apart."""
    for_candidates = cycle(CANDIDATE_COLOURS)
    return {tag: next(for_candidates) if tag.role == "candidate" else ROLE_COLOURS[tag.role] for tag in tags}


def _spot_nearest_a_margin(mask: Array) -> tuple[float, float, bool]:
    """Return the middle of the silhouette's row that is nearest a margin, and whether that is the top."""
    rows = np.flatnonzero(mask.any(axis=1))
    is_top = rows[0] < len(mask) - 1 - rows[-1]
    y = rows[0] if is_top else rows[-1]
    columns = np.flatnonzero(mask[y])
    return float(columns[len(columns) // 2]), float(y), bool(is_top)


def _in_rows(names: list[_Name], width: int) -> list[list[_Name]]:
    """Spread the names, from left to right, over as few rows as will hold them."""
    ordered = sorted(names, key=lambda name: name.x)
    for count in range(1, len(ordered) + 1):
        rows = [ordered[first::count] for first in range(count)]
        if all(sum(name.width + _GAP for name in row) <= width for row in rows):
            return rows
    return [[name] for name in ordered]


def _lefts(row: list[_Name], width: int) -> list[float]:
    """Return each name's left edge, placing it as close to its spot as its neighbours allow."""
    lefts = []
    free_from = 0.0
    for name in row:
        lefts.append(max(name.x - name.width / 2, free_from))
        free_from = lefts[-1] + name.width + _GAP
    free_until = float(width)
    for index in reversed(range(len(row))):
        lefts[index] = min(lefts[index], free_until - row[index].width)
        free_until = lefts[index] - _GAP
    return lefts


def _with_margins(picture: Image.Image, above: list[_Name], below: list[_Name]) -> Image.Image:
    top_rows = _in_rows(above, picture.width)
    bottom_rows = _in_rows(below, picture.width)
    top = _ROW * len(top_rows)
    image = Image.new("RGB", (picture.width, picture.height + top + _ROW * len(bottom_rows)), "white")
    image.paste(picture, (0, top))
    placed = []
    for first_y, rows in ((0, top_rows), (top + picture.height, bottom_rows)):
        for number, row in enumerate(rows):
            y = first_y + _ROW * number
            for name, left in zip(row, _lefts(row, picture.width), strict=True):
                placed.append((name, Rectangle(left, y + 2, left + name.width, y + _ROW - 2)))
    draw = ImageDraw.Draw(image)
    for name, place in placed:
        spot = (name.x, name.y + top)
        draw.line([place.centre, spot], name.colour, 2)
        draw.circle(spot, _DOT, fill=name.colour, outline="black")
    for name, place in placed:
        draw_label(draw, place, name.text, _FONT_SIZE, colour=name.colour)
    return image


def draw_marked(pictures: ScenePictures, view: View) -> Image.Image:
    """Draw a view with its tagged objects outlined and named. The margins make it taller than the view."""
    picture = pictures.plain(view)
    colours = colours_of(view.tags)
    above: list[_Name] = []
    below: list[_Name] = []
    landmarks_first = sorted(view.tags, key=lambda tag: tag.role != "landmark")  # and so under the others
    for tag in landmarks_first:
        mask = silhouette_of(pictures, view, tag)
        if not mask.any():
            continue
        draw_outline(picture, mask, colours[tag], _LANDMARK_OUTLINE if tag.role == "landmark" else _OUTLINE)
        x, y, is_top = _spot_nearest_a_margin(mask)
        margin = above if is_top else below
        margin.append(_Name(one_line(tag.text, _LONGEST_NAME), colours[tag], x, y))
    return _with_margins(picture, above, below)
