"""Rich text rendered from the Jinja templates in assets/panels, with every value escaped."""

from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from reviewer.core.choices import REASONS
from reviewer.core.resources import ASSETS
from reviewer.core.words import counted, numbered, score_in_words, spoken
from reviewer.gui import theme
from reviewer.gui.widgets import column, native_keys


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(ASSETS / "panels"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "keys": native_keys,
        "spoken": spoken,
        "counted": counted,
        "numbered": numbered,
        "score": score_in_words,
        "score_colour": theme.score_colour,
        "reason": lambda code: str(REASONS.get(code, code)).lower(),
    }
    return templates


def compile_templates(*names: str) -> None:
    for name in names:
        _templates().get_template(f"{name}.html")


class Page(QTextBrowser):
    """Shows rich text from a template. Links are never opened: they are split at their colons and emitted."""

    pressed = Signal(list)
    hovered = Signal(list)

    def __init__(self, margin: int = 10) -> None:
        super().__init__(openLinks=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(margin)
        self.document().setDefaultStyleSheet(
            "a { text-decoration: none } p { margin: 0 0 4px 0 } th { font-weight: normal }"
        )
        self.anchorClicked.connect(lambda url: self.pressed.emit(url.toString().split(":")))
        self.highlighted.connect(lambda url: self.hovered.emit(url.toString().split(":")))
        self._shown = ""
        self._pictures: Mapping[str, QImage] = {}

    def fill(
        self,
        template: str,
        *,
        keep_place: bool = False,
        pictures: Mapping[str, QImage] | None = None,
        **values: object,
    ) -> None:
        html = _templates().get_template(f"{template}.html").render(c=theme.colours(), **values)
        if html == self._shown and not pictures:
            return
        place = self.verticalScrollBar().value() if keep_place else 0
        self._shown = html
        self._pictures = pictures or {}
        self.document().setLayoutEnabled(False)  # or it is laid out again as the scroll bar goes and comes back
        self.setHtml(html)
        self.document().setLayoutEnabled(True)
        self.verticalScrollBar().setValue(place)

    def loadResource(self, type: int, name: QUrl | str) -> QImage | str:
        """Return a picture that was passed to `fill`. Files are never loaded."""
        if type != QTextDocument.ResourceType.ImageResource.value:
            return ""
        return self._pictures.get(name if isinstance(name, str) else name.toString(), QImage())


class Sheet(QDialog):
    """A page of rich text in a window of its own."""

    def __init__(self, parent: QWidget, title: str, *, width: int = 760) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, 640)
        self.page = Page(margin=18)
        self.page.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(self.page))
