"""What one juror answered to one question, and whether the answer holds together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from reviewer.core.results.verdict import Juror, Opinion, ViewOpinion
from reviewer.core.scenes.view import View
from reviewer.engines.jury.evidence import Evidence, JurorViews
from reviewer.engines.jury.replies import (
    JurorReply,
    TextOpinion,
    UniquenessOpinion,
    ViewReply,
    ViewUniqueness,
    with_names,
)
from reviewer.llm.question import Answer
from reviewer.pictures.view_chooser import ChosenView

CONFLICTING = 4  # points between two scores that contradict each other
_LOW_SCORE = 3  # up to which a score contradicts a finding of "yes"
_HIGH_SCORE = 7  # from which a score contradicts a finding of "no"
_SCORE_WITH_A_RIVAL = 2.0  # the most that uniqueness can score once a rival is confirmed


def _conflict(scores: Sequence[float]) -> bool:
    return bool(scores) and max(scores) - min(scores) >= CONFLICTING


def _fitting(reply: JurorReply | ViewReply | None) -> list[int]:
    """Return the candidates that a reply says fit. Only the ambiguity juror names any."""
    return reply.fits if isinstance(reply, UniquenessOpinion | ViewUniqueness) else []


@dataclass(frozen=True, eq=False)
class JurorAnswer:
    """A juror's replies to one question, read together with what the juror was shown."""

    juror: Juror
    repeats: Sequence[Answer[JurorReply]]  # one for each time that the question was put
    evidence: Evidence
    shown: JurorViews | None = None  # None for a juror who sees only the description
    earlier: "JurorAnswer | None" = None  # the first answer, where the juror has been asked again

    @property
    def step_name(self) -> str:
        """The name of this answer in a verdict's deliberation."""
        return f"{self.juror} again" if self.earlier else self.juror

    @cached_property
    def _usable(self) -> list[JurorReply]:
        return [answer.reply for answer in self.repeats if answer.reply is not None]

    @cached_property
    def reply(self) -> JurorReply | None:
        """The usable reply with the median score, unless most repeats could not tell. None if none is usable."""
        scored = [reply for reply in self._usable if reply.score is not None]
        undecided = [reply for reply in self._usable if reply.score is None]
        if len(undecided) > len(scored):
            return undecided[0]
        if not scored:
            return None
        lower_median = (len(scored) - 1) // 2
        return sorted(scored, key=attrgetter("score"))[lower_median]

    @cached_property
    def _per_view(self) -> list[tuple[View, ViewReply]]:
        """The views that the reply speaks of, each with what it says."""
        if self.shown is None or self.reply is None or isinstance(self.reply, TextOpinion):
            return []
        by_number = {entry.view: entry for entry in self.reply.views}
        numbered = enumerate(self.shown.views, 1)
        return [(view, by_number[number]) for number, view in numbered if number in by_number]

    @cached_property
    def _view_scores(self) -> list[float]:
        return [entry.score for _, entry in self._per_view if entry.score is not None]

    def _rivals_in(self, reply: JurorReply | ViewReply | None) -> list[int]:
        return self.evidence.rivals_among(_fitting(reply))

    @cached_property
    def suspects(self) -> list[int]:
        """Rivals that were said to fit in any one view."""
        return list(dict.fromkeys(rival for _, entry in self._per_view for rival in self._rivals_in(entry)))

    @cached_property
    def rivals(self) -> list[int]:
        """Confirmed rivals: named in the juror's conclusion, or suspects both times that the juror was asked."""
        earlier_suspects = self.earlier.suspects if self.earlier else []
        suspected_twice = [rival for rival in self.suspects if rival in earlier_suspects]
        return list(dict.fromkeys([*self._rivals_in(self.reply), *suspected_twice]))

    @cached_property
    def doubts(self) -> list[str]:
        """Why this juror should be asked again. The words go into the second question."""
        return [] if self.reply is None else list(self._doubts_about(self.reply))

    def _doubts_about(self, reply: JurorReply) -> Iterator[str]:
        if _conflict(self._view_scores):
            yield "its scores for the views conflict"
        if _conflict([repeat.score for repeat in self._usable if repeat.score is not None]):
            yield "its repeated answers conflict"
        if self._contradicts_itself(reply):
            yield "its score contradicts its own reasoning"
        if any(suspect not in self.rivals for suspect in self.suspects):
            yield "a candidate that fits in one view is missing from its conclusion"
        if self.shown and self.shown.views and reply.score is None:
            yield "it could not tell from these views"
        if self.shown and self.shown.seen_only_from_above() and not self.rivals:
            yield "some candidates were seen only from above"

    def _contradicts_itself(self, reply: JurorReply) -> bool:
        if reply.score is None:
            return False
        if reply.score <= _LOW_SCORE:
            return reply.finding == "yes"
        too_many_fit = len(_fitting(reply)) > max(1, len(self.evidence.targets))
        return reply.score >= _HIGH_SCORE and (reply.finding == "no" or too_many_fit)

    def worst_and_best_views(self) -> list[ChosenView]:
        """The close views to show again. The sheet and the plan are always shown."""
        if self.shown is None:
            return []
        scores = {view: entry.score for view, entry in self._per_view}
        scored = []
        for chosen in self.shown.close:
            score = scores.get(chosen.tagged(self.shown.tags))
            if score is not None:
                scored.append((score, chosen))
        ordered = [chosen for _, chosen in sorted(scored, key=lambda pair: pair[0])]
        return [ordered[0], ordered[-1]] if len(ordered) > 1 else ordered

    def _score(self, reply: JurorReply) -> float | None:
        """Score by the extremes: one good view proves existence, and one confirmed rival refutes uniqueness."""
        own = [] if reply.score is None else [reply.score]
        if self.juror == "distinguishability" and reply.finding != "no":
            return max([*self._view_scores, *own], default=None)
        if self.rivals:
            return min([*own, _SCORE_WITH_A_RIVAL])
        return reply.score

    def opinion(self, all_views: list[View]) -> Opinion:
        """Return the answer as an opinion, which refers to its views by their indices in the verdict's `all_views`."""
        if self.reply is None:
            return Opinion(self.juror, None, "", failure=self.repeats[0].failure)
        scene = self.evidence.scene
        per_view = [
            ViewOpinion(
                all_views.index(view), entry.score, with_names(entry.rationale, scene), tuple(self._rivals_in(entry))
            )
            for view, entry in self._per_view
        ]
        return Opinion(self.juror, self._score(self.reply), with_names(self.reply.rationale, scene), tuple(per_view))
