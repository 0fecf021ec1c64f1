"""A jury's verdict on a sample: its score, its cause and the jurors' opinions.

The classes that workers send back have no slots, which would make pickling them several times slower.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from reviewer.core.scenes.view import Gaze, View

SOUND_FROM = 6  # a score between the threshold and this is shown as doubtful

Cause: TypeAlias = Literal[
    "sound",
    "paradox",
    "several_fit",
    "another_fits_better",
    "nothing_fits",
    "wrong_class",
    "false_attribute",
    "false_relation",
    "missing_landmark",
    "depends_on_viewpoint",
    "cannot_tell",
]

CAUSES: dict[Cause, str] = {
    "sound": "The description singles out the target.",
    "paradox": "The description could not single out one object in any room.",
    "several_fit": "Other objects fit as well as the target.",
    "another_fits_better": "Another object fits better than the target.",
    "nothing_fits": "No object fits.",
    "wrong_class": "The target is not the kind of object described.",
    "false_attribute": "The target lacks a stated colour, size or shape.",
    "false_relation": "The target is not where the description puts it.",
    "missing_landmark": "A landmark is not in the scene.",
    "depends_on_viewpoint": "Which object fits depends on where one stands.",
    "cannot_tell": "The evidence does not settle it.",
}

TOP_SCORE = 10  # sound; 0 is toxic
Juror: TypeAlias = Literal["logic", "consistency", "distinguishability", "ambiguity"]
JURORS: tuple[Juror, ...] = get_args(Juror)

SpanRole: TypeAlias = Literal[
    "target",  # names the sample's targets
    "attribute",  # says something of them without a landmark
    "landmark",
    "facing",  # names what the reader is told to face
    "standing",  # names where the reader is told to stand
    "unchecked",
]


def cause_named(name: str) -> Cause | None:
    """Return the cause with this name, or None. Use it to validate a name from a model or a file."""
    return next((cause for cause in CAUSES if cause == name), None)


@dataclass(frozen=True, slots=True)
class ViewOpinion:
    """What a juror says of one picture."""

    view: int  # an index into the verdict's views
    score: float | None
    rationale: str
    rivals: tuple[int, ...] = ()


@dataclass(frozen=True)
class Opinion:
    """One juror's opinion. A score of None means "cannot tell" or, if `failure` is set, that the juror failed."""

    juror: Juror
    score: float | None
    rationale: str
    views: tuple[ViewOpinion, ...] = ()
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Deliberation:
    """A node in the graph that led to a verdict: what it consumed and what it concluded."""

    name: str
    inputs: tuple[str, ...]
    summary: str
    score: float | None = None
    views: tuple[int, ...] = ()


@dataclass(frozen=True)
class Fit:
    """How well one candidate fits: the truth of each clause, and the landmarks that make it true."""

    object_id: int
    chance: float
    truths: tuple[float | None, ...]
    landmarks: tuple[tuple[int, ...], ...]


class TextSpan(NamedTuple):
    """A range of characters in the description, and its role.

    It is a tuple so that it is stored without its field names, which would double its size.
    """

    start: int
    end: int
    role: SpanRole
    object_ids: tuple[int, ...] = ()  # what a landmark or viewpoint may be; the sample itself lists the targets


@dataclass(frozen=True)
class Verdict:
    """A jury's judgement of one sample. A score of None is a failure: no opinion, never a 0."""

    score: float | None
    cause: Cause | None = None
    rationale: str = ""
    rivals: tuple[int, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    confidence: float | None = None
    clauses: tuple[str, ...] = ()  # each worded so that it reads alone
    fits: tuple[Fit, ...] = ()  # the targets first, then the likeliest others
    unchecked: tuple[str, ...] = ()  # words that the jury could not check
    views: tuple[View, ...] = ()
    steps: tuple[Deliberation, ...] = ()
    evidence: str = ""  # what the jury was given
    spans: tuple[TextSpan, ...] = ()  # where two overlap, the later one wins
    comparisons: tuple[int, ...] = ()  # the indices of the clauses that compare distances, as "closest to" does
    rewrite: str | None = None  # a new description, from which the engine found the target without being told it
    gaze: Gaze | None = None  # where the description tells its reader which way to look

    @classmethod
    def failed(cls, reason: str) -> "Verdict":
        return cls(None, rationale=reason)

    @property
    def failure(self) -> str | None:
        """The reason why the jury failed, or None if it gave a score."""
        if self.score is not None:
            return None
        return self.rationale or "No reason was given."

    def opinion(self, juror: Juror) -> Opinion | None:
        return next((opinion for opinion in self.opinions if opinion.juror == juror), None)

    def views_of(self, juror: str) -> tuple[int, ...]:
        """Return the indices of the views that a juror last saw. A verdict's only step counts for every juror."""
        own_steps = [step for step in self.steps if step.name.startswith(juror) or len(self.steps) == 1]
        return own_steps[-1].views if own_steps else ()
