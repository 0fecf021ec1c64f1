"""How well a jury run agrees with curators' decisions, or with reference labels."""

from collections.abc import Callable, Mapping
from typing import TypedDict

import numpy as np

from reviewer.core.box import Array
from reviewer.core.decision import blind_finding, fault_found
from reviewer.core.errors import ReviewerError
from reviewer.core.records import standing
from reviewer.core.run import Run
from reviewer.core.statistics import auc, bootstrap, share, wilson
from reviewer.core.table import Interval, Table, decimal, percent
from reviewer.core.verdict import TOP_SCORE
from reviewer.formats.predictions import Label
from reviewer.store.project import Project

_FEW = 30  # samples; with fewer, the table says that the figures mean little


class Estimate(TypedDict):
    """A figure with its 95% interval."""

    value: float | None
    interval: Interval | None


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


def decision_labels(project: Project, *, blind_only: bool = False) -> dict[str, Label]:
    """The curators' decisions as reference labels, where they say whether a sample is toxic."""
    labels = {}
    for key, history in project.decisions.by_key().items():
        toxic = blind_finding(history) if blind_only else fault_found(standing(history))
        if toxic is not None:
            labels[key] = Label(toxic)
    return labels


def _proportion(hits: Array) -> Estimate:
    value = share(hits.sum(), len(hits))
    return Estimate(value=value, interval=wilson(value or 0, len(hits)))


def _resampled(measure: Callable[[Array], float | None], count: int) -> Estimate:
    """`measure` takes the numbers of the rows to measure."""
    return Estimate(value=measure(np.arange(count)), interval=bootstrap(measure, range(count)))


def _class_figures(predicted: Array, actual: Array) -> ClassFigures:
    both = predicted & actual

    def f1(rows: Array) -> float | None:
        return share(2 * both[rows].sum(), predicted[rows].sum() + actual[rows].sum())

    return ClassFigures(
        precision=_proportion(actual[predicted]),
        recall=_proportion(predicted[actual]),
        f1=_resampled(f1, len(predicted)),
    )


def _curve_point(scores: Array, toxic: Array, threshold: int) -> CurvePoint:
    flagged = scores <= threshold
    return CurvePoint(
        threshold=threshold,
        flagged=int(flagged.sum()),
        precision=_proportion(toxic[flagged]),
        recall=_proportion(flagged[toxic]),
        agreement=_proportion(flagged == toxic),
    )


def _is_toxic(label: Label, threshold: float) -> bool:
    if label.toxic is not None:
        return label.toxic
    return label.score is not None and label.score <= threshold


def _reference_score(label: Label) -> float:
    if label.score is not None:
        return label.score
    return 0 if label.toxic else TOP_SCORE


def jury_quality(project: Project, run: Run, labels: Mapping[str, Label], threshold: float) -> JuryQuality:
    """Where a label has no graded score, sound counts as 10 and toxic as 0 in RMSE and MAE."""
    given = project.runs.scores(run)
    labelled = [key for key, label in labels.items() if label.toxic is not None or label.score is not None]
    keys = [key for key in labelled if key in given]
    if not keys:
        raise ReviewerError(
            f"No sample has both a score from {run.name} and a reference. Decide some, or pass --labels FILE."
        )
    count = len(keys)
    scores = np.array([given[key] for key in keys])
    toxic = np.array([_is_toxic(labels[key], threshold) for key in keys])
    errors = scores - [_reference_score(labels[key]) for key in keys]
    flagged = scores <= threshold
    return JuryQuality(
        run=run.name,
        threshold=threshold,
        n=count,
        without_score=len(labelled) - count,
        agreement=_proportion(flagged == toxic),
        toxic=_class_figures(flagged, toxic),
        sound=_class_figures(~flagged, ~toxic),
        rmse=_resampled(lambda rows: float(np.sqrt((errors[rows] ** 2).mean())), count),
        mae=_resampled(lambda rows: float(np.abs(errors[rows]).mean()), count),
        auc=_resampled(lambda rows: auc(scores[rows], toxic[rows]), count),
        curve=[_curve_point(scores, toxic, level) for level in range(TOP_SCORE)],
    )


def _as_percent(estimate: Estimate) -> str:
    return percent(estimate["value"], estimate["interval"])


def _as_decimal(estimate: Estimate) -> str:
    return decimal(estimate["value"], estimate["interval"])


def _class_rows(positive: str, figures: ClassFigures) -> list[tuple[str, ...]]:
    return [
        (f"Precision, {positive} as positive", _as_percent(figures["precision"])),
        (f"Recall, {positive} as positive", _as_percent(figures["recall"])),
        (f"F1, {positive} as positive", _as_percent(figures["f1"])),
    ]


def _measures_table(quality: JuryQuality, reference: str) -> Table:
    rows = [
        ("Agreement", _as_percent(quality["agreement"])),
        *_class_rows("toxic", quality["toxic"]),
        *_class_rows("sound", quality["sound"]),
        ("RMSE", _as_decimal(quality["rmse"])),
        ("MAE", _as_decimal(quality["mae"])),
        ("AUC", _as_decimal(quality["auc"])),
    ]
    note = (
        f"{quality['n']:,} samples, flagged at {quality['threshold']:g} or below; "
        f"{quality['without_score']:,} more had no score."
    )
    if quality["n"] < _FEW:
        note += " With so few, the figures and their intervals say little."
    return Table(f"{quality['run']} against {reference}", ("Measure", "Value (95% interval)"), rows, note)


def _curve_table(quality: JuryQuality) -> Table:
    rows: list[tuple[str, ...]] = [
        (
            str(point["threshold"]),
            f"{point['flagged']:,}",
            _as_percent(point["precision"]),
            _as_percent(point["recall"]),
            _as_percent(point["agreement"]),
        )
        for point in quality["curve"]
    ]
    columns = ("Threshold", "Flagged", "Precision", "Recall", "Agreement")
    return Table("Over thresholds, toxic as positive", columns, rows)


def jury_tables(quality: JuryQuality, reference: str) -> list[Table]:
    """`reference` says in words what the jury was measured against."""
    return [_measures_table(quality, reference), _curve_table(quality)]
