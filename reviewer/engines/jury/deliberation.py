"""Refer-Judge with a model: four jurors, a check of each answer, a second question where needed, and the judge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.results.verdict import JURORS, Cause, Deliberation, Juror, Verdict, cause_named
from reviewer.core.scenes.view import View, views_in_words
from reviewer.core.words import listed
from reviewer.engines.jury.evidence import Evidence, JurorViews
from reviewer.engines.jury.juror_answer import JurorAnswer
from reviewer.engines.jury.questions import Questions
from reviewer.engines.jury.replies import Ruling, with_names
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Asker

_SOUND_ABOVE = 2 * DEFAULT_THRESHOLD  # the score above which a ruling without a known cause counts as sound
_CHECK_STEP = "self-consistency"
_JUDGE_STEP = "district judge"

_Answers: TypeAlias = Mapping[Juror, JurorAnswer]


def _ask_first(questions: Questions, asker: Asker, repeats: int) -> _Answers:
    """Ask all jurors at once, so that none sees another's opinion."""
    evidence = questions.evidence
    shown: dict[Juror, JurorViews] = {"distinguishability": evidence.existence(), "ambiguity": evidence.uniqueness()}
    once = [questions.to_juror(juror, shown.get(juror)) for juror in JURORS]
    answers = iter(asker.ask([replace(question, repeat=repeat) for question in once for repeat in range(repeats)]))
    by_juror = {}
    for juror in JURORS:
        own = [next(answers) for _ in range(repeats)]
        by_juror[juror] = JurorAnswer(juror, own, evidence, shown.get(juror))
    return by_juror


def _second_views(first: JurorAnswer) -> JurorViews | None:
    """Choose the views for a second question: those that mattered most, and new ones in place of the rest."""
    if first.shown is None:
        return None
    keep = first.worst_and_best_views()
    used = first.shown.close
    if first.juror == "distinguishability":
        return first.evidence.existence(keep, used)
    return first.evidence.uniqueness(keep, used, first=[*first.suspects, *first.shown.seen_only_from_above()])


def _ask_again(questions: Questions, asker: Asker, first: _Answers) -> _Answers:
    """Put a second question to the jurors whose first answers are in doubt."""
    shown = {juror: _second_views(answer) for juror, answer in first.items() if answer.doubts}
    if not shown:
        return {}
    answers = asker.ask([questions.to_juror(juror, views, first[juror].doubts) for juror, views in shown.items()])
    return {
        juror: JurorAnswer(juror, [answer], questions.evidence, shown[juror], earlier=first[juror])
        for juror, answer in zip(shown, answers, strict=True)
    }


def _all_views(answers: Sequence[JurorAnswer]) -> list[View]:
    """List every view that a juror was shown, each once."""
    views = []
    for answer in answers:
        if answer.shown:
            views += answer.shown.views
    return list(dict.fromkeys(views))


def _juror_step(answer: JurorAnswer, all_views: list[View]) -> Deliberation:
    opinion = answer.opinion(all_views)
    return Deliberation(
        name=answer.step_name,
        inputs=(answer.juror, _CHECK_STEP) if answer.earlier else (),
        summary=f"No opinion: {opinion.failure}." if opinion.failure else opinion.rationale,
        score=opinion.score,
        views=tuple(map(all_views.index, answer.shown.views)) if answer.shown else (),
    )


def _steps(first: _Answers, second: _Answers, all_views: list[View]) -> tuple[Deliberation, ...]:
    """List the jurors' answers as the steps of a deliberation."""
    doubts = "; ".join(f"{juror}: {listed(first[juror].doubts)}" for juror in second)
    return (
        *(_juror_step(answer, all_views) for answer in first.values()),
        Deliberation(_CHECK_STEP, JURORS, doubts or "No opinion conflicts with itself."),
        *(_juror_step(answer, all_views) for answer in second.values()),
    )


def _cause_of(ruling: Ruling) -> Cause:
    if cause := cause_named(ruling.cause):
        return cause
    return "sound" if ruling.score > _SOUND_ABOVE else "cannot_tell"


def deliberate(evidence: Evidence, prompts: Prompts, asker: Asker, *, repeats: int = 1) -> Verdict:
    """Return the verdict on one sample. It keeps the jurors' opinions even if it has no score."""
    questions = Questions(evidence, prompts)
    first = _ask_first(questions, asker, repeats)
    second = _ask_again(questions, asker, first)
    usable_second = {juror: answer for juror, answer in second.items() if answer.reply}
    final = {**first, **usable_second}

    views = _all_views([*first.values(), *second.values()])
    opinions = {juror: answer.opinion(views) for juror, answer in final.items()}
    unscored = Verdict(
        score=None,
        opinions=tuple(opinions.values()),
        views=tuple(views),
        steps=_steps(first, second, views),
        evidence=views_in_words(views),
    )
    if opinions["distinguishability"].failure and opinions["ambiguity"].failure:
        return replace(unscored, rationale=f"Neither visual juror answered: {opinions['ambiguity'].failure}.")

    confirmed_rivals = final["ambiguity"].rivals
    (from_judge,) = asker.ask([questions.to_judge(opinions, confirmed_rivals)])
    ruling = from_judge.reply
    if ruling is None:
        return replace(unscored, rationale=f"The judge gave no opinion: {from_judge.failure}.")
    rationale = with_names(ruling.rationale, evidence.scene)
    inputs = tuple(answer.step_name for answer in final.values())
    return replace(
        unscored,
        score=ruling.score,
        cause=_cause_of(ruling),
        rationale=rationale,
        rivals=tuple(dict.fromkeys([*evidence.rivals_among(ruling.rivals), *confirmed_rivals])),
        steps=(*unscored.steps, Deliberation(_JUDGE_STEP, inputs, rationale, ruling.score)),
    )
