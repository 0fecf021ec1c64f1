"""Where each sample stands now: its status, its edit, and the newest opinions of it."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reviewer.core.box import Box
from reviewer.core.decision import NO_EDIT, Edit
from reviewer.core.errors import ReviewerError
from reviewer.core.faults import CAUSES
from reviewer.core.sample import Sample
from reviewer.core.selection import EVERYTHING, Selection
from reviewer.core.words import digest
from reviewer.store import codec
from reviewer.store.database import Database
from reviewer.store.samples import COLUMNS, PAGE, sample_of

FAR_APART = 4  # points between two juries' scores

_ORDERS = {
    "score": "score IS NULL, score, t.sample_id",
    "scene": "t.scene_id, score IS NULL, score, t.sample_id",
    "source": "t.sample_id",
}
# `states` with one run's opinions in place of the newest.
_THROUGH_RUN = """(
    SELECT t.sample_id, t.scene_id, t.label, t.status, t.edit, v.run_id AS jury_run, v.score, v.cause,
           v.version != t.version AS stale, t.spread, t.ground_run, t.grounded_id, t.grounded_box, t.agrees
    FROM states t LEFT JOIN verdicts v ON v.rowid = coalesce(
        (SELECT rowid FROM verdicts WHERE sample_id = t.sample_id AND run_id = ?1 AND version = t.version),
        (SELECT rowid FROM verdicts WHERE sample_id = t.sample_id AND run_id = ?1)))"""


@dataclass(frozen=True, slots=True)
class State:
    id: int
    source: Sample  # as imported
    edit: Edit
    status: str
    jury_run: str | None
    score: float | None
    cause: str | None
    stale: bool  # the score is for another text or target
    ground_run: str | None
    grounded_id: int | None
    grounded_box: Box | None

    @property
    def sample(self) -> Sample:
        """With the edit applied."""
        return self.edit.applied(self.source)

    def as_imported(self) -> "State":
        return replace(self, edit=NO_EDIT)


def _state(row: Any) -> State:
    edit, status, jury_run, score, cause, stale, ground_run, grounded_id, box = row[6:]
    return State(
        row[0],
        sample_of(*row[1:6]),
        codec.load(Edit, edit) if edit else NO_EDIT,
        status,
        jury_run,
        score,
        cause,
        bool(stale),
        ground_run,
        grounded_id,
        Box.of(json.loads(box)) if box else None,
    )


def _table(run: str | None) -> tuple[str, list[Any]]:
    return (_THROUGH_RUN, [run]) if run else ("states", [])


def _matching(selection: Selection) -> tuple[str, list[Any]]:
    """The FROM and WHERE parts for a selection, and their values."""
    table, values = _table(selection.run)
    tests = ["1"]

    def require(test: str, *parameters: Any) -> None:
        tests.append(test)
        values.extend(parameters)

    among = "IN (SELECT value FROM json_each(?))"
    for test, choices in {
        f"t.sample_id IN (SELECT id FROM samples WHERE key {among})": selection.keys,
        f"""t.sample_id IN (SELECT id FROM samples
            WHERE source_id IN (SELECT id FROM sources WHERE name {among}))""": selection.sources,
        f"t.scene_id {among}": selection.scenes,
        f"label {among}": selection.labels,
        f"status {among}": selection.statuses,
        f"cause {among}": selection.causes,
    }.items():
        if choices:
            require(test, json.dumps(choices))
    if selection.min_score is not None:
        require("score >= ?", selection.min_score)
    if selection.max_score is not None:
        require("score <= ?", selection.max_score)
    if selection.disagreement:
        require(f"(agrees = 0 OR spread >= {FAR_APART})")
    if selection.objects:
        require("t.scene_id IN (SELECT id FROM scenes WHERE objects BETWEEN ? AND ?)", *selection.objects)
    if selection.shard:
        require("shard(t.scene_id, ?) = ?", selection.shard[1], selection.shard[0])
    if search := selection.search.strip():
        # Only letters and digits reach FTS, each word in quotes, so nothing typed is query syntax.
        words = " ".join(f'"{word}"*' for word in re.findall(r"[^\W_]+", search)) or '""'
        require(
            """t.sample_id IN (SELECT rowid FROM search WHERE search MATCH ?
               UNION SELECT id FROM samples WHERE key >= ? AND key < ?
               UNION SELECT sample_id FROM states WHERE scene_id = ?)""",
            words,
            search,
            f"{search}\U0010ffff",
            search,
        )
    return f"FROM {table} t WHERE {' AND '.join(tests)}", values


class States:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.connection.create_function("shard", 2, lambda scene, n: zlib.crc32(scene.encode()) % n + 1)
        db.connection.create_function("lot", 2, digest)

    def select(self, selection: Selection = EVERYTHING) -> list[int]:
        """The ids of the chosen samples, in the selection's order."""
        matching, values = _matching(selection)
        if selection.sample is not None:  # lots are drawn by key, so every copy of a project draws alike
            matching = f"""FROM (SELECT t.* {matching}
                ORDER BY lot(?, (SELECT key FROM samples WHERE id = t.sample_id)) LIMIT ?) t"""
            values += [selection.seed, selection.sample]
        sql = f"SELECT t.sample_id {matching} ORDER BY {_ORDERS[selection.order]} LIMIT ?"
        return self._db.ids(sql, [*values, -1 if selection.limit is None else selection.limit])

    def require_known(self, selection: Selection) -> None:
        """A mistyped filter must not pass for one that matches nothing."""
        for what, names, sql in (
            ("scene", selection.scenes, "SELECT 1 FROM states WHERE scene_id = ?"),
            ("source file", selection.sources, "SELECT 1 FROM sources WHERE name = ?"),
            ("sample", selection.keys, "SELECT 1 FROM samples WHERE key = ?"),
        ):
            if unknown := [name for name in names if not self._db.value(f"{sql} LIMIT 1", [name])]:
                raise ReviewerError(f"This project has no {what} {unknown[0]!r}. Give its whole name.")
        if unknown := [cause for cause in selection.causes if cause not in CAUSES]:
            raise ReviewerError(f"{unknown[0]!r} is not a cause. They are: {', '.join(CAUSES)}.")

    def read(self, ids: Sequence[int], run: str | None = None) -> Iterator[State]:
        table, values = _table(run)
        sql = f"""SELECT s.id, {COLUMNS}, edit, status, jury_run, score, cause, stale,
                         ground_run, grounded_id, grounded_box
                  FROM json_each(?{len(values) + 1}) j CROSS JOIN samples s ON s.id = j.value
                  CROSS JOIN {table} t ON t.sample_id = s.id ORDER BY j.key"""
        for start in range(0, len(ids), PAGE):
            yield from map(_state, self._db.rows(sql, [*values, json.dumps(list(ids[start : start + PAGE]))]))

    def each(self, selection: Selection = EVERYTHING) -> Iterator[State]:
        return self.read(self.select(selection), selection.run)

    def tally(self, column: str, selection: Selection = EVERYTHING) -> dict[Any, int]:
        """How many chosen samples have each `status`, `cause`, `score`, `label`, `scene_id` or `jury_run`."""
        if column not in ("status", "cause", "score", "label", "scene_id", "jury_run"):
            raise ValueError(column)
        matching, values = _matching(selection)
        return dict(self._db.rows(f"SELECT t.{column}, count(*) {matching} GROUP BY 1", values))

    def not_above(self, selection: Selection, threshold: float) -> dict[str, float | None]:
        """By key, the chosen samples that are not known to score more. None is no score, or a stale one."""
        matching, values = _matching(selection)
        sql = f"""SELECT (SELECT key FROM samples WHERE id = t.sample_id), CASE WHEN NOT stale THEN score END
                  {matching} AND (score IS NULL OR stale OR score <= ?)"""
        return dict(self._db.rows(sql, [*values, threshold]))

    def decided(self) -> list[int]:
        return self._db.ids("SELECT sample_id FROM states WHERE status != 'pending'")

    def by_scene(self, ids: Sequence[int]) -> list[int]:
        sql = "SELECT sample_id FROM json_each(?) CROSS JOIN states ON sample_id = value ORDER BY scene_id, sample_id"
        return self._db.column(sql, [json.dumps(list(ids))])

    def of_scene(self, scene_id: str) -> list[State]:
        return list(self.read(self._db.column("SELECT sample_id FROM states WHERE scene_id = ?", [scene_id])))


