"""How well predictions ground a project's samples as imported: the figures and tables of both papers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired, TypeAlias, TypedDict

from reviewer.core.box import Box
from reviewer.core.decisions.estimates import Interval
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.core.selection import Selection
from reviewer.core.words import counted
from reviewer.engines.geometry.parse.terms import read_terms
from reviewer.engines.outside_boxes import outside_boxes
from reviewer.export.difficulty import rule_name, unique_flags
from reviewer.reports.flags import scores_for_flags
from reviewer.reports.statistics import difference_interval, share, share_interval
from reviewer.reports.table import Table, percent
from reviewer.store.project import Project
from reviewer.store.tables import meta

Picks: TypeAlias = Mapping[str, Box | None]  # one model's box for each key
_Part: TypeAlias = Literal["unique", "multiple", "overall"]

THRESHOLDS = (1, 2, 3, 4)  # the scores at which the toxic and purified sets are drawn
_MOST_NOUNS = 6  # descriptions with more are counted with these
_PARTS: tuple[_Part, ...] = ("unique", "multiple", "overall")
_COLUMNS = ("Samples", "n", "Predictions", "Acc@0.25", "Acc@0.5")

# Of `n` samples, how many were hit with an IoU of at least 0.25, and of at least 0.5.
Accuracy = TypedDict(
    "Accuracy",
    {
        "n": int,
        "approximate": int,  # of those samples, how many have only an approximate true box; above 0, so are the figures
        "hits@0.25": int,
        "acc@0.25": float | None,
        "interval@0.25": Interval,
        "hits@0.5": int,
        "acc@0.5": float | None,
        "interval@0.5": Interval,
        # For every model but the first: of its accuracy less the first's.
        "difference_interval@0.25": NotRequired[Interval],
        "difference_interval@0.5": NotRequired[Interval],
    },
)


class ByUniqueness(TypedDict):
    """The accuracy on some samples, and on the unique and the multiple ones among them."""

    overall: Accuracy
    unique: Accuracy
    multiple: Accuracy


class AtThreshold(TypedDict):
    """The accuracy on the samples that a jury scored at or below a threshold, and on those above it."""

    toxic: ByUniqueness
    purified: ByUniqueness


class ModelFigures(ByUniqueness):
    """All figures of one run, or of one file of predictions."""

    name: str
    without_prediction: int
    without_score: int
    without_true_box: int
    unmatched_predictions: int
    visual_difficulty: dict[str, Accuracy]  # "low" and "high"
    nouns: dict[str, Accuracy]  # by how many the description has
    thresholds: dict[str, AtThreshold]  # empty without a jury


class Evaluation(ModelFigures):
    """What `evaluate --json` prints: the first model's figures, with any further models' under `others`."""

    others: list[ModelFigures]
    unique_rule: str
    jury: str | None


@dataclass(frozen=True, slots=True)
class Truth:
    """The right answer for one sample, and the groups that it is counted in."""

    key: str
    scene_id: str
    boxes: tuple[Box, ...]  # none where the scene or the object is missing
    unique: bool
    has_distractors: bool
    nouns: int
    is_approximate: bool = False  # one of its boxes is


def _truth(sample: Sample, scene: Scene | None, *, unique: bool) -> Truth:
    targets = [scene.by_id[target] for target in sample.targets if target in scene.by_id] if scene else []
    return Truth(
        key=sample.key,
        scene_id=sample.scene_id,
        boxes=tuple(target.box for target in targets),
        unique=unique,
        has_distractors=bool(scene and targets and scene.classmates(targets[0].id)),
        nouns=sum(term.kind == "noun" for term in read_terms(sample.description)),
        is_approximate=any(target.is_approximate for target in targets),
    )


def truths(project: Project, selection: Selection) -> list[Truth]:
    """Return the ground truth of the selected samples, except those with no target and so no box to hit."""
    chosen = set(project.states.select(selection))
    label_map = project.meta.get(meta.LABEL_MAP)
    scene_of = cache(project.scenes.as_imported)
    found = []
    for source in project.samples.sources():
        states = list(project.states.each(Selection(sources=(source.name,))))
        unique = unique_flags((state.source for state in states), label_map)
        for state in states:
            sample = state.source
            if state.id in chosen and sample.targets:
                found.append(_truth(sample, scene_of(sample.scene_id), unique=unique[sample.key]))
    return found


def _best_iou(pick: Box | None, boxes: Iterable[Box]) -> float:
    if pick is None:
        return 0.0
    return max((pick.iou(box) for box in boxes), default=0.0)


def ious(rows: Iterable[Truth], picks: Picks) -> dict[str, float]:
    """Return each sample's best IoU by key, with 0 for a sample that has no pick."""
    return {row.key: _best_iou(picks.get(row.key), row.boxes) for row in rows}


class _Overlaps(NamedTuple):
    """A model's IoU for each key, and that of the model that it is compared with."""

    own: Mapping[str, float]
    baseline: Mapping[str, float] | None


