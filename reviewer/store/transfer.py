"""Moving records between project files: merging, cutting out a bundle, and restoring a backup."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from reviewer.core.errors import ReviewerError, naming
from reviewer.core.words import counted, listed
from reviewer.store.database import Database, StoreError
from reviewer.store.project import Project
from reviewer.store.states import refresh_opinions

_SAME_SAMPLE = "JOIN other.samples theirs ON theirs.id = o.sample_id JOIN main.samples ours ON ours.key = theirs.key"
_RESULTS = {"verdicts": ("score", "cause"), "traces": ("object_id", "box", "agrees")}


@dataclass(frozen=True, slots=True)
class Merged:
    decisions: int
    verdicts: int
    traces: int
    calls: int

    def __str__(self) -> str:
        return f"{listed(counted(count, kind[:-1]) for kind, count in asdict(self).items())} are new"


def _take_runs(db: Database) -> dict[str, int]:
    """Where both files hold a result, the same one is kept whichever is merged into which."""
    db.execute(
        """INSERT INTO main.runs SELECT * FROM other.runs WHERE 1
           ON CONFLICT (id) DO UPDATE SET used = excluded.used WHERE excluded.used > used"""
    )
    taken = {}
    for table, own in _RESULTS.items():
        columns = ("failed", *own, "body")
        taken[table] = db.execute(
            f"""INSERT INTO main.{table} SELECT ours.id, o.run_id, o.version, {", ".join(f"o.{c}" for c in columns)}
                FROM other.{table} o {_SAME_SAMPLE} WHERE 1
                ON CONFLICT (sample_id, run_id, version)
                DO UPDATE SET {", ".join(f"{c} = excluded.{c}" for c in columns)}
                WHERE (excluded.failed, excluded.body) < (failed, body)"""
        )
    db.execute("INSERT OR IGNORE INTO main.audits SELECT * FROM other.audits")
    refresh_opinions(db, "SELECT id FROM main.samples")
    return taken


def _require_same_sources(db: Database, other: Path) -> None:
    foreign = db.value("SELECT name FROM other.sources WHERE sha256 NOT IN (SELECT sha256 FROM main.sources)")
    if foreign is not None:
        raise ReviewerError(
            f"{other} was made from other source data: {db.path.name} has no file with the content of {foreign}."
        )
    stray = db.value(
        """SELECT theirs.key FROM other.samples theirs LEFT JOIN main.samples ours ON ours.key = theirs.key
           WHERE ours.version IS NOT theirs.version LIMIT 1"""
    )
    if stray is not None:
        raise ReviewerError(f"{other} was made from other source data: sample {stray} is missing or differs here.")


def mergeable(project: Project, paths: Sequence[Path]) -> list[Path]:
    """The project files among some files and bundle folders, all checked before any is merged."""
    files: list[Path] = []
    for path in paths:
        found = sorted([*path.glob("*.reviewer"), *path.glob("*/*.reviewer")]) if path.is_dir() else [path]
        if not found:
            raise ReviewerError(f"{path} holds no .reviewer file.")
        files += found
    for file in files:
        Project(file).close()  # refuses what is not a project, and brings an older format up to date
        with project.db.attached(file):
            _require_same_sources(project.db, file)
    return files


def merge(project: Project, other: Path) -> Merged:
    """Add all that `other`, a file from `mergeable`, has and the project lacks.

    Order and repetition make no difference.
    """
    if other.samefile(project.path):
        return Merged(0, 0, 0, 0)
    db = project.db
    with db.attached(other), db.writing():
        new = "FROM other.decisions WHERE id NOT IN (SELECT id FROM main.decisions)"
        keys = db.column(f"SELECT DISTINCT key {new}")
        decisions = db.execute(f"INSERT INTO main.decisions SELECT * {new}")
        project.decisions.replay(keys)
        calls = db.execute(
            """INSERT INTO main.calls SELECT * FROM other.calls WHERE 1 ON CONFLICT (id) DO UPDATE
               SET (state, cost, input_tokens, output_tokens, error, reply) = (excluded.state, excluded.cost,
                   excluded.input_tokens, excluded.output_tokens, excluded.error, excluded.reply)
               WHERE (state = 'sent' AND excluded.state != 'sent')
                  OR (state != 'spoilt' AND excluded.state = 'spoilt')"""
        )
        return Merged(decisions=decisions, calls=calls, **_take_runs(db))


def copy_samples(origin: Project, bundle: Project, ids: Sequence[int], curator: str) -> None:
    """Fill an empty project with some samples, their results, and no decisions but the curator's own."""
    db, chosen = bundle.db, "IN (SELECT value FROM json_each(?))"
    with db.attached(origin.path), db.writing():
        db.execute("INSERT INTO main.sources SELECT * FROM other.sources")
        db.execute(f"INSERT INTO main.samples SELECT * FROM other.samples WHERE id {chosen}", [json.dumps(ids)])
        db.execute("INSERT INTO main.records SELECT o.* FROM main.samples JOIN other.records o ON sample_id = id")
        bundle.samples.index_from(0)
        db.execute(
            """INSERT INTO main.decisions SELECT * FROM other.decisions
               WHERE curator = ? AND key IN (SELECT key FROM main.samples)""",
            [curator],
        )
        bundle.decisions.replay(bundle.decisions.keys_decided_by(curator))
        _take_runs(db)


def back_up(project: Project, path: Path | None = None) -> Path:
    path = path or project.path.with_name(f"{project.path.name}.{datetime.now():%Y%m%d-%H%M%S}.backup")
    if path.exists():
        raise ReviewerError(f"{path} exists already. Choose another name for the backup.")
    project.db.copy_to(path)
    return path


def restore(backup: Path, path: Path) -> Path | None:
    """Put a backup in the place of a project. Returns where the file that stood there was kept."""
    with Project(backup) as sound, naming(path):
        sound.db.check()
        if not path.exists():
            sound.db.copy_to(path)
            return None
        if path.samefile(backup):
            raise ReviewerError(f"{backup} is the project itself, not a backup of it.")
        kept = path.with_name(f"{path.name}.{datetime.now():%Y%m%d-%H%M%S-%f}.replaced")
        try:
            with Project(path) as present:
                present.db.copy_to(kept)
                # Through SQLite, so that a window that has the project open follows.
                sound.db.connection.backup(present.db.connection)
        except StoreError:
            shutil.copyfile(path, kept)
            journal = Path(f"{path}-journal")  # it belongs to the old file and would damage the new
            if journal.exists():
                journal.replace(f"{kept}-journal")
            sound.db.copy_to(path)
        return kept
