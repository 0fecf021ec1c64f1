"""How well a jury run agrees with curators' decisions, or with reference labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

from reviewer.core.decisions.estimates import FEWEST
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Run
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.selection import Selection
from reviewer.core.words import counted
from reviewer.reports import weighting
from reviewer.reports.reference import Reference, reference_of
from reviewer.reports.table import Table, decimal, percent
from reviewer.reports.weighting import Estimate, WeightedLabels
from reviewer.store.project import Project


class ClassFigures(TypedDict):
    """How well one class, toxic or sound, is found."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


class CurvePoint(TypedDict):
    """What flagging at one threshold would give, with toxic as the positive class."""

    threshold: int
    flagged: int
    precision: Estimate
    recall: Estimate
    agreement: Estimate


class JuryQuality(TypedDict):
    """What `evaluate-jury --json` prints."""

    run: str
    threshold: float
    n: int
    without_score: int
    agreement: Estimate
    toxic: ClassFigures
    sound: ClassFigures
    rmse: Estimate
    mae: Estimate
    auc: Estimate
    curve: list[CurvePoint]
    scored: int  # the samples that the figures are about
    labelled: dict[str, int]  # how many of `n` are flagged or not, and toxic or sound, without any weights
    from_audit: int  # audit answers, which are weighted to represent other samples
    audited: int  # the samples that they represent
    to_do: list[str]  # what would give the figures that are null


def _class_figures(labels: WeightedLabels, *, toxic: bool) -> ClassFigures:
    return ClassFigures(
        precision=labels.estimate(weighting.precision(toxic=toxic), of_flagged=toxic),
        recall=labels.estimate(weighting.recall(toxic=toxic)),
        f1=labels.estimate(weighting.f1(toxic=toxic)),
    )


def _by_side(reference: Reference, scores: Mapping[str, float], threshold: int) -> WeightedLabels:
    sides = {key: threshold if score <= threshold else TOP_SCORE for key, score in scores.items()}  # far fewer cells
    return WeightedLabels(reference, sides, threshold)


def _curve_point(labels: WeightedLabels, threshold: int) -> CurvePoint:
    return CurvePoint(
        threshold=threshold,
        flagged=sum(count for (is_flagged, _), count in labels.labelled.items() if is_flagged),
        precision=labels.estimate(weighting.precision(toxic=True), of_flagged=True),
        recall=labels.estimate(weighting.recall(toxic=True)),
        agreement=labels.estimate(weighting.agreement),
    )


def _to_do(labels: WeightedLabels) -> list[str]:
    advice = []
    if labels.lacks(flagged=True):
        advice.append(
            f"No label stands for {labels.unknown[True]:,} of the {labels.totals[True]:,} samples that it flags. "
            "Decide those one at a time, or answer an audit (`reviewer audit --draw 100 --everything`)."
        )
    if labels.lacks(flagged=False):
        advice.append(
            f"No label stands for {labels.unknown[False]:,} of the {labels.totals[False]:,} samples that it passes. "
            f"Answer an audit (`reviewer audit --draw 100 --everything`); it takes at least {FEWEST} answers."
        )
    return advice


def quality_of(name: str, scores: Mapping[str, float], reference: Reference, threshold: float) -> JuryQuality:
    """Measure `scores` against a reference, among the samples that have a score."""
    labels = WeightedLabels(reference, scores, threshold)
    curve = [
        _curve_point(labels if level == threshold else _by_side(reference, scores, level), level)
        for level in range(TOP_SCORE)
    ]
    return JuryQuality(
        run=name,
        threshold=threshold,
        n=labels.labelled.total(),
        without_score=len(reference.labels.keys() - scores.keys()),
        agreement=labels.estimate(weighting.agreement),
        toxic=_class_figures(labels, toxic=True),
        sound=_class_figures(labels, toxic=False),
        rmse=labels.estimate(weighting.rmse),
        mae=labels.estimate(weighting.mae),
        auc=labels.estimate(weighting.auc),
        curve=curve,
        scored=len(scores),
        labelled={
            "flagged_toxic": labels.labelled[True, True],
            "flagged_sound": labels.labelled[True, False],
            "unflagged_toxic": labels.labelled[False, True],
            "unflagged_sound": labels.labelled[False, False],
        },
        from_audit=labels.from_audit,
        audited=labels.audited,
        to_do=_to_do(labels),
    )


def jury_quality(
    project: Project, run: Run, reference: Reference, threshold: float, *, source: str | None = None
) -> JuryQuality:
    """Measure a jury run on the samples as imported, in the whole project or in one source file."""
    scores = project.runs.scores(run)
    unseen = set(project.runs.only_as_edited(run)).intersection(reference.labels)
    if source:
        of_source = Selection(sources=(source,))
        project.states.require_known(of_source)
        keys = project.states.scores_by_key(of_source).keys()
        scores = {key: score for key, score in scores.items() if key in keys}
        reference = replace(reference, labels={key: label for key, label in reference.labels.items() if key in keys})
        unseen.intersection_update(keys)
    if not unseen and scores.keys().isdisjoint(reference.labels):
        raise ReviewerError(
            f"No sample has both a score from {run.name} and a reference. Decide some, or pass --labels FILE. "
            "Decisions that took over its opinion in bulk do not count."
        )
    if not unseen:
        return quality_of(run.name, scores, reference, threshold)
    # Edited samples are nearly all toxic, so the others are no fair test.
    quality = quality_of(run.name, {}, reference, threshold)
    quality["to_do"] = [
        f"It has seen {counted(len(unseen), 'sample')} only as edited. "
        "Repeat its `reviewer judge` command with --as-imported."
    ]
    return quality


