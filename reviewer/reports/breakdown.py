"""Where the toxic samples are, and how cleaning shifts the make-up of a split."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from reviewer.core.sample import Sample, Source
from reviewer.core.selection import Selection
from reviewer.core.words import WORD, counted
from reviewer.export.plan import DROPPED, KEPT, ExportPlan, RowOutcome
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.descriptions.dataset import Dataset
from reviewer.reports.bands import COMPLEXITY, DISTRACTORS, LENGTH, band_name, band_of
from reviewer.reports.statistics import share, share_interval
from reviewer.reports.table import Table, percent
from reviewer.store.project import Project
from reviewer.store.tables.states import State

# A facet is one way of sorting samples into groups.
_Facet: TypeAlias = Literal["objects in the scene", "class", "words", "distractors", "view dependence"]

_GROUPS_IN_ORDER: dict[_Facet, list[str]] = {
    "objects in the scene": [band_name(band) for band in COMPLEXITY],
    "words": [band_name(band) for band in LENGTH],
    "distractors": [band_name(band) for band in DISTRACTORS],
    "view dependence": ["independent", "dependent"],
}
_CLASSES_SHOWN = 12  # the commonest
_FACETS_OF_FLAGS: tuple[_Facet, ...] = ("objects in the scene", "class", "words")
_FACETS_OF_SHIFT: tuple[_Facet, ...] = ("class", "words", "distractors", "view dependence")


class _SceneLabels:
    """The labels of one scene, which take far less memory than the scene. A missing scene has none."""

    def __init__(self, project: Project, scene_id: str) -> None:
        scene = project.scenes.get(scene_id)
        self.by_id = {item.id: item.label for item in scene.objects} if scene else {}
        self.counts = Counter(item.label for item in scene.distinct) if scene else Counter[str]()


class _Census:
    """How many of some samples fall in each group of each facet."""

    def __init__(self) -> None:
        self.counts: dict[_Facet, Counter[str]] = {facet: Counter() for facet in (*_GROUPS_IN_ORDER, "class")}
        self.rooms: dict[tuple[_Facet, str], Counter[str]] = defaultdict(Counter)  # of each group's samples
        self.size = 0
        self.scenes: set[str] = set()
        self.targets: set[tuple[str, int]] = set()

    def add(self, sample: Sample, dataset: Dataset, labels: _SceneLabels) -> None:
        label = labels.by_id.get(sample.targets[0], sample.label) if sample.targets else sample.label
        distractors = max(labels.counts[label] - 1, 0)
        groups: dict[_Facet, str] = {
            "objects in the scene": band_of(labels.counts.total(), COMPLEXITY),
            "class": label or "none",
            "words": band_of(len(WORD.findall(sample.description)), LENGTH),
            "distractors": band_of(distractors, DISTRACTORS),
            "view dependence": "dependent" if dataset.is_view_dependent(sample.description) else "independent",
        }
        for facet, group in groups.items():
            self.counts[facet][group] += 1
            self.rooms[facet, group][sample.scene_id] += 1
        self.size += 1
        self.scenes.add(sample.scene_id)
        self.targets.update((sample.scene_id, target) for target in sample.targets)

    def groups(self, facet: _Facet) -> Sequence[str]:
        """Return the groups that get a row in a facet's table."""
        counts = self.counts[facet]
        if facet == "class":
            return [label for label, _ in counts.most_common(_CLASSES_SHOWN)]
        return [group for group in _GROUPS_IN_ORDER[facet] if counts[group]]


def _every_sample(project: Project, source: Source) -> Iterator[tuple[State, Dataset, _SceneLabels]]:
    labels: dict[str, _SceneLabels] = {}
    dataset = dataset_of(source)
    for state in project.states.each(Selection(sources=(source.name,))):
        scene_id = state.source.scene_id
        if scene_id not in labels:
            labels[scene_id] = _SceneLabels(project, scene_id)
        yield state, dataset, labels[scene_id]


