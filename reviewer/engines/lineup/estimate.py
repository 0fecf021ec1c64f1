"""A dry run of line-ups. The requests for reading are exact; how many rows will need a rewrite is a guess."""

from collections.abc import Collection, Sequence

from reviewer.core.words import counted, digest
from reviewer.engines.lineup.rewriter import Flagged
from reviewer.engines.lineup.tasks import OpenRoom
from reviewer.engines.runs.dry_run import Tally, what_is_sent
from reviewer.engines.runs.engine import Estimate
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.question import AnyQuestion
from reviewer.store.states import State

# A little above what docs/measurements.md reports of real replies.
_TOKENS_A_READING = 55
_TOKENS_A_DRAFT = 35
_FLAGGED_SHARE = 0.3

_REQUESTS_SHOWN = 24


class LineupTally:
    """Adds up the requests of some rooms."""

    def __init__(self, endpoint: Endpoint, *, with_rewrites: bool) -> None:
        self._endpoint = endpoint
        self._with_rewrites = with_rewrites
        self._reading = Tally()
        self._rewriting = Tally()
        self._questions: list[AnyQuestion] = []

    def add_room(self, room: OpenRoom, states: Sequence[State], to_do: Collection[int]) -> None:
        known = room.reader.known(state.sample.description for state in states)
        unread = [state for state in states if state.id in to_do and state.sample.description not in known]
        for group in room.reader.groups(state.sample.description for state in unread):
            question = room.reader.question(group)
            self._reading.add(question, self._endpoint, _TOKENS_A_READING * len(group))
            if len(self._questions) < _REQUESTS_SHOWN:
                self._questions.append(question)
        if self._with_rewrites:
            flagged = [room.row_to_rewrite(state, reading) for state, reading in room.flagged(states)]
            self._add_rewrites(room, flagged + _likely_flagged(room, unread))

    def _add_rewrites(self, room: OpenRoom, rows: Sequence[Flagged]) -> None:
        """A draft that is yet to be written is taken to be like the description that it replaces."""
        drafts = room.rewriter.known(rows)
        undrafted = [row for row in rows if row not in drafts]
        for group in room.rewriter.groups(undrafted):
            self._rewriting.add(room.rewriter.question(group), self._endpoint, _TOKENS_A_DRAFT * len(group))
        texts = {draft.text for draft in drafts.values() if draft.text}
        unchecked = texts - room.reader.known(texts).keys()
        for checked in room.reader.groups([*unchecked, *(row.description for row in undrafted)]):
            self._rewriting.add(room.reader.question(checked), self._endpoint, _TOKENS_A_READING * len(checked))

    def estimate(self, samples: int, scale: float, rooms: str) -> Estimate:
        """`scale` is how many times the rooms that were added the whole job is."""
        endpoint = self._endpoint
        reading = self._reading.scaled(scale)
        rewriting = self._rewriting.scaled(scale)
        lines = [f"{counted(samples, 'sample')}: {reading.in_words(endpoint)}"]
        if rewriting.calls:
            lines.append(f"Then rewrites, if {_FLAGGED_SHARE:.0%} are flagged: {rewriting.in_words(endpoint)}")
        dollars = endpoint.cost(
            reading.input_tokens + rewriting.input_tokens, reading.output_tokens + rewriting.output_tokens
        )
        if rewriting.calls and dollars is not None:
            lines.append(f"Together, about ${dollars:,.2f}.")
        lines.append(f"Estimated from {rooms}; rows that are asked again come on top.")
        lines.append(what_is_sent(endpoint, reading.pictures + rewriting.pictures))
        return Estimate(lines, self._questions, dollars, calls=round(reading.calls + rewriting.calls))


def _likely_flagged(room: OpenRoom, unread: Sequence[State]) -> list[Flagged]:
    """As many as usually are, drawn by lot."""
    mendable = sorted(filter(room.could_be_rewritten, unread), key=lambda state: digest(state.sample.description))
    drawn = mendable[: round(_FLAGGED_SHARE * len(mendable))]
    return [Flagged(state.sample.description, room.targets_of(state)[0], fits=()) for state in drawn]
