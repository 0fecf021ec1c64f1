"""The questions that are put to the jurors and to the judge."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewer.core.results.verdict import CAUSES, JURORS, Juror, Opinion
from reviewer.core.scenes.view import ViewKind
from reviewer.core.words import listed
from reviewer.engines.jury.evidence import Evidence, JurorViews
from reviewer.engines.jury.replies import ExistenceOpinion, JurorReply, Ruling, TextOpinion, UniquenessOpinion
from reviewer.engines.runs.tasks import picture_of
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Message, Picture, Question

JUDGE = "judge"  # the name of its prompt and of its step
PROMPT_NAMES = (*JURORS, JUDGE)

_MAX_TAGS_NAMED = 40  # in a view's caption
_REPLY_TYPES: dict[Juror, type[JurorReply]] = {
    "logic": TextOpinion,
    "consistency": TextOpinion,
    "distinguishability": ExistenceOpinion,
    "ambiguity": UniquenessOpinion,
}
_CAPTIONS: dict[ViewKind, str] = {
    "photo": "a photo",
    "render": "a rendering of the scan",
    "sheet": "a contact sheet of crops, each under its object's name",
    "plan": "a plan of the room with every object's id; north is +y and up, east is +x",
}


def _conclusion(opinion: Opinion) -> str:
    return opinion.rationale or "No opinion."


def _reasons(opinion: Opinion) -> list[str]:
    return [*(view.rationale for view in opinion.views), _conclusion(opinion)]


def _scores_by_view(opinion: Opinion) -> Sequence[tuple[float | None, int]]:
    """Pair each score with its view's number, best first. Without any, the juror's own score is view 0."""
    pairs = [(view.score, number) for number, view in enumerate(opinion.views, 1) if view.score is not None]
    if not pairs:
        return [(opinion.score, 0)]
    return sorted(pairs, reverse=True)


def _jurors_message(opinions: Mapping[Juror, Opinion]) -> str:
    """Write the four opinions as JSON, in the layout that Refer-Judge hands to its judge."""
    existence = opinions["distinguishability"]
    uniqueness = opinions["ambiguity"]
    message = {
        "JUDGE MESSAGES": {
            "Distinguishability": _scores_by_view(existence),
            "Ambiguity": [view.score for view in uniqueness.views] or [uniqueness.score],
            "Logical": opinions["logic"].score,
            "Consistency": opinions["consistency"].score,
        },
        "RATIONALE MESSAGES": {
            "Existence": _reasons(existence),
            "Uniqueness": _reasons(uniqueness),
            "Logic": _conclusion(opinions["logic"]),
            "Consistency": _conclusion(opinions["consistency"]),
        },
    }
    return json.dumps(message, ensure_ascii=False, indent=1)


@dataclass(frozen=True)
class Questions:
    """Writes the questions about one sample."""

    evidence: Evidence
    prompts: Prompts

    def to_juror(self, juror: Juror, shown: JurorViews | None, doubts: Sequence[str] = ()) -> Question[JurorReply]:
        """Write a juror's question. With `doubts` about the first answer, write the second question."""
        evidence = self.evidence
        pictures = evidence.scene_pictures
        views = shown.views if shown else []
        text = self.prompts.render(
            juror,
            description=evidence.description,
            wanted=len(evidence.targets),  # a juror learns how many objects should fit, and not which
            views=len(views),
            objects=evidence.table(shown) if shown else [],
            doubts=list(doubts),
        )
        parts: list[str | Picture] = [text]
        for number, view in enumerate(views, 1):
            marked = listed(dict.fromkeys(tag.text for tag in view.tags), _MAX_TAGS_NAMED) or "nothing"
            parts.append(f"View {number}: {_CAPTIONS[view.kind]}. Marked: {marked}.")
            parts.append(picture_of(pictures, view))
        step = f"{juror} again" if doubts else juror
        return Question(step, (Message.from_user(*parts),), _REPLY_TYPES[juror])

    def to_judge(self, opinions: Mapping[Juror, Opinion], rivals: Sequence[int]) -> Question[Ruling]:
        evidence = self.evidence
        text = self.prompts.render(
            JUDGE,
            description=evidence.description,
            targets=list(map(evidence.scene.name, evidence.targets)),
            rivals=list(map(evidence.scene.name, rivals)),
            existence=opinions["distinguishability"].score,
            uniqueness=opinions["ambiguity"].score,
            message=_jurors_message(opinions),
            causes=CAUSES,
        )
        return Question(JUDGE, (Message.from_user(text),), Ruling)
