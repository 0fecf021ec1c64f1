"""What becomes of every row and every corrected object in an export, worked out before any file is written."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

from reviewer.core.choices import DEFAULT_THRESHOLD, STATUSES
from reviewer.core.decisions.correction import CorrectedObject
from reviewer.core.decisions.decision import UNDECIDED, Decision
from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample, Source
from reviewer.core.scenes.frame import Frame
from reviewer.core.selection import Selection
from reviewer.core.words import counted, listed
from reviewer.engines.changes import catch_up, notice_photos
from reviewer.engines.standing import one_jury_run
from reviewer.export.edits import RecordEditor
from reviewer.export.origins import BY_THRESHOLD, UNDECIDED_ORIGIN, Origin, origin_of
from reviewer.formats.descriptions.annotations import RowIdentity, dataset_of, repeated_key, row_identities
from reviewer.formats.tables.cells import Changes
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import State

OBJECTS_FILE = "changes/objects.json"

DoubtRule: TypeAlias = Literal["refuse", "keep", "drop"]  # for samples that are in conflict, or lack a score
RowOutcome: TypeAlias = Literal[
    "unreviewed",
    "unsure",
    "accepted",
    "edited",
    "conflict kept",
    "discarded",
    "below threshold",
    "unscored",
    "conflict dropped",
    "not one target",  # an edit left it several targets or none, and its dataset has room for exactly one
]
KEPT: tuple[RowOutcome, ...] = ("unreviewed", "unsure", "accepted", "edited", "conflict kept")
DROPPED: tuple[RowOutcome, ...] = ("discarded", "below threshold", "unscored", "conflict dropped", "not one target")

_OBJECTS_WARNING = f"corrected objects are in {OBJECTS_FILE}; the usual loaders take their boxes from the scans"


class ObjectEntry(BaseModel):
    """The curators' corrections of one object. An uncorrected field is null or empty."""

    scene_id: str
    object_id: int
    box: list[float] | None = None
    label: str | None = None
    other_names: list[str] = []


def object_entry(item: CorrectedObject, frame: Frame) -> ObjectEntry:
    return ObjectEntry(
        scene_id=item.scene_id,
        object_id=item.object_id,
        box=frame.from_standard(item.box).numbers if item.box else None,
        label=item.label,
        other_names=list(item.names),
    )


@dataclass(frozen=True)
class Policy:
    """What an export does with the samples that curators have not settled."""

    threshold: float | None = None  # undecided samples that score this or less are dropped
    conflicts: DoubtRule = "refuse"
    run: str | None = None  # whose scores the threshold applies to; by default the project's choice
    unscored: DoubtRule = "refuse"  # for undecided samples without a score in force, where there is a threshold

    @property
    def flagged_at(self) -> float:
        """The score at or below which the report counts a sample as flagged."""
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold


@dataclass(slots=True)
class Row:
    """One row of a source file, and what becomes of it."""

    sample: Sample  # as imported
    outcome: RowOutcome
    changes: Changes | None = None
    is_edited: bool = False  # otherwise its changes are only the corrected label of its target
    origin: Origin = UNDECIDED_ORIGIN
    new_key: str | None = None  # where an edit changes the ids that make up its key

    @property
    def key(self) -> str:
        return self.sample.key

    @property
    def is_kept(self) -> bool:
        return self.outcome in KEPT

    @property
    def exported_key(self) -> str:
        return self.new_key or self.key


class PlannedFile(NamedTuple):
    """A source file, with all of its rows in their order."""

    source: Source
    rows: list[Row]


@dataclass
class ExportPlan:
    """A whole export, before it is written."""

    policy: Policy
    files: list[PlannedFile] = field(default_factory=list)
    edited: dict[str, State] = field(default_factory=dict)  # by key
    objects: list[CorrectedObject] = field(default_factory=list)
    # Each warning, with the keys that it concerns or, for objects, their scenes and ids.
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def rows(self) -> Iterator[Row]:
        for file in self.files:
            yield from file.rows

    @property
    def counts(self) -> Counter[RowOutcome]:
        return Counter(row.outcome for row in self.rows())

    def warn(self, warning: str, row: Row) -> None:
        self.warnings[warning].append(row.key)


