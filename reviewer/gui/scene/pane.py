"""A pane of the 3D view, which has one, or two while it is split."""

from dataclasses import dataclass, field, replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPolygonF

from reviewer.core.scenes.view import Camera
from reviewer.gui.scene.painting import PlacedLabel
from reviewer.gui.state.highlights import Drawing, Shape
from reviewer.pictures.display import first_box_hit
from reviewer.pictures.orbit import Orbit
from reviewer.pictures.view_chooser import ChosenView


@dataclass(frozen=True)
class Photo:
    """A photo that is shown in place of the scene."""

    chosen: ChosenView
    image: QImage

    def place_in(self, width: int, height: int) -> QRectF:
        """Return the rectangle that fits the whole photo, centred, in a pane of this size."""
        own = self.chosen.view.camera
        scale = min(width / own.width, height / own.height)
        place = QRectF(0, 0, own.width * scale, own.height * scale)
        place.moveCenter(QRectF(0, 0, width, height).center())
        return place

    def camera_in(self, width: int, height: int) -> Camera:
        own = self.chosen.view.camera
        place = self.place_in(width, height)
        scale = place.width() / own.width
        focal_x, focal_y = own.focal
        centre_x, centre_y = own.principal
        return replace(
            own,
            focal=(focal_x * scale, focal_y * scale),
            principal=(place.x() + centre_x * scale, place.y() + centre_y * scale),
            width=width,
            height=height,
        )

    def visible_part(self, drawing: Drawing) -> Drawing:
        """Keep only the shapes whose objects this photo shows, so that no box is drawn through a wall."""
        shapes = [shape for shape in drawing.shapes if shape.object_id is None or self.chosen.share_of(shape.object_id)]
        return replace(drawing, shapes=tuple(shapes), lines=())


@dataclass
class Pane:
    """A camera orbit and the drawing over it. While a photo is shown, the orbit is where the photo was taken."""

    orbit: Orbit
    drawing: Drawing
    photo: Photo | None = None
    outlines: dict[Shape, list[QPolygonF]] = field(default_factory=dict)  # in the picture that was last painted
    is_a_glimpse: bool = False  # whether that picture is about to give way to the whole scan
    labels: list[PlacedLabel] = field(default_factory=list)  # as last painted
    names: dict[int, QRectF] = field(default_factory=dict)  # the places of other objects' names, as last painted

    def object_tagged_at(self, pixel: tuple[float, float]) -> int | None:
        """Return the object whose label or name is at this pixel, whatever lies behind it."""
        tags = [*self.names.items(), *((label.shape.object_id, label.place) for label in self.labels)]
        return next((object_id for object_id, place in tags if place.contains(*pixel)), None)

    def object_marked_at(self, camera: Camera, pixel: tuple[float, float]) -> int | None:
        """Return the object of the drawing whose outline holds a pixel, or else whose box does, if it has none."""
        point = QPointF(*pixel)
        for shape, loops in self.outlines.items():
            if shape.role != "object" and any(loop.containsPoint(point, Qt.FillRule.OddEvenFill) for loop in loops):
                return shape.object_id
        boxed = (shape for shape in self.drawing.shapes if not self.outlines.get(shape))
        return first_box_hit(
            camera, pixel, {shape.object_id: shape.box for shape in boxed if shape.object_id is not None}
        )

    def camera(self, width: int, height: int) -> Camera:
        return self.photo.camera_in(width, height) if self.photo else self.orbit.camera(width, height)

    def picture_in(self, width: int, height: int) -> QRectF:
        return self.photo.place_in(width, height) if self.photo else QRectF(0, 0, width, height)

    def move(self, orbit: Orbit) -> None:
        self.orbit = orbit
        self.photo = None
