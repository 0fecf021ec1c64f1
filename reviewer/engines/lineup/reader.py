"""Asking which objects fit each of many descriptions. Only their words come in here."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from reviewer.core.scenes.view import views_in_words
from reviewer.core.words import as_sentence, counted, numbered
from reviewer.engines.jury.replies import with_names
from reviewer.engines.lineup.briefing import READING_PROMPT
from reviewer.engines.lineup.replies import Fault, LineupReadings, ReadingRow
from reviewer.engines.lineup.row_asker import NoAnswer, RowAsker
from reviewer.engines.lineup.splitting import Topic
from reviewer.llm.prompts import quoted
from reviewer.llm.question import Question

_PERCENTAGES_FROM = 1.5  # chances that add up to more are percentages, and others are shares of 1


@dataclass(frozen=True)
class Reading:
    """What a model made of one description, without knowing its target."""

    reason: str
    fits: tuple[int, ...]
    chances: dict[int, float]  # that an object is the one meant; the likeliest first
    fault: Fault | None
    evidence: str  # what the model was given


def _chances(given: dict[int, float], fits: Sequence[int]) -> dict[int, float]:
    """Normalise chances to a sum of at most 1. If none are given, the objects that fit share it equally."""
    if not any(given.values()):
        given = dict.fromkeys(fits, 1.0)
        whole = float(len(fits))
    else:
        total = sum(given.values())
        whole = max(total, 100 if total > _PERCENTAGES_FROM else 1)
    likeliest_first = sorted({*given, *fits}, key=lambda object_id: (-given.get(object_id, 0), object_id))
    return {object_id: round(given.get(object_id, 0) / whole, 3) for object_id in likeliest_first}


class Reader(RowAsker[str, ReadingRow, Reading]):
    """Asks which objects fit each description. A row is a description."""

    step = "line-up"
    groups_json = TypeAdapter(list[list[str]])
    value_json = TypeAdapter(Reading)

    def topic(self, row: str) -> Topic:
        return self.briefing.topic(row)

    def _candidates(self, group: Sequence[str]) -> set[int]:
        return {object_id for row in group for object_id in self.topic(row).candidates}

    def question(self, group: Sequence[str]) -> Question[LineupReadings]:
        messages = self.briefing.messages(
            READING_PROMPT,
            [quoted(description) for description in group],
            candidates=self._candidates(group),
            landmarks={object_id for row in group for object_id in self.topic(row).landmarks},
        )
        return self._question(messages, LineupReadings)

    def value(self, said: ReadingRow, group: Sequence[str]) -> Reading | NoAnswer:
        scene = self.briefing.scene
        if unknown := [object_id for object_id in said.fits if object_id not in scene.by_id]:
            return NoAnswer(f"the reply named {numbered(unknown)}, which the room does not have")
        fits = tuple(dict.fromkeys(map(scene.original, said.fits)))
        given = {
            scene.original(int(object_id)): chance for object_id, chance in said.chances if object_id in scene.by_id
        }
        seen = views_in_words(self.briefing.views(self._candidates(group)))
        return Reading(
            reason=as_sentence(with_names(said.reason, scene)),
            fits=fits,
            chances=_chances(given, fits),
            fault=said.fault,
            evidence=f"{seen}, in a request about {counted(len(group), 'description')}",
        )


class DraftChecker(Reader):
    """Reads drafts like any other description, so one that a curator takes need not be read again."""

    step = "rewrites checked"