def _dropped_by_score(why_not_above: str | None, policy: Policy) -> RowOutcome | None:
    if why_not_above == "low":
        return "below threshold"
    if why_not_above and policy.unscored == "drop":
        return "unscored"
    return None


def _outcome(source: Source, state: State | None, policy: Policy) -> RowOutcome:
    """Return a row's outcome, ignoring scores. `state` is None for a sample without a decision."""
    if state is None:
        return "unreviewed"
    targets = state.edit.targets
    fits_its_record = targets is None or len(targets) == 1 or dataset_of(source).several_targets
    match state.status:
        case "accepted" | "discarded":
            return state.status
        case "edited":
            return "edited" if fits_its_record else "not one target"
        case "conflict":
            return "conflict dropped" if policy.conflicts == "drop" else "conflict kept"
        case _:
            return "unsure" if fits_its_record else "not one target"


def _add_changes(plan: ExportPlan, row: Row, source: Source, state: State | None, *, editor: RecordEditor) -> None:
    """Apply a kept row's edit or corrected label. The edit applies even if a curator has since become unsure."""
    if state and state.edit and (row.is_kept or row.outcome == "not one target"):
        plan.edited[row.key] = state
        row.is_edited = row.is_kept
    if not row.is_kept:
        return
    edited = editor.apply(state, source) if state and row.is_edited else editor.relabel(row.sample, source)
    if edited:
        row.changes = edited.changes
        row.new_key = edited.new_key
        for warning in edited.warnings:
            plan.warn(warning, row)


def _add_warnings(plan: ExportPlan, row: Row) -> None:
    if row.outcome == "not one target":
        plan.warn("samples with several targets or none are in changes/multi3drefer.json", row)
    if row.is_kept and not row.is_edited and repeated_key(row.key) is not None:
        plan.warn("the source repeats a key, and loaders keep only one of the two rows", row)


def _add_origin(row: Row, state: State | None, history: Sequence[Decision]) -> None:
    if row.outcome in ("below threshold", "unscored"):
        row.origin = BY_THRESHOLD
    elif state and state.status != "conflict":
        row.origin = origin_of(history)


def _warn_of_objects_lost(plan: ExportPlan, rows: Sequence[Row]) -> None:
    def objects_of(chosen: Iterable[Row]) -> set[str]:
        samples = (plan.edited[row.key].sample if row.is_edited else row.sample for row in chosen)
        return {f"{sample.scene_id}/{target}" for sample in samples for target in sample.targets}

    dropped = objects_of(row for row in rows if row.origin == BY_THRESHOLD)
    if lost := dropped and dropped - objects_of(row for row in rows if row.is_kept):
        plan.warnings["the threshold leaves some objects with no description"] += sorted(lost)


def _require_conflicts_settled(decided: Mapping[str, State], policy: Policy) -> None:
    conflicts = sum(state.status == "conflict" for state in decided.values())
    if conflicts and policy.conflicts not in ("keep", "drop"):
        raise ReviewerError(
            f"Curators are in conflict over {counted(conflicts, 'sample')}. Rule on them in the Conflicts queue, "
            "or choose to keep the source row or to drop it (for a command, --conflicts keep or drop)."
        )


def _add_objects(plan: ExportPlan, objects: Sequence[CorrectedObject]) -> None:
    contested = [f"{item.scene_id}/{item.object_id}" for item in objects if item.conflicts]
    if contested and plan.policy.conflicts not in ("keep", "drop"):
        raise ReviewerError(
            f"Curators have corrected {listed(contested, 3)} differently. Rule under Team > Corrected objects, or "
            "choose what to do with conflicts (for a command, --conflicts keep), which leaves those parts as imported."
        )
    if contested:
        plan.warnings["corrections that are in conflict were left out"] = contested
    plan.objects = [item for item in objects if item.is_changed]
    if plan.objects:
        plan.warnings[_OBJECTS_WARNING] = [f"{item.scene_id}/{item.object_id}" for item in plan.objects]


def _decided(project: Project) -> dict[str, State]:
    """Return, by key, the states of the samples that have a decision in force."""
    statuses = tuple(status for status in STATUSES if status != "pending")
    return {state.source.key: state for state in project.states.each(Selection(statuses=statuses))}


