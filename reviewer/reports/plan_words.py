"""The plan in words, as the terminal and the overview both give it."""

from reviewer.core.words import counted
from reviewer.reports.jury_quality import juries_in_order_table
from reviewer.reports.plan import PAYS, AuditProgress, Choice, Plan, Step
from reviewer.reports.release import readers
from reviewer.reports.table import Table

TITLES = {
    Step.SOUND_OUT: "Sound out",
    Step.REVIEW: "Review",
    Step.THE_REST: "The rest",
    Step.CHECK: "Check the release",
}
_ALONE = (
    "Nobody is asked about a row whose target they have seen, so you cannot check what you review. "
    "That takes a colleague, or a model that gave no scores."
)
_ADVICE = "In a trial, dropping at 3 trained a small model a little better, and dropping more did not."


def duration(hours: float) -> str:
    return counted(max(round(60 * hours), 1), "minute") if hours < 1 else f"{hours:.1f} hours"


def _progress(sample: AuditProgress) -> str:
    said = f"{sample.answered:,} of {sample.size:,} rows are answered."
    if sample.seen_by_all:
        said += f" Another {sample.seen_by_all:,} need a reader who has not seen their targets."
    return said


def _sounding(plan: Plan) -> list[str]:
    if not plan.sounding.audit:
        first = (
            f"Before you look at the rooms, find the objects of {plan.sounding.size} random rows without being told. "
            "That shows how many are toxic, which is to say false or unclear, and how far the scores can be trusted."
        )
        return [first]
    rates = [f"{file.name}: {file.source_in_words} are toxic." for file in plan.files if file.source_in_words]
    return [_progress(plan.sounding), *rates]


def _review(plan: Plan) -> list[str]:
    waiting = f"Left for a second look, as missed blind or unsure: {counted(plan.waiting, 'row')}."
    return [*_lineups(plan), waiting] if plan.waiting else _lineups(plan)


def _lineups(plan: Plan) -> list[str]:
    review = plan.review
    if not review.pays_for:
        return [f"More review no longer pays: an hour would remove fewer than {PAYS} toxic rows."]
    stop = f"After {duration(review.pays_for)} more, an hour removes fewer than {PAYS}, and review no longer pays."
    if not review.lineups:
        return ["The hours at hand are spent.", stop]
    pace = f"{'your' if review.is_own_pace else 'a guessed'} pace of {review.seconds_a_flag:.0f} s a flag"
    first = (
        f"The best {counted(review.lineups, 'line-up')} hold {counted(review.flags, 'flag')}, and take "
        f"{duration(review.hours)} at {pace}. That removes about {review.removes:,} toxic rows, {plan.basis}."
    )
    return [first, stop]


def choice_in_words(threshold: float | None) -> str:
    return "Keep them all" if threshold is None else f"Drop at {threshold:g} or less"


def _rest(plan: Plan) -> list[str]:
    if plan.has_chosen:
        return [f"Chosen for the rows that nobody has reviewed: {choice_in_words(plan.threshold).lower()}."]
    return [f"Keep the rows that nobody will review, or drop the worst by their scores. {_ADVICE}"]


def _check(plan: Plan) -> list[str]:
    if not plan.checking.audit:
        first = f"Have {plan.checking.size} random rows of the release read blind, edited ones among them."
        return [first, _ALONE] if plan.works_alone else [first]
    findings = [sentence for file in plan.files for sentence in (file.of_the_release, file.of_the_edits)]
    read = [f"Of that sample, {readers(file.release)}." for file in plan.files if file.release.models]
    return [_progress(plan.checking), *findings, *read]


def step_in_words(plan: Plan, step: Step) -> str:
    writers = {Step.SOUND_OUT: _sounding, Step.REVIEW: _review, Step.THE_REST: _rest, Step.CHECK: _check}
    return " ".join(writers[step](plan))


def choice_cells(choice: Choice) -> tuple[str, ...]:
    toxic, low, high = choice.toxic_left
    return (
        f"{choice.dropped:,}",
        f"{toxic:,} ({low:,} to {high:,})",
        f"{choice.sound_lost:,}",
        f"{choice.objects_lost:,}",
    )


CHOICE_COLUMNS = ("Dropped", "Toxic rows left in", "Sound rows lost", "Objects left undescribed")


def plan_tables(plan: Plan) -> list[Table]:
    steps: list[tuple[str, ...]] = [
        (f"{'>' if step is plan.step else ' '} {step}. {title}", step_in_words(plan, step))
        for step, title in TITLES.items()
    ]
    choices: list[tuple[str, ...]] = [
        (
            choice_in_words(each.threshold),
            *choice_cells(each),
            "advised" if each.threshold == plan.advised_threshold else "",
        )
        for each in plan.rest
    ]
    tables = [
        Table(f"Plan, at step {plan.step} of {len(Step)}", ("Step", ""), steps),
        juries_in_order_table(plan.juries),
        Table(
            "The rest, after that review", ("Unreviewed rows", *CHOICE_COLUMNS, ""), choices, f"Estimated {plan.basis}."
        ),
    ]
    return [table for table in tables if table.rows]
