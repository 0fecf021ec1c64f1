"""Draws a room's floor plan: an orthographic view from above, with each object's footprint and id, and a compass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from reviewer.core.box import Array, Box
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.core.scenes.view import ROLE_COLOURS, Camera, Tag, View
from reviewer.pictures.blocks import STRAIGHT_WALL
from reviewer.pictures.lettering import Rectangle, draw_label, font, label_size, one_line
from reviewer.pictures.scene_pictures import ScenePictures

# From so high, the top of a wall is drawn less than a millimetre from its foot.
_ALTITUDE = 100_000.0  # metres

# All in pixels.
_LONGER_SIDE = 1024
_SHORTER_SIDE = 768
_LEAST_SIDE = 400
_MARGIN = 44
_MOST_PIXELS_A_METRE = 220
_FONT_SIZE = 14
_MARKED_FONT_SIZE = 16
_COMPASS_FONT_SIZE = 22
_THINNEST = 5  # of a footprint, or a door would be a hairline
_STEPS_AWAY = (3, 14, 28, 46)  # from a footprint, at which a name is tried

_FADING = 0.3  # of the scan towards white, so that lines show on it
_WALL = "#555555"
_FOOTPRINT = "#1A1A1A"
_OPENINGS = {"door": "#2FC79B", "doors": "#2FC79B", "doorframe": "#2FC79B", "window": "#B9A5FF"}  # by a label's end
_LONGEST_NAME = 24  # characters

# Costs are in pixels: a name moves up to this far to avoid paying one.
_COST_OF_HIDING_AN_OBJECT = 200  # for all of it; a part costs its share
_COST_OF_TOUCHING_A_NAME = 1000
_COST_OF_BEING_OUTSIDE = 10
_ROOMY = 4  # times its name's area, from which a footprint may hold the name


def plan_view(scene: Scene, tags: Sequence[Tag] = ()) -> View:
    """Return the view of a floor plan with north (+y) up. Tagged objects are drawn in their roles' colours."""
    east_west, north_south, _ = np.maximum(scene.bounds.size, 1.0)
    is_wide = east_west >= north_south
    most_width, most_height = (_LONGER_SIDE, _SHORTER_SIDE) if is_wide else (_SHORTER_SIDE, _LONGER_SIDE)
    fitting = min((most_width - 2 * _MARGIN) / east_west, (most_height - 2 * _MARGIN) / north_south)
    pixels_a_metre = round(min(float(fitting), _MOST_PIXELS_A_METRE), 1)
    width = max(_LEAST_SIDE, round(east_west * pixels_a_metre) + 2 * _MARGIN)
    height = max(_LEAST_SIDE, round(north_south * pixels_a_metre) + 2 * _MARGIN)
    x, y, _ = scene.bounds.center
    camera = Camera(
        position=(round(x, 3), round(y, 3), _ALTITUDE),
        forward=(0, 0, -1),
        up=(0, 1, 0),
        focal=(pixels_a_metre * _ALTITUDE, pixels_a_metre * _ALTITUDE),
        principal=(width / 2, height / 2),
        width=width,
        height=height,
    )
    return View("plan", camera, tags=tuple(tags))


@dataclass(frozen=True)
class _Footprint:
    """An object on the plan."""

    place: Rectangle
    text: str
    colour: str | None  # for one that is tagged, or is a door or a window

    @property
    def font_size(self) -> int:
        return _MARKED_FONT_SIZE if self.colour else _FONT_SIZE


def _place_of(camera: Camera, box: Box) -> Rectangle:
    pixels, _ = camera.project(np.array([box.low, box.high]))
    width, height = np.maximum(np.ptp(pixels, axis=0), _THINNEST)
    x, y = pixels.mean(axis=0)
    return Rectangle.around(x, y, width, height)


def _footprints(scene: Scene, view: View) -> list[_Footprint]:
    """Return the objects' footprints, largest first, so that what stands on a table is drawn over it."""
    footprints = [
        _Footprint(_place_of(view.camera, tag.box), one_line(tag.text, _LONGEST_NAME), ROLE_COLOURS[tag.role])
        for tag in view.tags
    ]
    tagged = {tag.object_id for tag in view.tags}
    for item in scene.distinct:
        if item.id in tagged or item.label in STRUCTURE:
            continue
        last_word = item.label.rpartition(" ")[2]
        text = f"{last_word} {item.id}" if last_word in _OPENINGS else str(item.id)
        footprints.append(_Footprint(_place_of(view.camera, item.box), text, _OPENINGS.get(last_word)))
    return sorted(footprints, key=lambda footprint: -footprint.place.area)