def _decided_in_another_file(
    files: Sequence[tuple[Source, Sequence[Sample]]], decided: Mapping[str, State]
) -> dict[str, str]:
    """Return, for each undecided sample whose row is decided under another key, that key.

    An import makes one sample of a row that several files hold, but a project of format 2 may have one for each.
    """
    if len(files) == 1 or not decided:
        return {}
    rows = [row for source, samples in files for row in zip(row_identities(source, samples), samples, strict=True)]
    keys: dict[RowIdentity, str] = {identity: row.key for identity, row in rows if row.key in decided}
    return {row.key: keys[identity] for identity, row in rows if identity in keys and row.key not in decided}


def _not_above_threshold(project: Project, policy: Policy) -> Mapping[str, str]:
    """Return, by key, why each undecided sample fails the threshold: `low`, `stale` or `unscored`."""
    if policy.threshold is None:
        return {}
    run = one_jury_run(project, policy.run) if policy.run else project.runs.find(None, "jury")
    undecided = Selection(statuses=UNDECIDED, run=run.id if policy.run else None)
    return project.states.not_above(undecided, policy.threshold)


def _remedy_for_stale(project: Project, keys: Sequence[str], policy: Policy) -> str:
    run_id = project.runs.find(policy.run, "jury").id if policy.run else None
    state = next(project.states.read(project.samples.ids(keys[:1]), run_id))
    run = project.runs.find(state.jury_run, "jury")
    assert state.score_stale is not None
    cause = f"{len(keys):,} stale, such as {keys[0]}, as {state.score_stale.explanation}"
    return f"{cause}: run {run.name} again, which redoes only those."


def _remedy_for_unscored(project: Project, policy: Policy) -> str:
    if policy.run:
        return f"run {policy.run} on them"
    if project.runs.scoring.runs:
        return f"run {project.runs.scoring_in_words()} on them, or add a run to fill the gaps with `reviewer choose`"
    return "`reviewer judge` scores them or says why it cannot"


def _require_scores(project: Project, not_above: Mapping[str, str], policy: Policy) -> None:
    stale = [key for key, why in not_above.items() if why == "stale"]
    unscored = [key for key, why in not_above.items() if why == "unscored"]
    if policy.unscored != "refuse" or not (stale or unscored):
        return
    count = counted(len(stale) + len(unscored), "undecided sample")
    sentences = [f"The threshold needs a score in force for {count}."]
    if stale:
        sentences.append(_remedy_for_stale(project, stale, policy))
    if unscored:
        sentences.append(f"{len(unscored):,} unscored, such as {unscored[0]}: {_remedy_for_unscored(project, policy)}.")
    sentences.append("Or choose to keep or to drop them (for a command, --unscored keep or drop).")
    raise ReviewerError(" ".join(sentences))


def plan_export(project: Project, policy: Policy) -> ExportPlan:
    if project.meta.get(meta.BUNDLE):
        raise ReviewerError(f"{project.path} is a bundle, with only some rows. Merge it back and export from there.")
    if policy.threshold is not None:
        notice_photos(project)
    catch_up(project)
    with project.db.snapshot():
        decided = _decided(project)
        not_above = _not_above_threshold(project, policy)
        objects = project.corrections.settled()
        histories = project.decisions.by_key()
    _require_conflicts_settled(decided, policy)

    plan = ExportPlan(policy)
    _add_objects(plan, objects)
    editor = RecordEditor(project, plan.objects)
    sources = sorted(project.samples.sources(), key=lambda source: source.name)
    files = [(source, list(project.samples.of_source(source.name))) for source in sources]
    decided_as = _decided_in_another_file(files, decided)
    not_above = {key: why for key, why in not_above.items() if key not in decided_as}
    _require_scores(project, not_above, policy)
    for source, samples in files:
        rows = []
        for sample in samples:
            state = decided.get(decided_as.get(sample.key, sample.key))
            if state and sample.key in decided_as:
                state = replace(state, source=sample)
            row = Row(sample, _dropped_by_score(not_above.get(sample.key), policy) or _outcome(source, state, policy))
            _add_changes(plan, row, source, state, editor=editor)
            _add_warnings(plan, row)
            _add_origin(row, state, histories.get(decided_as.get(sample.key, sample.key), []))
            rows.append(row)
        plan.files.append(PlannedFile(source, rows))
        _warn_of_objects_lost(plan, rows)
    return plan
