"""Text labels for pictures: their font, size and drawing."""

from functools import cache
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

_PADDING = 3  # pixels around a name
_CORNER_RADIUS = 3


class Rectangle(NamedTuple):
    """A rectangle in a picture, in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(x: float, y: float, width: float, height: float) -> "Rectangle":
        return Rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def shared_area(self, other: "Rectangle") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def label_size(text: str, size: int) -> tuple[float, float]:
    return font(size).getlength(text) + 2 * _PADDING, size + _PADDING


def draw_label(draw: ImageDraw.ImageDraw, place: Rectangle, text: str, size: int, *, colour: str) -> None:
    """Draw black text on a rounded rectangle of the given colour."""
    draw.rounded_rectangle(place, _CORNER_RADIUS, fill=colour, outline="black")
    draw.text(place.centre, text, "black", font(size), anchor="mm")


def one_line(text: str, most: int) -> str:
    """Collapse whitespace, and shorten text to `most` characters. The end is kept, since it holds the id."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"...{text[3 - most :]}"
