"""The two passes over a room: reading its descriptions, and rewriting those that were flagged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from reviewer.core.decisions.decision import UNDECIDED
from reviewer.core.errors import reason_for
from reviewer.core.results.run import Basis
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.score.verdict import unjudgeable
from reviewer.engines.lineup.reader import DraftChecker, Reader, Reading
from reviewer.engines.lineup.results import among, trace_of, verdict_of
from reviewer.engines.lineup.rewriter import Draft, Flagged, Rewriter, confirms
from reviewer.engines.lineup.row_asker import NoAnswer
from reviewer.llm.askers import Unanswered
from reviewer.llm.question import Asker
from reviewer.store.tables.runs import NewResult
from reviewer.store.tables.states import State


@dataclass(frozen=True)
class OpenRoom:
    """A scene made ready for one run of line-ups."""

    scene: Scene
    basis: Basis
    reader: Reader
    checker: DraftChecker
    rewriter: Rewriter

    def targets_of(self, state: State) -> list[int]:
        return list(dict.fromkeys(map(self.scene.original, state.sample.targets)))

    def verdict(self, state: State, reading: Reading) -> Verdict:
        if shown := self.scene.shown_to_writer(state.sample):
            reading = among(reading, shown)
        return verdict_of(reading, self.targets_of(state), self.scene, had_pictures=self.reader.briefing.has_plan)

    def result(self, state: State, value: Verdict | Trace) -> NewResult:
        return NewResult(state, value, self.scene, self.basis)

    def could_be_rewritten(self, state: State) -> bool:
        """Return whether a sample is undecided, and has one known target."""
        sample = state.sample
        return state.status in UNDECIDED and len(sample.targets) == 1 and not unjudgeable(sample, self.scene)

    def flagged(self, states: Sequence[State]) -> list[tuple[State, Reading]]:
        """Return the samples that were read and found toxic, and that could be rewritten."""
        readings = self.reader.known(state.sample.description for state in states)
        flagged = []
        for state in filter(self.could_be_rewritten, states):
            reading = readings.get(state.sample.description)
            if reading and self.verdict(state, reading).cause != "sound":
                flagged.append((state, reading))
        return flagged

    def row_to_rewrite(self, state: State, reading: Reading) -> Flagged:
        (target,) = self.targets_of(state)
        return Flagged(state.sample.description, target, reading.fits)


def no_opinion(state: State, reason: str) -> list[NewResult]:
    return [NewResult(state, Verdict.failed(reason)), NewResult(state, Trace.failed(reason))]


@dataclass(frozen=True)
class FailedRoom:
    """A `Task` for the samples of a scene that could not be opened."""

    states: Sequence[State]
    error: Exception

    def results(self, asker: Asker) -> list[NewResult]:
        return self.failures(self.error)

    def failures(self, error: Exception) -> list[NewResult]:
        return [result for state in self.states for result in no_opinion(state, reason_for(error))]


class ReadingTask:
    """A `Task` that gives each of a room's samples a verdict and a trace."""

    def __init__(self, room: OpenRoom, states: Sequence[State]) -> None:
        self._room = room
        self._waiting: dict[str, list[State]] = {}  # by description; one that two samples share is read once
        for state in states:
            self._waiting.setdefault(state.sample.description, []).append(state)

    def _results_of(self, state: State, reading: Reading | NoAnswer) -> list[NewResult]:
        room = self._room
        if isinstance(reading, NoAnswer):
            return no_opinion(state, f"The model gave no opinion: {reading.reason}.")
        verdict = unjudgeable(state.sample, room.scene) or room.verdict(state, reading)
        return [room.result(state, verdict), room.result(state, trace_of(reading, room.scene))]

    def results(self, asker: Asker) -> Iterator[NewResult]:
        try:
            for description, reading in self._room.reader.values(list(self._waiting), asker):
                for state in self._waiting[description]:
                    yield from self._results_of(state, reading)
                del self._waiting[description]
        except Unanswered:
            raise
        except Exception as error:
            yield from self.failures(error)

    def failures(self, error: Exception) -> list[NewResult]:
        states = [state for sharing in self._waiting.values() for state in sharing]
        return FailedRoom(states, error).failures(error)


@dataclass
class RewriteCount:
    """The outcome of rewriting all rooms. It holds lists, since several threads add to them."""

    offered: list[str] = field(default_factory=list)  # keys
    problems: list[str] = field(default_factory=list)

    def in_words(self) -> list[str]:
        parts = []
        if self.offered:
            parts.append(f"{len(set(self.offered)):,} with a rewrite")
        if self.problems:
            parts.append(f"some rewrites left for the next run ({self.problems[0].rstrip('.')})")
        return parts


class RewritingTask:
    """A `Task` that adds a checked rewrite to the verdicts of a room's flagged samples."""

    def __init__(self, room: OpenRoom, states: Sequence[State], count: RewriteCount) -> None:
        self._room = room
        self._states = states
        self._count = count

    def _rewritten(self, asker: Asker) -> Iterator[NewResult]:
        room = self._room
        flagged = room.flagged(self._states)
        rows = [room.row_to_rewrite(state, reading) for state, reading in flagged]
        drafts = dict(room.rewriter.values(rows, asker))
        texts = {row: draft.text for row, draft in drafts.items() if isinstance(draft, Draft) and draft.text}
        checks = dict(room.checker.values(texts.values(), asker))
        for value in [*drafts.values(), *checks.values()]:
            if isinstance(value, NoAnswer):
                self._count.problems.append(value.reason)
        for (state, reading), row in zip(flagged, rows, strict=True):
            check = checks[texts[row]] if row in texts else None
            if isinstance(check, Reading) and confirms(check, row.target):
                self._count.offered.append(state.source.key)
                yield room.result(state, replace(room.verdict(state, reading), rewrite=texts[row]))

    def results(self, asker: Asker) -> Iterator[NewResult]:
        try:
            yield from self._rewritten(asker)
        except Unanswered:
            raise
        except Exception as error:
            self.failures(error)

    def failures(self, error: Exception) -> list[NewResult]:
        """Note the error. The verdicts stay as they are, without rewrites."""
        self._count.problems.append(reason_for(error))
        return []
