"""Translation of a Selection into SQL. Every command and queue chooses its samples through this module."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from reviewer.core.selection import Selection
from reviewer.store.database import Database
from reviewer.store.tables.opinions import staleness_sql, verdict_sql

FAR_APART = 4  # points between two juries' scores

_AMONG = "IN (SELECT value FROM json_each(?))"
_HIGHEST_CHARACTER = "\U0010ffff"


@dataclass
class Sql:
    """A piece of a statement, with the values of its parameters."""

    text: str
    values: list[Any] = field(default_factory=list)

    def require(self, condition: str, *values: Any) -> None:
        self.text += f" AND {condition}"
        self.values += values


def _with_verdicts(row_sql: str) -> str:
    """Return SQL for `states` with its score columns taken from the verdict whose rowid `row_sql` selects."""
    return f"""(
        SELECT t.sample_id, t.scene_id, t.label, t.status, t.edit, t.targets, t.twins, t.spread,
               t.ground_run, t.grounded_id, t.grounded_box, t.pick_stale, t.agrees,
               o.run_id AS jury_run, o.score, o.cause, {staleness_sql("t")} AS score_stale
        FROM states t LEFT JOIN verdicts o ON o.rowid = ({row_sql}))"""


def states_through(run_id: str | None) -> Sql:
    """Return SQL for `states` with one run's scores, or for the plain table if `run_id` is None."""
    row_sql = """SELECT row FROM (
                     SELECT v.rowid AS row, v.version != t.version AS edited, v.version
                     FROM verdicts v WHERE v.sample_id = t.sample_id AND v.run_id = ?)
                 ORDER BY edited, version LIMIT 1"""
    return Sql(_with_verdicts(row_sql), [run_id]) if run_id else Sql("states")


def states_without(db: Database, run_id: str) -> Sql:
    """Return SQL for `states` as it would be if a run had never been made."""
    return Sql(_with_verdicts(verdict_sql(db, "row", "t", without=run_id)))


def _require_words(sql: Sql, search: str) -> None:
    """Add the search filter, which matches words of a description, or a prefix of a key or a scene id."""
    # Only letters and digits reach FTS, each word in quotes, so nothing typed is query syntax.
    words = " ".join(f'"{word}"*' for word in re.findall(r"[^\W_]+", search)) or '""'
    starting_with = (search, search + _HIGHEST_CHARACTER)
    sql.require(
        """t.sample_id IN (SELECT rowid FROM search WHERE search MATCH ?
           UNION SELECT id FROM samples WHERE key >= ? AND key < ?
           UNION SELECT sample_id FROM states WHERE scene_id >= ? AND scene_id < ?)""",
        words,
        *starting_with,
        *starting_with,
    )


def _require_opinions(sql: Sql, selection: Selection) -> None:
    """Add the filters on scores, disagreement, second looks and listeners."""
    if selection.min_score is not None:
        sql.require("score >= ?", selection.min_score)
    if selection.max_score is not None:
        sql.require("score <= ?", selection.max_score)
    if selection.disagreement:
        sql.require("(agrees = 0 OR spread >= ?)", FAR_APART)
    if selection.needs_second_look:
        sql.require("(status = 'unsure' OR t.sample_id IN (SELECT sample_id FROM blind_misses))")
    if selection.listener:
        sql.require("t.sample_id IN (SELECT sample_id FROM stimuli WHERE listener = ?)", selection.listener)


def matching(selection: Selection, states: Sql | None = None) -> Sql:
    """Return the FROM and WHERE clauses for a selection's filters, with the table aliased as `t`."""
    states = states or states_through(selection.run)
    sql = Sql(f"FROM {states.text} t WHERE 1", list(states.values))
    sources = f"SELECT id FROM sources WHERE name {_AMONG}"
    in_files = "SELECT id, source_id FROM samples UNION ALL SELECT sample_id, source_id FROM copies"
    for condition, choices in (
        (f"t.sample_id IN (SELECT id FROM samples WHERE key {_AMONG})", selection.keys),
        (f"t.sample_id IN (SELECT id FROM ({in_files}) WHERE source_id IN ({sources}))", selection.sources),
        (f"t.scene_id {_AMONG}", selection.scenes),
        (f"label {_AMONG}", selection.labels),
        (f"status {_AMONG}", selection.statuses),
        (f"cause {_AMONG}", selection.causes),
    ):
        if choices:
            sql.require(condition, json.dumps(choices))
    _require_opinions(sql, selection)
    if selection.objects:
        sql.require("t.scene_id IN (SELECT id FROM scenes WHERE objects BETWEEN ? AND ?)", *selection.objects)
    if selection.shard:
        part, count = selection.shard
        sql.require("shard(t.scene_id, ?) = ?", count, part)
    if search := selection.search.strip():
        _require_words(sql, search)
    return sql