def _accuracy(rows: Iterable[Truth], overlaps: _Overlaps) -> Accuracy:
    keys = {row.key: row for row in rows}
    rooms = [row.scene_id for row in keys.values()]

    def hits(ious: Mapping[str, float], least: float) -> list[bool]:
        return [ious[key] >= least for key in keys]

    loose = hits(overlaps.own, 0.25)
    tight = hits(overlaps.own, 0.5)
    accuracy: Accuracy = {
        "n": len(keys),
        "approximate": sum(row.is_approximate for row in keys.values()),
        "hits@0.25": sum(loose),
        "acc@0.25": share(sum(loose), len(keys)),
        "interval@0.25": share_interval(loose, rooms),
        "hits@0.5": sum(tight),
        "acc@0.5": share(sum(tight), len(keys)),
        "interval@0.5": share_interval(tight, rooms),
    }
    if overlaps.baseline is not None:
        accuracy["difference_interval@0.25"] = difference_interval(loose, hits(overlaps.baseline, 0.25), rooms)
        accuracy["difference_interval@0.5"] = difference_interval(tight, hits(overlaps.baseline, 0.5), rooms)
    return accuracy


def _by_uniqueness(rows: Sequence[Truth], overlaps: _Overlaps) -> ByUniqueness:
    return ByUniqueness(
        overall=_accuracy(rows, overlaps),
        unique=_accuracy((row for row in rows if row.unique), overlaps),
        multiple=_accuracy((row for row in rows if not row.unique), overlaps),
    )


def _by_nouns(rows: Sequence[Truth], overlaps: _Overlaps) -> dict[str, Accuracy]:
    """Group the accuracy by number of nouns. A description without a known noun counts as having one."""
    groups = {"1": [row for row in rows if row.nouns <= 1]}
    for count in range(2, _MOST_NOUNS):
        groups[str(count)] = [row for row in rows if row.nouns == count]
    groups[f"{_MOST_NOUNS}+"] = [row for row in rows if row.nouns >= _MOST_NOUNS]
    return {name: _accuracy(group, overlaps) for name, group in groups.items()}


def _by_threshold(rows: Sequence[Truth], overlaps: _Overlaps, scores: Mapping[str, float]) -> dict[str, AtThreshold]:
    if not scores:
        return {}
    scored = [row for row in rows if row.key in scores]
    return {
        str(threshold): AtThreshold(
            toxic=_by_uniqueness([row for row in scored if scores[row.key] <= threshold], overlaps),
            purified=_by_uniqueness([row for row in scored if scores[row.key] > threshold], overlaps),
        )
        for threshold in THRESHOLDS
    }


def evaluate(
    name: str, rows: Sequence[Truth], picks: Picks, scores: Mapping[str, float], *, baseline: Picks | None = None
) -> ModelFigures:
    """Compute one model's figures. `scores` are a jury's, and split the samples into toxic and purified."""
    overlaps = _Overlaps(ious(rows, picks), None if baseline is None else ious(rows, baseline))
    return {
        "name": name,
        **_by_uniqueness(rows, overlaps),
        "without_prediction": sum(picks.get(row.key) is None for row in rows),
        "without_score": sum(row.key not in scores for row in rows),
        "without_true_box": sum(not row.boxes for row in rows),
        "unmatched_predictions": len(picks.keys() - overlaps.own.keys()),
        "visual_difficulty": {
            "low": _accuracy((row for row in rows if not row.has_distractors), overlaps),
            "high": _accuracy((row for row in rows if row.has_distractors), overlaps),
        },
        "nouns": _by_nouns(rows, overlaps),
        "thresholds": _by_threshold(rows, overlaps, scores),
    }


def gather_picks(
    project: Project, files: Sequence[Path], runs: Sequence[str], warn: Callable[[str], None] = lambda note: None
) -> dict[str, Picks]:
    """Return each model's boxes under a unique name. With no files or runs, use the leading grounding run."""
    chosen_runs = [project.runs.find(name, "ground") for name in runs]
    if not files and not runs:
        chosen_runs = [project.runs.find(None, "ground")]
    models: dict[str, Picks] = {}
    for path in files:
        name = str(path) if path.name in models else path.name
        _, models[name], notes = outside_boxes(project, path)
        for note in notes:
            warn(note)
    for run in chosen_runs:
        name = f"{run.name} ({run.id})" if run.name in models else run.name
        models[name] = project.runs.picks(run)
    return models


def evaluate_all(
    project: Project,
    models: Mapping[str, Picks],
    selection: Selection,
    jury: str | None = None,
    *,
    answered_only: bool = False,
) -> Evaluation:
    """Evaluate every model. With `answered_only`, count only the samples for which all of them have a box."""
    rows = truths(project, selection)
    if answered_only:
        rows = [row for row in rows if all(picks.get(row.key) for picks in models.values())]
    run = project.runs.find(jury, "jury") if jury or project.runs.shown("jury") else None
    scores = project.runs.scores(run) if run else {}
    jury_name = run.name if run else None
    if jury is None and len(project.runs.scoring.runs) > 1:
        scores = scores_for_flags(project)
        jury_name = project.runs.scoring_in_words()
    (first_name, first_picks), *later = models.items()
    return {
        **evaluate(first_name, rows, first_picks, scores),
        "others": [evaluate(name, rows, picks, scores, baseline=first_picks) for name, picks in later],
        "unique_rule": rule_name(project.meta.get(meta.LABEL_MAP)),
        "jury": jury_name,
    }