def _flagged_share_table(facet: _Facet, scored: _Census, flagged: _Census, note: str) -> Table:
    rows: list[tuple[str, ...]] = []
    for group in scored.groups(facet):
        of_flags = list(flagged.rooms[facet, group].elements())
        of_others = list((scored.rooms[facet, group] - flagged.rooms[facet, group]).elements())
        hits = [True] * len(of_flags) + [False] * len(of_others)
        interval = share_interval(hits, of_flags + of_others)
        rows.append((group, f"{len(hits):,}", percent(len(of_flags) / len(hits), interval)))
    sizes = [scored.counts[facet][group] for group in scored.groups(facet)]
    return Table(f"Flagged share by {facet}", (facet.capitalize(), "Samples", "Flagged"), rows, note, sizes)


def toxic_share_tables(project: Project, source: Source, scores: Mapping[str, float], threshold: float) -> list[Table]:
    """Tabulate the flagged share of each group in one file. Return no tables if no sample has a score."""
    scored = _Census()
    flagged = _Census()
    for state, dataset, labels in _every_sample(project, source):
        score = scores.get(state.source.key)
        if score is None:
            continue
        scored.add(state.source, dataset, labels)
        if score <= threshold:
            flagged.add(state.source, dataset, labels)
    if not scored.size:
        return []
    by_whom = project.runs.scoring_in_words()
    note = f"Of {source.name}. Scored {threshold:g} or less when decided, or else now by {by_whom}."
    return [_flagged_share_table(facet, scored, flagged, note) for facet in _FACETS_OF_FLAGS]


def _left_without_description(before: _Census, after: _Census) -> str:
    objects = counted(len(before.targets - after.targets), "object")
    scenes = counted(len(before.scenes - after.scenes), "scene")
    return f"Left without a description: {objects} and {scenes}."


def _shift_table(facet: _Facet, before: _Census, after: _Census) -> Table:
    rows: list[tuple[str, ...]] = []
    for group in before.groups(facet):
        old = before.counts[facet][group] / before.size
        new = share(after.counts[facet][group], after.size)
        points = "–" if new is None else f"{100 * (new - old):+z.1f}"
        rows.append((group, percent(old), percent(new), points))
    note = _left_without_description(before, after) if facet == "class" else ""
    sizes = [before.counts[facet][group] for group in before.groups(facet)]
    return Table(f"Shift in {facet}", (facet.capitalize(), "Source", "Cleaned", "Points"), rows, note, sizes)


def shift_tables(project: Project, source: Source, dropped: Collection[str]) -> list[Table]:
    """Tabulate each group's share of the source and of the cleaned split, which lacks the `dropped` keys."""
    before = _Census()
    after = _Census()
    for state, dataset, labels in _every_sample(project, source):
        before.add(state.source, dataset, labels)
        if state.source.key not in dropped:
            after.add(state.sample, dataset, labels)
    return [_shift_table(facet, before, after) for facet in _FACETS_OF_SHIFT]


def flow_table(plan: ExportPlan) -> Table:
    """Tabulate how many rows of each file have each outcome."""
    totals = plan.counts
    by_file = [Counter(row.outcome for row in file.rows) for file in plan.files]

    def line(name: str, outcomes: Sequence[RowOutcome]) -> tuple[str, ...]:
        counts = [sum(of_file[outcome] for outcome in outcomes) for of_file in by_file]
        share = sum(counts) / max(totals.total(), 1)
        return (name, *(f"{count:,}" for count in counts), percent(share))

    lines = [line("In the source", KEPT + DROPPED)]
    lines += [line(f"dropped: {outcome}", [outcome]) for outcome in DROPPED if totals[outcome]]
    lines += [line(f"kept: {outcome}", [outcome]) for outcome in KEPT if totals[outcome]]
    lines.append(line("In the cleaned split", KEPT))
    file_names = [file.source.name for file in plan.files]
    return Table("Flow of counts", ("Rows", *file_names, "Share"), lines)
