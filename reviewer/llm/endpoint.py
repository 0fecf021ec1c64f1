"""Where a model is served, what it costs, and the user's named endpoints."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from reviewer.core.errors import ReviewerError
from reviewer.core.resources import config_folder
from reviewer.core.results.run import Setting
from reviewer.core.system.files import write_file
from reviewer.formats.text import read_text

OPENAI_URL = "https://api.openai.com/v1"
USUAL_MAX_TOKENS = 1500
_USUAL_MAX_THINKING = 32_000
_KEYRING_SERVICE = "Reviewer"


def is_same_origin(first_url: str, second_url: str) -> bool:
    """Return whether two URLs have the same scheme, host and port, as they are written."""
    first, second = (urlsplit(url.strip().lower()) for url in (first_url, second_url))
    return (first.scheme, first.netloc) == (second.scheme, second.netloc)


class Endpoint(BaseModel):
    """A model and its server. It holds no key, only where to find one, so it is safe to store and to log."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    base_url: str = OPENAI_URL
    server_name: str | None = Field(None, min_length=1)  # parts it from other servers on its host
    key_env: str | None = Field(None, pattern=r"^([A-Za-z_][A-Za-z0-9_]*)?$")  # empty for the keyring alone
    api_version: str | None = None  # set for Azure
    input_price: float | None = Field(None, ge=0)  # dollars for a million tokens
    output_price: float | None = Field(None, ge=0)
    cached_price: float | None = Field(None, ge=0)  # for input that the provider found in its cache
    batch_input_price: float | None = Field(None, ge=0)
    batch_output_price: float | None = Field(None, ge=0)
    batch_tokens: int | None = Field(None, ge=1)  # the most that may be queued at once
    image_tokens: int = Field(800, ge=0)  # for estimates
    max_tokens: int = Field(USUAL_MAX_TOKENS, ge=1)
    max_thinking: int | None = Field(None, ge=0)  # see `thinking_allowed`
    max_images: int = Field(8, ge=0)  # 0 for a model that takes only text
    temperature: float | None = Field(None, ge=0)
    concurrency: int = Field(8, ge=1, le=256)
    timeout: float = Field(180, gt=0)
    retries: int = Field(4, ge=0)

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it should look like http://localhost:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("it must not carry a key or a query; put the key in the environment")
        return url.strip().rstrip("/")

    @property
    def host(self) -> str:
        host = urlsplit(self.base_url).hostname or ""
        return "localhost" if host in ("127.0.0.1", "::1") else host

    @property
    def server(self) -> str:
        """The name under which replies are cached. `llm.servers` gives a second server on a host its own name."""
        return f"{self.host} {self.server_name}" if self.server_name else self.host

    @property
    def identity(self) -> dict[str, Setting]:
        """The settings that affect a reply."""
        settings: dict[str, Setting] = {
            "host": self.host,
            "temperature": self.temperature,
            "max_tokens": self.max_tokens,
        }
        if self.server_name:
            settings["server"] = self.server_name
        return settings

    @property
    def thinking_allowed(self) -> int:
        """The tokens by which the cap on a reply may be raised. A cap that the user has set stays as it is."""
        if self.max_thinking is not None:
            return self.max_thinking
        return _USUAL_MAX_THINKING if self.max_tokens == USUAL_MAX_TOKENS else 0

    @property
    def has_price(self) -> bool:
        return self.input_price is not None and self.output_price is not None

    @property
    def in_batches(self) -> "Endpoint":
        """This endpoint with its batch prices, where they are set."""
        prices = {"input_price": self.batch_input_price, "output_price": self.batch_output_price}
        return self.model_copy(update={name: price for name, price in prices.items() if price is not None})

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float | None:
        """Return the cost in dollars, or None without a price. The cached tokens are part of the input."""
        if self.input_price is None or self.output_price is None:
            return None
        discount = 0 if self.cached_price is None else max(0, self.input_price - self.cached_price)
        return (input_tokens * self.input_price - cached_tokens * discount + output_tokens * self.output_price) / 1e6

    @property
    def key_variable(self) -> str:
        """The environment variable whose key may go to this server; empty where there is none."""
        if self.key_env is not None:
            return self.key_env
        meant_for = (OPENAI_URL, os.environ.get("OPENAI_BASE_URL", ""))
        return "OPENAI_API_KEY" if any(is_same_origin(self.base_url, url) for url in meant_for) else ""

    @property
    def may_charge(self) -> bool:
        """Whether calls may cost money. Without a price they may, unless the server is local and takes no key."""
        if self.has_price:
            return bool(self.cost(1, 1))
        return self.host != "localhost" or self.key() is not None

    def key(self) -> str | None:
        """Return the key from the environment, or else from the system keyring, which keeps it for this URL alone."""
        if key := os.environ.get(self.key_variable, "").strip():
            return key
        import keyring

        with suppress(Exception):  # a keyring's back end can fail in any way; there is then no key
            return keyring.get_password(_KEYRING_SERVICE, self.base_url)
        return None

    def keep_key(self, key: str) -> None:
        import keyring

        try:
            keyring.set_password(_KEYRING_SERVICE, self.base_url, key)
        except Exception as error:
            remedy = "Put it in an environment variable instead, and name that variable here"
            raise ReviewerError(f"No system keyring would take the key. {remedy}.") from error


def checked_endpoint(values: Mapping[str, object], where: str = "The endpoint") -> Endpoint:
    """Make an endpoint from a user's input. None means a field's default, and a mistake raises ReviewerError."""
    try:
        return Endpoint.model_validate({name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][0]
        problem = first["msg"].removeprefix("Value error, ")
        raise ReviewerError(f"{where}: {field}: {problem}.") from None  # without the value, which might be a key


def endpoints_file() -> Path:
    return config_folder() / "endpoints.toml"


def named_endpoints() -> dict[str, Endpoint]:
    path = endpoints_file()
    try:
        tables = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise ReviewerError(f"{path}: not valid TOML ({error}).") from None
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise ReviewerError(f"{path}: {loose[0]} stands outside any endpoint. Put a [name] line above it.")
    return {name: checked_endpoint(table, f"{path}, [{name}]") for name, table in tables.items()}


def save_endpoints(endpoints: dict[str, Endpoint]) -> None:
    tables = {name: endpoint.model_dump(exclude_defaults=True) for name, endpoint in endpoints.items()}
    write_file(endpoints_file(), tomli_w.dumps(tables).encode())


def resolve_endpoint(name: str | None, **overrides: str | float | None) -> Endpoint | None:
    """Return a named endpoint with some values changed, one made of the values alone, or None without a model."""
    given = {field: value for field, value in overrides.items() if value is not None}
    if name is None:
        if "model" in given:
            return checked_endpoint({"base_url": os.environ.get("OPENAI_BASE_URL") or None} | given)
        if "base_url" in given:
            raise ReviewerError("--base-url needs --model NAME.")
        return None
    known = named_endpoints()
    if name not in known:
        raise ReviewerError(f"{endpoints_file()} has no endpoint [{name}]. It has: {', '.join(known) or 'none'}.")
    endpoint = checked_endpoint(known[name].model_dump() | given)
    if not is_same_origin(endpoint.base_url, known[name].base_url):  # its variable was named for another server
        return endpoint.model_copy(update={"key_env": None})
    return endpoint
