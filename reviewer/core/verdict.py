"""What a jury run says of a sample.

The classes that workers send back have no slots, which would make pickling them several times slower.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from reviewer.core.faults import Cause
from reviewer.core.view import Gaze, View

TOP_SCORE = 10  # sound; 0 is toxic
Juror: TypeAlias = Literal["logic", "consistency", "distinguishability", "ambiguity"]
JURORS: tuple[Juror, ...] = get_args(Juror)

SpanRole: TypeAlias = Literal[
    "target",  # names the sample's targets
    "attribute",  # says something of them without a landmark
    "landmark",
    "facing",  # names what the reader is told to face
    "standing",  # or to stand at
    "unchecked",
]


@dataclass(frozen=True, slots=True)
class ViewOpinion:
    """What a juror says of one picture."""

    view: int  # an index into the verdict's views
    score: float | None
    rationale: str
    rivals: tuple[int, ...] = ()


@dataclass(frozen=True)
class Opinion:
    """What one juror says. Without a score it is "cannot tell", or, with a failure, no opinion at all."""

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
    """One candidate against every clause: how true each is, and the landmarks that make it so."""

    object_id: int
    chance: float
    truths: tuple[float | None, ...]
    landmarks: tuple[tuple[int, ...], ...]


class TextSpan(NamedTuple):
    """A stretch of the description, in characters, and the part that it plays.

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
    spans: tuple[TextSpan, ...] = ()  # where two overlap, the later one holds
    comparisons: tuple[int, ...] = ()  # the indices of the clauses that compare distances, as "closest to" does
    rewrite: str | None = None  # a new description, from which the engine found the target without being told it
    gaze: Gaze | None = None  # where the description tells its reader which way to look

    @classmethod
    def failed(cls, reason: str) -> "Verdict":
        return cls(None, rationale=reason)

    @property
    def failure(self) -> str | None:
        """Why it is no opinion, if it is none."""
        if self.score is not None:
            return None
        return self.rationale or "No reason was given."

    def opinion(self, juror: Juror) -> Opinion | None:
        return next((opinion for opinion in self.opinions if opinion.juror == juror), None)

    def views_of(self, juror: str) -> tuple[int, ...]:
        """The indices of the views that a juror last saw. Where one step stands for all jurors, they are its views."""
        own_steps = [step for step in self.steps if step.name.startswith(juror) or len(self.steps) == 1]
        return own_steps[-1].views if own_steps else ()
