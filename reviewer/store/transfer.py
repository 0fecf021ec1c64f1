"""Moving records between project files: merging, and cutting out a bundle."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted, listed
from reviewer.store.database import Database
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.derived import refresh_all
from reviewer.store.tables.opinions import BASIS, NO_OPINION, staleness_sql

_SAME_SAMPLE = "JOIN other.samples theirs ON theirs.id = o.sample_id JOIN main.samples ours ON ours.key = theirs.key"
_VERDICT_COLUMNS = ("failed", "body", *BASIS, "score", "cause", "measured_score")
_TRACE_COLUMNS = ("failed", "body", *BASIS, "object_id", "box", "agrees", "measured_box", "measured_agrees")


@dataclass(frozen=True, slots=True)
class Merged:
    """How many records of each kind a merge brought in."""

    decisions: int = 0
    verdicts: int = 0
    traces: int = 0
    calls: int = 0
    corrections: int = 0

    def __str__(self) -> str:
        counts = {"decision": self.decisions, "verdict": self.verdicts, "trace": self.traces, "call": self.calls}
        if self.corrections:
            counts["correction"] = self.corrections
        return f"{listed(counted(count, noun) for noun, count in counts.items())} are new"


def _preference_sql(table: str) -> str:
    """Return an SQL sort key that puts the better copy of a result first, identically in every copy of a project."""
    basis = ", ".join(f"{table}.{column} AS {column}" for column in ("sample_id", "run_id", "version", *BASIS))
    is_stale = f"""(SELECT {staleness_sql("t")} IS NOT NULL FROM main.states t, (SELECT {basis}) o
                    WHERE t.sample_id = {table}.sample_id)"""
    tie_break = " || ".join(f"quote({table}.{column})" for column in BASIS)
    return f"({table}.failed = {NO_OPINION}, {is_stale}, {table}.failed, {table}.body, {tie_break})"


def _progress_sql(table: str) -> str:
    """Return an SQL expression that is higher for the copy of a call that has progressed further."""
    return f"CASE {table}.state WHEN 'sent' THEN 0 WHEN 'refused' THEN 1 WHEN 'spoilt' THEN 3 ELSE 2 END"


def _take_results(db: Database, table: str, columns: Sequence[str]) -> int:
    """Merge a results table. Of two copies keep the better, with the highest rank that a successful one has."""
    taken = db.execute(
        f"""INSERT INTO main.{table} (sample_id, run_id, version, rank, {", ".join(columns)})
            SELECT ours.id, o.run_id, o.version, o.rank, {", ".join(f"o.{column}" for column in columns)}
            FROM other.{table} o {_SAME_SAMPLE} WHERE 1
            ON CONFLICT (sample_id, run_id, version)
            DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in columns)},
                          rank = CASE WHEN failed = {NO_OPINION} THEN excluded.rank ELSE rank END
            WHERE {_preference_sql("excluded")} < {_preference_sql(table)}"""
    )
    db.execute(
        f"""UPDATE main.{table} AS kept SET rank = o.rank FROM other.{table} o {_SAME_SAMPLE}
            WHERE (kept.sample_id, kept.run_id, kept.version) = (ours.id, o.run_id, o.version)
              AND o.rank > kept.rank AND o.failed < {NO_OPINION}"""
    )
    return taken


def _take_runs(db: Database) -> tuple[int, int]:
    """Merge runs, results and audits, and return how many verdicts and traces were taken."""
    db.execute(
        """INSERT INTO main.runs SELECT * FROM other.runs WHERE 1
           ON CONFLICT (id) DO UPDATE SET used = excluded.used WHERE excluded.used > used"""
    )
    db.execute("INSERT OR IGNORE INTO main.finder_inputs SELECT * FROM other.finder_inputs")
    db.execute("INSERT OR IGNORE INTO main.audits SELECT * FROM other.audits")
    verdicts = _take_results(db, "verdicts", _VERDICT_COLUMNS)
    traces = _take_results(db, "traces", _TRACE_COLUMNS)
    refresh_all(db)
    return verdicts, traces


def _take_corrections(project: Project, condition: str = "1") -> int:
    """Copy the new corrections that match an SQL condition, and return their number."""
    db = project.db
    new = f"FROM other.corrections WHERE id NOT IN (SELECT id FROM main.corrections) AND {condition}"
    scene_ids = db.column(f"SELECT DISTINCT scene_id {new} ORDER BY scene_id")
    count = db.execute(f"INSERT INTO main.corrections SELECT * {new}")
    project.scenes.note_changes(scene_ids)
    return count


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
    """Return the project files among these files and bundle folders. Raise if any has other source data."""
    files: list[Path] = []
    for path in paths:
        found = sorted([*path.glob("*.reviewer"), *path.glob("*/*.reviewer")]) if path.is_dir() else [path]
        if not found:
            raise ReviewerError(f"{path} holds no .reviewer file.")
        files += found
    for file in files:
        with Project(file, read_only=True) as other, project.db.attached(other.db):
            _require_same_sources(project.db, file)
    return files


def record_ids(project: Project) -> set[str]:
    """Return the ids of all decisions and corrections."""
    return set(project.db.column("SELECT id FROM decisions UNION ALL SELECT id FROM corrections"))


def merge(project: Project, path: Path, then: Callable[[], None] = lambda: None) -> Merged:
    """Add all that `path`, a file from `mergeable`, has and the project lacks. That file stays as it is.

    Order and repetition make no difference. `then` is called last, within the same transaction.
    """
    if path.samefile(project.path):
        return Merged()
    db = project.db
    with Project(path, read_only=True) as other, db.attached(other.db), db.writing():
        new = "FROM other.decisions WHERE id NOT IN (SELECT id FROM main.decisions)"
        keys = db.column(f"SELECT DISTINCT key {new}")
        decisions = db.execute(f"INSERT INTO main.decisions SELECT * {new}")
        project.decisions.replay(keys)
        calls = db.execute(
            f"""INSERT INTO main.calls SELECT * FROM other.calls WHERE 1 ON CONFLICT (id) DO UPDATE
               SET (state, cost, input_tokens, output_tokens, error, reply, owner) = (excluded.state, excluded.cost,
                   excluded.input_tokens, excluded.output_tokens, excluded.error, excluded.reply, excluded.owner)
               WHERE ({_progress_sql("excluded")}, excluded.cost) > ({_progress_sql("calls")}, calls.cost)"""
        )
        db.execute("INSERT OR IGNORE INTO main.answers SELECT * FROM other.answers")
        db.execute("INSERT OR IGNORE INTO main.sightings SELECT * FROM other.sightings")
        corrections = _take_corrections(project)  # first, as they decide which results are stale
        verdicts, traces = _take_runs(db)
        then()
    return Merged(
        decisions=decisions,
        verdicts=verdicts,
        traces=traces,
        calls=calls,
        corrections=corrections,
    )


def copy_samples(origin: Project, bundle: Project, ids: Sequence[int], curator: str, *, blind: bool) -> None:
    """Fill an empty project with some samples, their results, their rooms' corrections and one curator's decisions.

    For `blind` review, everyone's decisions on edited and discarded rows go along, so that those are only checked.
    """
    db = bundle.db
    with db.attached(origin.db), db.writing():
        db.execute("INSERT INTO main.sources SELECT * FROM other.sources")
        db.execute(
            "INSERT INTO main.samples SELECT * FROM other.samples WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps(ids)],
        )
        db.execute("INSERT INTO main.records SELECT o.* FROM main.samples JOIN other.records o ON sample_id = id")
        db.execute("INSERT INTO main.copies SELECT o.* FROM main.samples JOIN other.copies o ON sample_id = id")
        db.execute("INSERT INTO main.stimuli SELECT o.* FROM main.samples JOIN other.stimuli o ON sample_id = id")
        db.execute(
            """INSERT INTO main.left_out (key, scene_id, wording, targets)
               SELECT key, t.scene_id, wording, t.targets FROM other.states t JOIN other.samples ON id = sample_id
               WHERE t.scene_id IN (SELECT scene_id FROM main.samples) AND status != 'discarded'
                 AND id NOT IN (SELECT id FROM main.samples)"""
        )
        db.execute(
            """INSERT INTO main.other_writers (key, scene_id, targets, description)
               SELECT key, scene_id, targets, description FROM other.samples
               WHERE scene_id IN (SELECT scene_id FROM main.samples) AND id NOT IN (SELECT id FROM main.samples)"""
        )
        bundle.samples.index_from(0)
        db.execute(
            """INSERT INTO main.decisions SELECT * FROM other.decisions
               WHERE key IN (SELECT key FROM main.samples) AND (curator = ? OR ? AND key IN (
                   SELECT key FROM other.samples JOIN other.states ON sample_id = id
                   WHERE edit IS NOT NULL OR status = 'discarded'))""",
            [curator, blind],
        )
        bundle.decisions.replay(db.column("SELECT DISTINCT key FROM main.decisions"))
        db.execute("INSERT INTO main.sightings SELECT * FROM other.sightings WHERE curator = ?", [curator])
        _take_corrections(bundle, "scene_id IN (SELECT scene_id FROM main.samples)")
        about_runs = [entry.name for entry in (meta.SCORING, meta.RUN_NAMES, meta.HIDDEN_RUNS)]
        db.execute("INSERT INTO main.meta SELECT * FROM other.meta WHERE name IN (?, ?, ?)", about_runs)
        _take_runs(db)
