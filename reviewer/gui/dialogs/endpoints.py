"""The dialog that edits and tests named endpoints. An API key is stored only in the system keyring."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialogButtonBox, QDoubleSpinBox, QLineEdit, QWidget

from reviewer.core.errors import ReviewerError
from reviewer.gui.forms import Form
from reviewer.gui.widgets import button, label, number, row
from reviewer.llm.client import check_connection
from reviewer.llm.endpoint import OPENAI_URL, Endpoint, checked_endpoint, named_endpoints, save_endpoints

_EXPLANATION = "Any OpenAI-compatible server: OpenAI, Azure, vLLM, Ollama or llama.cpp. Type a new name to add one."
_NO_PRICE = -0.01  # the field's minimum, which means "not set", since 0 is a valid price


def _price_field() -> QDoubleSpinBox:
    return number(_NO_PRICE, low=_NO_PRICE, high=10_000, step=0.5, decimals=3, unset="not set")


def _show_price(field: QDoubleSpinBox, price: float | None) -> None:
    field.setValue(_NO_PRICE if price is None else price)


def _price_in(field: QDoubleSpinBox) -> float | None:
    return None if field.value() < 0 else field.value()


class EndpointsDialog(Form):
    """Edits one named endpoint at a time."""

    def __init__(self, parent: QWidget) -> None:
        known = named_endpoints()
        super().__init__(parent, "Endpoints", "Save", _EXPLANATION)
        self._known = known
        self.name = QComboBox(editable=True)
        self.name.addItems(list(known) or ["my-model"])
        self.model = QLineEdit(placeholderText="gpt-4o")
        self.base_url = QLineEdit(OPENAI_URL)
        self.key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText="goes to the system keyring; empty changes nothing"
        )
        self.key_variable = QLineEdit(placeholderText="for OpenAI itself, OPENAI_API_KEY")
        self.api_version = QLineEdit(placeholderText="only for Azure")
        self.server_name = QLineEdit(placeholderText="only for several servers that count as one")
        self.input_price = _price_field()
        self.cached_price = _price_field()
        self.output_price = _price_field()
        self.concurrency = number(8, low=1, high=256)
        self.timeout = number(180, low=1, high=86_400)
        self.timeout.setSuffix(" s")
        self.takes_pictures = QCheckBox("It takes pictures")
        self.takes_pictures.setChecked(True)

        prices = row(
            label("in", "muted"),
            self.input_price,
            label("cached", "muted"),
            self.cached_price,
            label("out", "muted"),
            self.output_price,
            None,
        )
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Model", self.model)
        self.fields.addRow("Base URL", self.base_url)
        self.fields.addRow("Server's name", self.server_name)
        self.fields.addRow("API key", self.key)
        self.fields.addRow("Or its variable", self.key_variable)
        self.fields.addRow("API version", self.api_version)
        self.fields.addRow("$ a million tokens", prices)
        self.fields.addRow("Calls at once", row(self.concurrency, label("each within", "muted"), self.timeout, None))
        self.fields.addRow("", self.takes_pictures)
        self.test = button("Test connection", self._test)
        self.buttons.addButton(self.test, QDialogButtonBox.ButtonRole.ActionRole)
        self.buttons.addButton(button("Remove", self._remove), QDialogButtonBox.ButtonRole.ResetRole)

        self.name.currentTextChanged.connect(self._display)
        self._display(self.name.currentText())

    def _display(self, name: str) -> None:
        endpoint = self._known.get(name)
        if endpoint is None:
            return
        self.model.setText(endpoint.model)
        self.base_url.setText(endpoint.base_url)
        self.key_variable.setText(endpoint.key_env or "")
        self.api_version.setText(endpoint.api_version or "")
        self.server_name.setText(endpoint.server_name or "")
        _show_price(self.input_price, endpoint.input_price)
        _show_price(self.cached_price, endpoint.cached_price)
        _show_price(self.output_price, endpoint.output_price)
        self.timeout.setValue(endpoint.timeout)
        self.concurrency.setValue(endpoint.concurrency)
        self.takes_pictures.setChecked(endpoint.max_images > 0)

    @property
    def _typed_key(self) -> str:
        return self.key.text().strip()

    def _key_env(self, earlier: Endpoint | None) -> str | None:
        """Return the API key's variable. It is "" once a key has been typed, so no other key is sent instead."""
        if self._typed_key:
            return ""
        uses_the_keyring = earlier is not None and earlier.key_env == ""
        return self.key_variable.text().strip() or ("" if uses_the_keyring else None)

    def _endpoint(self) -> Endpoint:
        earlier = self._known.get(self.name.currentText().strip())
        values = earlier.model_dump() if earlier else {}  # what the form has no field for is kept
        values.update(
            model=self.model.text().strip(),
            base_url=self.base_url.text().strip(),
            key_env=self._key_env(earlier),
            api_version=self.api_version.text().strip() or None,
            input_price=_price_in(self.input_price),
            cached_price=_price_in(self.cached_price),
            server_name=self.server_name.text().strip() or None,
            timeout=self.timeout.value(),
            output_price=_price_in(self.output_price),
            concurrency=int(self.concurrency.value()),
        )
        if not self.takes_pictures.isChecked():
            values["max_images"] = 0
        elif values.get("max_images") == 0:
            del values["max_images"]
        return checked_endpoint(values)

    def _test(self) -> None:
        try:
            endpoint = self._endpoint()
        except ReviewerError as error:
            self.fail(str(error))
            return
        key = self._typed_key or None
        self.say("Asking…")
        self.tasks.abandon()  # an earlier test may hang
        self.tasks.run(lambda: check_connection(endpoint, key), done=self.say, failed=self.fail)

    def _remove(self) -> None:
        save_endpoints({name: endpoint for name, endpoint in self._known.items() if name != self.name.currentText()})
        self.accept()

    def submit(self) -> None:
        try:
            endpoint = self._endpoint()
            if self._typed_key:
                endpoint.keep_key(self._typed_key)
            name = self.name.currentText().strip() or endpoint.model
            save_endpoints(self._known | {name: endpoint})
        except ReviewerError as error:
            self.fail(str(error))
        else:
            self.accept()


def model_choices() -> list[tuple[str, Endpoint]]:
    return [(f"{name}: {endpoint.model} at {endpoint.host}", endpoint) for name, endpoint in named_endpoints().items()]