def _places_for_name(footprint: _Footprint) -> Iterator[tuple[float, Rectangle]]:
    """Yield (cost, rectangle) for each candidate position of a name. The footprint's centre costs least."""
    width, height = label_size(footprint.text, footprint.font_size)
    own = footprint.place
    x, y = own.centre
    directions = list(product((0, -1, 1), repeat=2))
    if own.area > _ROOMY * width * height and own.width > width and own.height > height:
        for right, down in directions:
            inside_x = x + right * (own.width - width - 4) / 2
            inside_y = y + down * (own.height - height - 4) / 2
            yield abs(right) + abs(down), Rectangle.around(inside_x, inside_y, width, height)
    for away, (right, down) in product(_STEPS_AWAY, directions[1:]):
        outside_x = x + right * ((own.width + width) / 2 + away)
        outside_y = y + down * ((own.height + height) / 2 + away)
        corner = 6 if right and down else 0
        yield _COST_OF_BEING_OUTSIDE + away + corner, Rectangle.around(outside_x, outside_y, width, height)


def _shared_areas(places: Sequence[Rectangle], others: Sequence[Rectangle]) -> Array:
    """Return the areas of overlap, with a row for each of `places` and a column for each of `others`."""
    own = np.reshape(places, (-1, 1, 4))
    theirs = np.reshape(others, (1, -1, 4))
    sides = np.minimum(own[..., 2:], theirs[..., 2:]) - np.maximum(own[..., :2], theirs[..., :2])
    return np.asarray(sides.clip(0).prod(axis=-1))


def _best_place(
    footprint: _Footprint, others: Sequence[Rectangle], taken: Sequence[Rectangle], page: Rectangle
) -> Rectangle:
    detours, places = zip(*_places_for_name(footprint), strict=True)
    hidden = (_shared_areas(places, others) / [other.area for other in others]).sum(axis=1)
    is_off_the_page = _shared_areas(places, [page])[:, 0] < places[0].area - 1
    is_in_the_way = _shared_areas(places, taken).any(axis=1) | is_off_the_page
    costs = np.array(detours) + _COST_OF_HIDING_AN_OBJECT * hidden + _COST_OF_TOUCHING_A_NAME * is_in_the_way
    best: Rectangle = places[costs.argmin()]
    return best


def _draw_names(
    draw: ImageDraw.ImageDraw, footprints: Sequence[_Footprint], page: Rectangle, taken: list[Rectangle]
) -> None:
    """Place and draw the names, smallest object first. A name outside its footprint gets a line to it."""
    placed = []
    for footprint in reversed(footprints):
        others = [other.place for other in footprints if other is not footprint]
        place = _best_place(footprint, others, taken, page)
        taken.append(place)
        placed.append((footprint, place))
    for footprint, place in placed:
        own = footprint.place
        if not place.shared_area(own):
            x, y = place.centre
            inset_x = min(own.width / 2, 8)
            inset_y = min(own.height / 2, 8)
            spot = (
                min(max(x, own.left + inset_x), own.right - inset_x),
                min(max(y, own.top + inset_y), own.bottom - inset_y),
            )
            draw.line([place.centre, spot], "black", 2)
            draw.circle(spot, 3, fill="white", outline="black")
    for footprint, place in placed:
        draw_label(draw, place, footprint.text, footprint.font_size, colour=footprint.colour or "white")


def _draw_compass_and_scale(draw: ImageDraw.ImageDraw, camera: Camera) -> list[Rectangle]:
    """Draw the compass points and a scale bar in the margins, and return their rectangles."""
    edge = _COMPASS_FONT_SIZE * 0.6
    points = {
        "N": (camera.width / 2, edge),
        "S": (camera.width / 2, camera.height - edge),
        "W": (edge, camera.height / 2),
        "E": (camera.width - edge, camera.height / 2),
    }
    for letter, spot in points.items():
        draw.text(spot, letter, "#C02020", font(_COMPASS_FONT_SIZE), anchor="mm", stroke_width=1)
    metre = camera.focal[0] / _ALTITUDE
    y = camera.height - edge
    draw.line([(8, y - 5), (8, y), (8 + metre, y), (8 + metre, y - 5)], "black", 2)
    draw.text((14 + metre, y), "1 m", "black", font(_FONT_SIZE), anchor="lm")
    scale = Rectangle(0, y - edge, metre + 44, camera.height)
    return [scale, *(Rectangle.around(*spot, 2 * edge, 2 * edge) for spot in points.values())]


def draw_plan(pictures: ScenePictures, view: View) -> Image.Image:
    scene = pictures.scene
    ground = pictures.plain(view)
    image = Image.blend(ground, Image.new("RGB", ground.size, "white"), _FADING)
    draw = ImageDraw.Draw(image)
    if pictures.geometry is None:  # a scan shows its own walls
        for item in scene.distinct:
            if item.label == "wall" and min(item.box.size[:2]) < STRAIGHT_WALL:
                draw.rectangle(_place_of(view.camera, item.box), fill=_WALL)
    footprints = _footprints(scene, view)
    for footprint in footprints:
        if footprint.colour:
            draw.rectangle(footprint.place, outline="black", width=4)
            draw.rectangle(footprint.place, outline=footprint.colour, width=3)
        else:
            draw.rectangle(footprint.place, outline=_FOOTPRINT, width=1)
    taken = _draw_compass_and_scale(draw, view.camera)
    _draw_names(draw, footprints, Rectangle(0, 0, *image.size), taken)
    return image
