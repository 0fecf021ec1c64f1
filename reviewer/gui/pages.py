"""Rich text rendered from the Jinja templates in assets/panels, with every value escaped."""

from collections.abc import Iterable, Mapping
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from reviewer.core.choices import REASONS
from reviewer.core.resources import ASSETS
from reviewer.core.scenes.view import ROLE_COLOURS
from reviewer.core.words import counted, numbered, score_in_words, spoken
from reviewer.gui import theme
from reviewer.gui.state.colouring import Words
from reviewer.gui.theme import INK
from reviewer.gui.widgets import column, native_keys


@cache
def _styles(theme_name: str) -> dict[str, str]:
    colours = theme.colours()
    tags = {f"{role} tag": f"color: {INK.name()}; background-color: {fill}" for role, fill in ROLE_COLOURS.items()}
    return tags | {
        "added": f"background-color: {colours['sound_wash']}",
        "removed": f"text-decoration: line-through; background-color: {colours['toxic_wash']}",
        "aside": f"color: {colours['faint']}",
        "caution": f"color: {colours['toxic']}",
    }


def _marked(words: Iterable[Words]) -> Markup:
    """Return words as rich text, with changes washed in colour and tags as links to their objects."""
    styles = _styles(theme.name())
    parts = []
    for part in words:
        text = str(escape(part.text))
        if part.role.endswith(" tag"):
            text = f'<a href="objects:{part.object_ids[0]}" style="{styles[part.role]}">{text}</a>'
        elif part.role in styles:
            text = f'<span style="{styles[part.role]}">{text}</span>'
        parts.append(text)
    return Markup("".join(parts))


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
    templates.globals |= {"marked": _marked}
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
