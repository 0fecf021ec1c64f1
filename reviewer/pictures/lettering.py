"""Names as they are written into pictures."""

from functools import cache
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

_PADDING = 3  # pixels around a name
_CORNER_RADIUS = 3


class Rectangle(NamedTuple):
    """A place in a picture, in pixels."""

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
    """Black on a coloured ground."""
    draw.rounded_rectangle(place, _CORNER_RADIUS, fill=colour, outline="black")
    draw.text(place.centre, text, "black", font(size), anchor="mm")


def one_line(text: str, most: int) -> str:
    """A label from a file may be long, or have line breaks. Its end is kept, since that holds the id."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"...{text[3 - most :]}"
