"""Asking for new words for many flagged descriptions. Unlike the reader, it tells the model the targets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import TypeAdapter

from reviewer.core.differences import words_lost
from reviewer.core.sample import Described, wording_of
from reviewer.core.words import WORD, numbered
from reviewer.engines.geometry.repair.repairs import clauses_for
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import room_for_a_jury
from reviewer.engines.lineup.briefing import DRAFTING_PROMPT, Briefing
from reviewer.engines.lineup.reader import Reading
from reviewer.engines.lineup.replies import DraftRow, LineupDrafts
from reviewer.engines.lineup.row_asker import RowAsker, Shelf
from reviewer.engines.lineup.splitting import Topic
from reviewer.llm.prompts import quoted
from reviewer.llm.question import Question

_LONGEST = 600  # characters of a draft
_SURE = 0.8  # the chance that a blind reading must give the target
_MOST_LOST = 0.5  # of the writer's words, where those are more than a few
_FEW_WORDS = 3
_MOST_NOTES = 3  # of each kind, for one target
# The blind reader has the same table and compass, so it would find the target from these. A person could not.
_UNNATURAL = re.compile(
    r"\d+|#|\b(?:north|south|east|west)\w*|\b(?:rgb|coordinates?)\b"
    r"|\b(?:second|third|fourth|fifth)[ -](?:closest|nearest|f[au]rthest)\b"
)


@dataclass(frozen=True)
class Flagged:
    """A description that does not single out its target, and the objects that a blind reader took it for."""

    description: str
    target: int
    fits: tuple[int, ...]


@dataclass(frozen=True)
class Draft:
    """New words, not yet checked. They are None where the model had none that could be used."""

    text: str | None


def _usable(draft: str, original: str) -> bool:
    added = set(_UNNATURAL.findall(draft.lower())) - set(_UNNATURAL.findall(original.lower()))
    is_new = wording_of(draft) not in (wording_of(original), wording_of(""))
    keeps_enough = words_lost(original, draft) <= max(_FEW_WORDS, _MOST_LOST * len(WORD.findall(original)))
    return is_new and keeps_enough and not added and len(draft) <= _LONGEST


def confirms(reading: Reading, target: int) -> bool:
    """Return whether a blind reading of a draft found its target, and nothing else."""
    return reading.fits == (target,) and reading.fault is None and reading.chances[target] >= _SURE


class Rewriter(RowAsker[Flagged, DraftRow, Draft]):
    """Asks for drafts. A row is a flagged description with its target."""

    step = "rewrites"
    groups_json = TypeAdapter(list[list[Flagged]])
    value_json = TypeAdapter(Draft)

    def __init__(self, briefing: Briefing, shelf: Shelf, described: Sequence[Described]) -> None:
        super().__init__(briefing, shelf)
        self._described = described

    @cached_property
    def _room(self) -> Room:
        return room_for_a_jury(self.briefing.scene, self._described)

    def _notes(self, group: Sequence[Flagged]) -> list[str]:
        """Return the material for each target: the engine's true clauses, and its other writers' sentences."""
        asked = {row.description for row in group}
        lines = []
        for target in sorted({row.target for row in group}):
            clauses = clauses_for(self._room, target)[:_MOST_NOTES]
            lines += [f"#{target} alone is {quoted(str(clause))}" for clause in clauses]
            written = [parsed.text for parsed in self._room.testimony.parses.get(target, {}).values()]
            others = [text for text in written if text not in asked][:_MOST_NOTES]
            lines += [f"Someone wrote of #{target}: {quoted(text)}" for text in others]
        return ["\n".join(["The notes:", *lines])] if lines else []

    def topic(self, row: Flagged) -> Topic:
        of_the_words = self.briefing.topic(row.description)
        classmates = [item.id for item in self.briefing.scene.classmates(row.target)]
        return replace(of_the_words, candidates=frozenset({row.target, *row.fits, *classmates}))

    def question(self, group: Sequence[Flagged]) -> Question[LineupDrafts]:
        rows = [
            f"target #{row.target}; a reader found {numbered(row.fits) or 'nothing'}: {quoted(row.description)}"
            for row in group
        ]
        topics = [self.topic(row) for row in group]
        messages = self.briefing.messages(
            DRAFTING_PROMPT,
            rows,
            candidates={object_id for topic in topics for object_id in topic.candidates},
            landmarks={object_id for topic in topics for object_id in topic.landmarks},
            notes=self._notes(group),
        )
        return self._question(messages, LineupDrafts)

    def value(self, said: DraftRow, group: Sequence[Flagged]) -> Draft:
        original = group[said.row - 1].description
        text = " ".join((said.description or "").split())
        if original == original.lower():  # as ScanRefer's are
            text = text.lower()
        return Draft(text if _usable(text, original) else None)
