"""Every engine that a user can choose. A new one is a module and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import GEOMETRY, LINEUP, LINEUP_THEN_JURY, MODEL, NO_AGENT, RunKind
from reviewer.engines.geometry.version import engine_version
from reviewer.engines.runs.choice import EngineChoice

if TYPE_CHECKING:
    from reviewer.engines.runs.engine import Engine


@dataclass(frozen=True)
class EngineEntry:
    """How an engine is offered and made."""

    maker: str  # "module:name" of what makes it from an EngineChoice, so that it loads only when it is chosen
    summary: str
    needs_model: bool = False
    # Its present version, where its runs record one under "version". Runs of another are stale.
    version: Callable[[RunKind], str] | None = None


ENGINES: dict[RunKind, dict[str, EngineEntry]] = {
    "jury": {
        GEOMETRY: EngineEntry(
            "reviewer.engines.jury.engines:GeometryJury", "built in, free and offline", version=engine_version
        ),
        LINEUP: EngineEntry(
            "reviewer.engines.lineup.engine:LineupJury", "reading line-ups (cheapest)", needs_model=True
        ),
        LINEUP_THEN_JURY: EngineEntry(
            "reviewer.engines.lineup.spending:LineupsThenJury",
            "line-ups, then the jury until the budget is used",
            needs_model=True,
        ),
        MODEL: EngineEntry("reviewer.engines.jury.engines:ModelJury", "as the jury", needs_model=True),
    },
    "ground": {
        GEOMETRY: EngineEntry(
            "reviewer.engines.grounder.engines:GeometryGrounder", "built in, free and offline", version=engine_version
        ),
        MODEL: EngineEntry("reviewer.engines.grounder.engines:ModelAgent", "as the agent", needs_model=True),
        NO_AGENT: EngineEntry(
            "reviewer.engines.grounder.engines:NoAgent", "the paper's baseline", version=engine_version
        ),
    },
}


def make_engine(kind: RunKind, choice: EngineChoice) -> "Engine":
    name = choice.engine_name
    entry = ENGINES[kind].get(name)
    if entry is None:
        raise ReviewerError(f"There is no engine called {name!r} for this. Choose from: {', '.join(ENGINES[kind])}.")
    if choice.endpoint and not entry.needs_model:
        raise ReviewerError(f"The {name} engine uses no model. Leave out one of the two.")
    engine: Engine = resolve_name(entry.maker)(choice)
    return engine
