"""The geometry engine's versions: hashes of all that its scores, or its picks, depend on.

A result with another version is stale. Repairs, comments, docstrings and imports play no part.
"""

import os
import re
from functools import cache
from pathlib import Path

from reviewer.core.resources import ASSETS, PACKAGE
from reviewer.core.results.run import RunKind
from reviewer.core.words import digest
from reviewer.engines.geometry.weights import shipped

_GEOMETRY = PACKAGE / "engines/geometry"
_NOT_DEPENDED_ON = ("repair", "fit.py", "version.py")  # any other file in that folder counts, however deep it lies
_OTHER_CODE: dict[RunKind, tuple[str, ...]] = {
    "jury": ("core/box.py", "core/nouns.py"),
    "ground": ("core/box.py", "core/nouns.py", "engines/grounder/geometry.py", "engines/grounder/finders/**/*.py"),
}
_ASSETS: dict[RunKind, tuple[str, ...]] = {
    "jury": ("lexicon/nouns.toml", "lexicon/phrases.toml", "subject.json", "weights.json", "standard.json"),
    "ground": ("lexicon/nouns.toml", "lexicon/phrases.toml", "subject.json", "weights.json"),
}
_DOCSTRING = r'^ *"{3}(?s:.*?)"{3}'
_COMMENT = r"(?:^ *|  )# .*"
_IMPORT = r"^ *from \S+ import (?:\([^)]*\)|.*)"
_WITHOUT_EFFECT = re.compile(f"{_DOCSTRING}|{_COMMENT}|{_IMPORT}", re.MULTILINE)


def files_depended_on(kind: RunKind) -> list[Path]:
    own = [path for path in _GEOMETRY.rglob("*.py") if path.relative_to(_GEOMETRY).parts[0] not in _NOT_DEPENDED_ON]
    others = [path for pattern in _OTHER_CODE[kind] for path in PACKAGE.glob(pattern)]
    return [*own, *others, *(ASSETS / name for name in _ASSETS[kind])]


def _lines_with_effect(path: Path) -> list[str]:
    text = _WITHOUT_EFFECT.sub("", path.read_text(encoding="utf-8"))
    return [line for line in text.splitlines() if line]


@cache
def engine_version(kind: RunKind) -> str:
    contents = filter(None, map(_lines_with_effect, files_depended_on(kind)))
    return digest(sorted(contents))[:8]


def engine_settings(kind: RunKind) -> dict[str, str]:
    """Return the version, and a hash of the user's own weights, whose run stays in force once they are unset."""
    settings = {"version": engine_version(kind)}
    if os.environ.get("REVIEWER_WEIGHTS"):
        settings["weights"] = digest(shipped())[:8]
    return settings
