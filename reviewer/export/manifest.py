"""`manifest.json`, which describes an export and tells a later one which files it may replace."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Run, RunKind, Setting
from reviewer.core.sample import Source
from reviewer.core.system.files import MANIFEST, files_under, is_empty, is_plainly_inside, output_folder
from reviewer.core.version import __version__
from reviewer.export import first_release
from reviewer.export.difficulty import rule_name
from reviewer.export.plan import DROPPED, KEPT, DoubtRule, ExportPlan, PlannedFile, Policy, RowOutcome
from reviewer.export.sidecars import json_bytes
from reviewer.store.project import Project
from reviewer.store.tables import meta

_SEAL = "manifest_sha256"


class PolicyEntry(TypedDict):
    """The options that an export was made with."""

    threshold: float | None
    conflicts: DoubtRule
    unscored: DoubtRule
    run: str | None
    control_seed: int | None


class ScoringEntry(TypedDict):
    """Which runs gave the scores."""

    rule: str  # ranked, any or most; newest where none were chosen
    runs: list[str]  # their ids
    in_words: str


class FileEntry(TypedDict):
    """What became of the rows of one source file."""

    name: str
    dataset: str
    source_sha256: str
    source_rows: int
    rows: int
    counts: dict[RowOutcome, int]
    edited: dict[str, str]  # the old key of each edited row, mapped to its new key
    relabelled: list[str]  # the keys of other rows that took the corrected label of their target
    dropped: dict[str, RowOutcome]


class RunEntry(TypedDict):
    """One of the project's runs."""

    id: str
    kind: RunKind
    engine: str
    name: str
    settings: Mapping[str, Setting]


class Manifest(TypedDict):
    """The whole of `manifest.json`."""

    reviewer: str  # the version
    policy: PolicyEntry
    scoring: ScoringEntry
    files: list[FileEntry]
    warnings: dict[str, list[str]]  # each warning, with the keys that it concerns
    unique_rule: str
    guidelines: list[str]
    runs: list[RunEntry]
    sha256: dict[str, str]  # of every other file of the export
    manifest_sha256: NotRequired[str]  # the seal: a hash of all the fields above, which reveals a change by hand


def _file_entry(file: PlannedFile) -> FileEntry:
    counts = Counter(row.outcome for row in file.rows)
    return FileEntry(
        name=file.source.name,
        dataset=file.source.dataset,
        source_sha256=file.source.sha256,
        source_rows=len(file.rows),
        rows=sum(counts[outcome] for outcome in KEPT),
        counts={outcome: counts[outcome] for outcome in KEPT + DROPPED},
        edited={row.key: row.exported_key for row in file.rows if row.is_edited},
        relabelled=[row.key for row in file.rows if row.changes and not row.is_edited],
        dropped={row.key: row.outcome for row in file.rows if not row.is_kept},
    )


def _run_entry(run: Run) -> RunEntry:
    return RunEntry(id=run.id, kind=run.kind, engine=run.engine, name=run.name, settings=run.settings)


def scoring_entry(project: Project, policy: Policy) -> ScoringEntry:
    if policy.run:
        run = project.runs.find(policy.run, "jury")
        return ScoringEntry(rule="ranked", runs=[run.id], in_words=run.name)
    scoring = project.runs.scoring
    return ScoringEntry(
        rule=scoring.rule if scoring.runs else "newest",
        runs=list(scoring.runs) or [run.id for run in project.runs.in_use()],
        in_words=project.runs.scoring_in_words(),
    )


def _guidelines(project: Project) -> list[str]:
    """Return the guidelines under which any decision was made."""
    decisions = (decision for history in project.decisions.by_key().values() for decision in history)
    return sorted({decision.guideline for decision in decisions if decision.guideline})


def _seal_of(unsealed: Mapping[str, object]) -> str:
    return hashlib.sha256(json_bytes(unsealed)).hexdigest()


def manifest_of(project: Project, plan: ExportPlan, hashes: dict[str, str], control_seed: int | None) -> Manifest:
    policy = plan.policy
    manifest = Manifest(
        reviewer=__version__,
        policy=PolicyEntry(
            threshold=policy.threshold,
            conflicts=policy.conflicts,
            unscored=policy.unscored,
            run=policy.run,
            control_seed=control_seed,
        ),
        scoring=scoring_entry(project, policy),
        files=[_file_entry(file) for file in plan.files],
        warnings=dict(plan.warnings),
        unique_rule=rule_name(project.meta.get(meta.LABEL_MAP)),
        guidelines=_guidelines(project),
        runs=[_run_entry(run) for run in sorted(project.runs.all(), key=lambda run: run.id)],
        sha256=hashes,
    )
    manifest["manifest_sha256"] = _seal_of(manifest)
    return manifest


def is_as_written(manifest: Mapping[str, object], data: bytes) -> bool:
    """Return whether a manifest that was parsed from `data` is byte for byte as an export wrote it."""
    if first_release.is_unsealed_manifest(manifest):
        return data == json_bytes(manifest)
    unsealed = {name: value for name, value in manifest.items() if name != _SEAL}
    return data == json_bytes(unsealed | {_SEAL: _seal_of(unsealed)})


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprints(folder: Path) -> dict[str, str]:
    """Return the SHA-256 of every file except the manifest, by name."""
    return {name: _sha256(folder / name) for name in files_under(folder) if name != MANIFEST}


def _refusal(folder: Path, obstacle: str) -> ReviewerError:
    return ReviewerError(f"{folder} holds {obstacle}. Choose a new or empty folder.")


def _earlier_export(folder: Path, sources: Sequence[Source]) -> list[str]:
    """Return the files of an earlier export that may be replaced. Raise if there is none, or if it was changed."""
    if is_empty(folder):
        return []
    try:
        data = (folder / MANIFEST).read_bytes()
        manifest = json.loads(data)
        source_names = {file["source_sha256"]: file["name"] for file in manifest["files"]}
        hashes = dict(manifest["sha256"])
        is_untouched = is_as_written(manifest, data)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise _refusal(folder, "files that no export wrote") from None
    if not is_untouched or not is_plainly_inside(folder, MANIFEST):
        raise _refusal(folder, f"a {MANIFEST} that was changed by hand, and would be lost")

    in_project = {source.sha256 for source in sources}
    for sha256, name in source_names.items():
        if sha256 not in in_project:
            raise _refusal(folder, f"an export of {name}, which is not in this project")

    present = [name for name in hashes if (folder / name).exists()]
    for name in present:
        is_plain_file = is_plainly_inside(folder, name) and (folder / name).is_file()
        if not is_plain_file or _sha256(folder / name) != hashes[name]:
            raise _refusal(folder, f"{name}, which no export wrote as it is now")
    return [MANIFEST, *present]


@contextmanager
def export_folder(folder: Path, sources: Sequence[Source]) -> Iterator[Path]:
    """Yield an empty folder to write the export into."""
    for source in sources:
        path = Path(source.path)
        if path.exists() and path.resolve().is_relative_to(folder.resolve()):
            raise ReviewerError(f"{folder} holds the source file {path.name}. Choose a new folder.")
    with output_folder(folder, partial(_earlier_export, sources=sources)) as staged:
        yield staged
