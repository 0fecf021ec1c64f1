"""Which geometry engine this is. A result by any other is stale."""

import os
from functools import cache

from reviewer.core.fingerprints import code_fingerprint
from reviewer.core.resources import ASSETS
from reviewer.core.words import digest
from reviewer.spatial.weights import shipped

# The engine, and the modules that turn its findings into verdicts and traces.
_CODE = (
    "spatial/*.py",
    "core/box.py",
    "core/nouns.py",
    "jury/geometry.py",
    "grounder/geometry.py",
    "grounder/finders/*.py",
)


@cache
def engine_version() -> str:
    """Changes with the engine's code, its vocabulary and the weights that it ships with."""
    assets = [*sorted((ASSETS / "lexicon").glob("*.toml")), ASSETS / "weights.json", ASSETS / "standard.json"]
    return digest(code_fingerprint(*_CODE), [path.read_text(encoding="utf-8") for path in assets])[:8]


def engine_settings() -> dict[str, str]:
    """A user's own weights are a setting, not a version: their run is not stale once REVIEWER_WEIGHTS is unset."""
    settings = {"version": engine_version()}
    if os.environ.get("REVIEWER_WEIGHTS"):
        settings["weights"] = digest(shipped())[:8]
    return settings