def _difference(value: float | None, baseline: float | None, interval: Interval | None) -> str:
    """Format the difference from a baseline in percentage points, if there is one."""
    if value is None or baseline is None or interval is None:
        return ""
    low, high = interval
    return f"  {100 * (value - baseline):+z.1f} ({100 * low:+z.1f} to {100 * high:+z.1f})"


def qualified(cell: str, accuracy: Accuracy) -> str:
    """Put "about" before a figure that was measured against approximate boxes."""
    return f"about {cell}" if accuracy["approximate"] and cell != percent(None) else cell


def approximation_note(count: int) -> str:
    """Say why figures are approximate, given how many samples have no true box. Return "" if none is."""
    if not count:
        return ""
    return (
        f"IoU is approximate for {counted(count, 'sample')}, and may be far off: instance_id_to_loc centres a box on "
        "the mean of its points. Import the scans or pcd_with_global_alignment for exact figures."
    )


def _cells(accuracy: Accuracy, baseline: Accuracy | None = None) -> tuple[str, str]:
    loose = percent(accuracy["acc@0.25"], accuracy["interval@0.25"])
    tight = percent(accuracy["acc@0.5"], accuracy["interval@0.5"])
    if baseline:
        loose += _difference(accuracy["acc@0.25"], baseline["acc@0.25"], accuracy.get("difference_interval@0.25"))
        tight += _difference(accuracy["acc@0.5"], baseline["acc@0.5"], accuracy.get("difference_interval@0.5"))
    return qualified(loose, accuracy), qualified(tight, accuracy)


def _table(title: str, models: Sequence[ModelFigures], groups: Mapping[str, Sequence[Accuracy]], note: str) -> Table:
    """Tabulate `groups`, which hold each model's accuracy. Later models are compared with the first."""
    first_name, *other_names = (model["name"] for model in models)
    rows: list[tuple[str, ...]] = []
    sizes = []
    for group, (first, *others) in groups.items():
        if first["n"] == 0:
            continue
        sizes += [first["n"]] * len(models)
        rows.append((group, f"{first['n']:,}", first_name, *_cells(first)))
        for name, accuracy in zip(other_names, others, strict=True):
            rows.append(("", "", name, *_cells(accuracy, baseline=first)))
    return Table(title, _COLUMNS, rows, note, sizes)


def _main_table(result: Evaluation, models: Sequence[ModelFigures]) -> Table:
    notes = [
        f"{model['name']}: {model['overall']['hits@0.25']:,} and {model['overall']['hits@0.5']:,} hits; "
        f"{counted(model['without_prediction'], 'sample')} without a prediction counted as misses."
        for model in models
    ]
    if result["without_true_box"]:
        notes.append(f"{counted(result['without_true_box'], 'sample')} without a true box also count as misses.")
    notes.append(f"Unique and multiple by {result['unique_rule']}.")
    if caution := approximation_note(result["overall"]["approximate"]):
        notes.append(caution)
    groups: dict[str, list[Accuracy]] = {part: [model[part] for model in models] for part in _PARTS}
    return _table("Grounding accuracy", models, groups, " ".join(notes))


def _difficulty_table(models: Sequence[ModelFigures]) -> Table:
    groups = {level: [model["visual_difficulty"][level] for model in models] for level in ("low", "high")}
    note = "High: the scene has another object with the target's label."
    return _table("By visual difficulty", models, groups, note)


def _nouns_table(models: Sequence[ModelFigures]) -> Table:
    groups = {count: [model["nouns"][count] for model in models] for count in models[0]["nouns"]}
    return _table("By number of nouns", models, groups, "Counted with the geometry engine's vocabulary of objects.")


def _thresholds_table(result: Evaluation, models: Sequence[ModelFigures]) -> Table:
    groups = {}
    for threshold in result["thresholds"]:
        sets = [model["thresholds"][threshold] for model in models]
        groups[f"≤ {threshold}: toxic"] = [of_model["toxic"]["overall"] for of_model in sets]
        for part in _PARTS:
            groups[f"≤ {threshold}: purified, {part}"] = [of_model["purified"][part] for of_model in sets]
    jury = result["jury"]
    note = (
        f"Toxic: scored at or below the threshold by {jury}. "
        f"In neither, for want of a score: {result['without_score']:,}."
    )
    engines = [model["name"].partition(" ")[0] for model in models]
    if jury in engines:
        note += f" Caution: {jury} both drew these sets and grounds them, so its gain is no sign that cleaning helps."
    return _table("On the toxic and purified sets", models, groups, note)


def grounding_tables(result: Evaluation) -> list[Table]:
    models = [result, *result["others"]]
    tables = [_main_table(result, models), _difficulty_table(models), _nouns_table(models)]
    if result["thresholds"]:
        tables.append(_thresholds_table(result, models))
    return tables