def refresh_opinions(db: Database, ids_sql: str, values: Sequence[Any] = ()) -> None:
    """Point states at the newest run that has an opinion, preferring one about the present text."""
    for columns, picked, table in (
        ("jury_run, score, cause, stale", "run_id, score, cause, stale", "verdicts"),
        ("ground_run, grounded_id, grounded_box, agrees", "run_id, object_id, box, agrees", "traces"),
    ):
        db.execute(
            f"""UPDATE states SET ({columns}) = (
                    SELECT {picked} FROM (
                        SELECT o.*, o.version != states.version AS stale, r.used
                        FROM main.{table} o JOIN main.runs r ON r.id = o.run_id
                        WHERE o.sample_id = states.sample_id AND o.failed < 2)
                    ORDER BY stale, used DESC, run_id, version LIMIT 1)
                WHERE sample_id IN ({ids_sql})""",
            values,
        )
    db.execute(
        f"""UPDATE states SET spread = (
                SELECT max(score) - min(score) FROM main.verdicts v
                WHERE v.sample_id = states.sample_id AND v.version = states.version)
            WHERE sample_id IN ({ids_sql})""",
        values,
    )


def refresh_samples(db: Database, ids: Sequence[int]) -> None:
    refresh_opinions(db, "SELECT value FROM json_each(?)", [json.dumps(list(ids))])
