"""Prompt templates: those in prompts/, or the user's own in their place."""

import json
from collections.abc import Sequence
from pathlib import Path

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reviewer.core.errors import FatalError, ReviewerError
from reviewer.core.resources import PROMPTS
from reviewer.core.results.run import Setting
from reviewer.core.words import digest
from reviewer.formats.text import read_text

OWN_PROMPTS = "own prompts"  # among a run's settings: the names of the templates that the user supplied
_HASH_LENGTH = 12  # characters


def quoted(value: object) -> str:
    """Quote a text as a JSON string, so that a description cannot pass for an instruction."""
    return json.dumps(value, ensure_ascii=False)


def _paths_of(names: Sequence[str], own_folder: Path | None) -> dict[str, Path]:
    shipped = {name: PROMPTS / f"{name}.jinja" for name in names}
    if own_folder is None:
        return shipped
    own = {name: own_folder / path.name for name, path in shipped.items() if (own_folder / path.name).is_file()}
    if not own:
        raise ReviewerError(f"{own_folder} holds none of {', '.join(path.name for path in shipped.values())}.")
    return shipped | own


class Prompts:
    """An engine's templates by name, each from the file NAME.jinja."""

    def __init__(self, names: Sequence[str], own_folder: Path | None = None) -> None:
        self._paths = _paths_of(names, own_folder)
        self.sources = {name: read_text(path).replace("\r\n", "\n") for name, path in self._paths.items()}
        self.hashes = {name: digest(source)[:_HASH_LENGTH] for name, source in self.sources.items()}
        # Sandboxed, because users pass prompts around. Values are never read as templates.
        jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        jinja.filters["quoted"] = quoted
        self._templates = {}
        for name, source in self.sources.items():
            try:
                self._templates[name] = jinja.from_string(source)
            except TemplateError as error:
                raise ReviewerError(f"{self._paths[name]}: {error}") from None

    @property
    def settings(self) -> dict[str, Setting]:
        """What a run records of the templates that it begins with."""
        own = sorted(name for name, path in self._paths.items() if path.parent != PROMPTS)
        return {"prompts": self.hashes, OWN_PROMPTS: " ".join(own)} if own else {"prompts": self.hashes}

    def render(self, name: str, **values: object) -> str:
        try:
            return self._templates[name].render(**values).strip()
        except TemplateError as error:
            raise FatalError(f"{self._paths[name]}: {error}. It may use: {', '.join(values)}.") from None