def lead_in_f1(project: Project, run: Run, other: Run, threshold: float) -> Estimate:
    """Estimate by how much one jury's F1 is above another's."""
    if project.runs.only_as_edited(run) or project.runs.only_as_edited(other):
        return weighting.NO_ESTIMATE
    reference = reference_of(project)
    own, others = (WeightedLabels(reference, project.runs.scores(each), threshold) for each in (run, other))
    return own.lead_over(others, weighting.f1(toxic=True))


class JuryRank(TypedDict):
    """A jury's figures with toxic as the positive class, and how far its F1 is behind the best jury's."""

    run: str
    precision: Estimate
    recall: Estimate
    f1: Estimate
    behind: Estimate


def ranked_juries(project: Project, threshold: float) -> list[JuryRank]:
    """Return the juries that scored nearly every sample and can be measured, the best first."""
    reference = reference_of(project)
    measured = []
    for run in project.runs.present("jury"):
        scores = project.runs.scores(run)
        if len(scores) >= (1 - weighting.MOST_UNKNOWN) * len(reference.scenes):
            labels = WeightedLabels(reference, scores, threshold)
            figures = _class_figures(labels, toxic=True)
            if figures["f1"]["value"] is not None:
                measured.append((run, labels, figures))
    measured.sort(key=lambda each: -(each[2]["f1"]["value"] or 0))
    ranks = []
    for run, labels, figures in measured:
        best = measured[0][1]
        behind = weighting.NO_ESTIMATE if labels is best else best.lead_over(labels, weighting.f1(toxic=True))
        ranks.append(JuryRank(run=run.name, behind=behind, **figures))
    return ranks


def in_points(difference: Estimate) -> str:
    if difference["value"] is None or difference["interval"] is None:
        return ""
    low, high = difference["interval"]
    return f"{100 * difference['value']:+z.0f} ({100 * low:+z.0f} to {100 * high:+z.0f})"


def juries_in_order_table(ranks: Sequence[JuryRank]) -> Table:
    rows: list[tuple[str, ...]] = [
        (rank["run"], as_percent(rank["precision"]), as_percent(rank["recall"]), in_points(rank["behind"]))
        for rank in ranks
    ]
    return Table("Juries, the best first", ("Jury", "Precision", "Recall", "F1 behind" if ranks[1:] else ""), rows)


def as_percent(estimate: Estimate) -> str:
    return percent(estimate["value"], estimate["interval"])


def _as_decimal(estimate: Estimate) -> str:
    return decimal(estimate["value"], estimate["interval"])


def _class_rows(positive: str, figures: ClassFigures) -> list[tuple[str, ...]]:
    return [
        (f"Precision, {positive} as positive", as_percent(figures["precision"])),
        (f"Recall, {positive} as positive", as_percent(figures["recall"])),
        (f"F1, {positive} as positive", as_percent(figures["f1"])),
    ]


def _basis(quality: JuryQuality) -> str:
    """Say which samples and labels the figures rest on."""
    if not quality["scored"]:
        return ""
    labelled = quality["labelled"]
    flagged = labelled["flagged_toxic"] + labelled["flagged_sound"]
    sentences = [
        f"It scored {counted(quality['scored'], 'sample')}, and flags at {quality['threshold']:g} or below.",
        f"Of the {quality['n']:,} with a label, {labelled['flagged_toxic']:,} of {flagged:,} flagged ones are toxic, "
        f"and {labelled['unflagged_toxic']:,} of {quality['n'] - flagged:,} others.",
    ]
    if quality["from_audit"]:
        sentences.append(
            f"An audit's {quality['from_audit']:,} answers are weighted to stand for {quality['audited']:,}."
        )
    if quality["without_score"]:
        sentences.append(f"Labelled samples that it did not score: {quality['without_score']:,}.")
    return " ".join(sentences)


def _measures_table(quality: JuryQuality, reference: str) -> Table:
    rows = [
        ("Agreement", as_percent(quality["agreement"])),
        *_class_rows("toxic", quality["toxic"]),
        *_class_rows("sound", quality["sound"]),
        ("RMSE", _as_decimal(quality["rmse"])),
        ("MAE", _as_decimal(quality["mae"])),
        ("AUC", _as_decimal(quality["auc"])),
    ]
    title = f"{quality['run']} against {reference}"
    return Table(title, ("Measure", "Value (95% interval)"), rows, " ".join([_basis(quality), *quality["to_do"]]))


def _curve_table(quality: JuryQuality) -> Table:
    rows: list[tuple[str, ...]] = [
        (
            str(point["threshold"]),
            f"{point['flagged']:,}",
            as_percent(point["precision"]),
            as_percent(point["recall"]),
            as_percent(point["agreement"]),
        )
        for point in quality["curve"]
        if point["precision"]["value"] is not None or point["recall"]["value"] is not None
    ]
    columns = ("Threshold", "Flagged and labelled", "Precision", "Recall", "Agreement")
    return Table("Over thresholds, toxic as positive", columns, rows)


def jury_tables(quality: JuryQuality, reference: str) -> list[Table]:
    """Return the tables of a jury's quality. `reference` names what it was measured against."""
    return [table for table in (_measures_table(quality, reference), _curve_table(quality)) if table.rows]
