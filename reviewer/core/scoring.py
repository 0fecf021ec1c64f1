"""Which jury runs give the samples their scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from reviewer.core.words import listed

Rule: TypeAlias = Literal[
    "ranked",  # the first of the runs that has an opinion
    "any",  # the lowest score, so that a sample is flagged if any run flags it
    "most",  # the middle score, or the higher of two, so that it is flagged if more than half do
]
RULES: tuple[Rule, ...] = get_args(Rule)


@dataclass(frozen=True)
class Scoring:
    """A project's choice. With no runs, a sample's score is a model's, or else the geometry engine's."""

    runs: tuple[str, ...] = ()  # their ids
    rule: Rule = "ranked"

    def in_words(self, names: Mapping[str, str]) -> str:
        """`names` are by id."""
        chosen = list(dict.fromkeys(names.get(run_id, run_id) for run_id in self.runs))
        if not chosen:
            return "no run"
        if len(chosen) == 1:
            return chosen[0]
        if self.rule == "ranked":
            return ", or else ".join(chosen)
        return f"{self.rule} of {listed(chosen)}"
