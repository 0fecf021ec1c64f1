"""A hint of the three keys that a newcomer needs. Each goes for good once it has been used."""

from PySide6.QtWidgets import QLabel

from reviewer.gui import theme

_KEYS = {"next": "J  next row", "repair": "R  take the repair", "accept": "A  it is fine"}  # by the action's name


class KeyHint(QLabel):
    """Lists the keys that this user has never pressed."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("hint")
        self._unused = [name for name in _KEYS if not theme.settings().contains(f"used/{name}")]
        self._display()

    def note_used(self, action: str) -> None:
        if action in self._unused:
            self._unused.remove(action)
            theme.settings().setValue(f"used/{action}", 1)
            self._display()

    def _display(self) -> None:
        self.setText("      ".join(_KEYS[name] for name in self._unused))
        if not self._unused:
            self.hide()
