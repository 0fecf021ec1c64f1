"""What a user chooses when starting a run: the engine with its settings, and how the run is to go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.core.choices import Preset
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import GEOMETRY, LINEUP, LINEUP_THEN_JURY, MODEL, FinderSettings, Run, RunKind
from reviewer.core.selection import EVERYTHING, Selection

if TYPE_CHECKING:
    from reviewer.llm.endpoint import Endpoint


@dataclass(frozen=True)
class EngineChoice:
    """An engine by name, with every setting that one might take. Each reads those that concern it."""

    name: str | None = None
    endpoint: "Endpoint | None" = None
    prompts: Path | None = None  # a folder of templates, in place of Reviewer's own
    repeats: int = 1  # of each juror's question
    cascade: bool = False  # ask only about what the geometry engine is unsure of
    rewrites: bool = True  # for what line-ups flag
    finder: FinderSettings = field(default_factory=FinderSettings)
    preset: Preset = "default"
    standard: Mapping[str, float] | None = None  # the team's, for the geometry engine; a run takes the project's
    stored_runs: Sequence[Run] = ()  # that a model's run may be a continuation of, the likeliest first

    @property
    def engine_name(self) -> str:
        """The engine's name. It defaults to the papers' methods if there is a model, and otherwise to geometry."""
        if self.name:
            return self.name
        return MODEL if self.endpoint else GEOMETRY

    def required_endpoint(self) -> "Endpoint":
        if not self.endpoint:
            raise ReviewerError(f"The {self.engine_name} engine needs a model. Pass --model NAME or --endpoint NAME.")
        return self.endpoint


@dataclass(frozen=True)
class RunOptions:
    """How a run is carried out. None of this changes what its results say."""

    budget: float | None = None  # dollars
    no_budget: bool = False  # start a large run that may cost money even so
    budget_shared_with: tuple[str, ...] = ()  # the ids of other runs that draw on it
    again: bool = False  # also redo what the run has done
    as_imported: bool = False  # work on the samples without the curators' edits
    is_trial: bool = False  # its results only fill samples that have none, as they also do under a limit or a draw
    batch_folder: Path | None = None  # work in stages of batch files
    submit: bool = False  # send those to the Batch API


@dataclass(frozen=True)
class RunRequest:
    """All that is needed to start a run."""

    kind: RunKind
    engine: EngineChoice = field(default_factory=EngineChoice)
    selection: Selection = EVERYTHING
    options: RunOptions = field(default_factory=RunOptions)


def with_lineups(request: RunRequest, *, lineup: bool, spend: float | None) -> RunRequest:
    """Apply --lineup or --spend to a request. `spend` sets both an engine and its budget."""
    if not lineup and spend is None:
        return request
    name = LINEUP if spend is None else LINEUP_THEN_JURY
    if request.engine.name not in (None, name):
        raise ReviewerError(f"Two engines are chosen, {request.engine.name} and {name}. Leave out one of them.")
    options = request.options
    if spend is not None:
        if options.budget is not None:
            raise ReviewerError("The sum to spend is also the budget. Give only one of the two.")
        options = replace(options, budget=spend)
    return replace(request, engine=replace(request.engine, name=name), options=options)
