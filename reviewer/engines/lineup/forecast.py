"""One room's part in a dry run. The requests for reading are exact; how many rows will need a rewrite is a guess."""

from collections.abc import Sequence

from reviewer.core.words import digest
from reviewer.engines.lineup.rewriter import Flagged
from reviewer.engines.lineup.tasks import OpenRoom
from reviewer.engines.runs.dry_run import FLAGGED_SHARE, Forecast
from reviewer.store.tables.states import State

# Output tokens, set a little above those of real replies.
_TOKENS_A_READING = 55
_TOKENS_A_DRAFT = 35

_REQUESTS_SHOWN = 24


def add_readings(forecast: Forecast, room: OpenRoom, unread: Sequence[State]) -> None:
    for group in room.reader.groups(state.sample.description for state in unread):
        question = room.reader.question(group)
        forecast.asking.add_question(question, forecast.endpoint, _TOKENS_A_READING * len(group))
        if len(forecast.questions) < _REQUESTS_SHOWN:
            forecast.questions.append(question)


def add_rewrites(forecast: Forecast, room: OpenRoom, states: Sequence[State], unread: Sequence[State]) -> None:
    """Count the drafts and their checks. A draft that is yet to be written is assumed to be like its description."""
    rows = [room.row_to_rewrite(state, reading) for state, reading in room.flagged(states)]
    rows += _likely_flagged(room, unread)
    drafts = room.rewriter.known(rows)
    undrafted = [row for row in rows if row not in drafts]
    tally = forecast.rewriting
    for group in room.rewriter.groups(undrafted):
        tally.add_question(room.rewriter.question(group), forecast.endpoint, _TOKENS_A_DRAFT * len(group))
    texts = {draft.text for draft in drafts.values() if draft.text}
    unchecked = texts - room.reader.known(texts).keys()
    for checked in room.reader.groups([*unchecked, *(row.description for row in undrafted)]):
        tally.add_question(room.reader.question(checked), forecast.endpoint, _TOKENS_A_READING * len(checked))


def _likely_flagged(room: OpenRoom, unread: Sequence[State]) -> list[Flagged]:
    """Draw as many of the unread samples as are usually flagged."""
    mendable = sorted(filter(room.could_be_rewritten, unread), key=lambda state: digest(state.sample.description))
    drawn = mendable[: round(FLAGGED_SHARE * len(mendable))]
    return [Flagged(state.sample.description, room.targets_of(state)[0], fits=()) for state in drawn]
