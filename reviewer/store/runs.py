"""Runs, with their verdicts and traces."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.run import Run, RunKind
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.store import codec
from reviewer.store.database import Database
from reviewer.store.samples import PAGE
from reviewer.store.states import State, refresh_opinions, refresh_samples

T = TypeVar("T", Verdict, Trace)

TABLES = {"jury": "verdicts", "ground": "traces"}


def _failure_of(verdict: Verdict) -> int:
    """The `failed` column: 0 is whole, 1 lacks a juror, 2 is no opinion. The next run retries 1 and 2."""
    return 2 if verdict.score is None else int(any(opinion.failure for opinion in verdict.opinions))


@dataclass(frozen=True)
class Result(Generic[T]):
    run: Run
    value: T
    stale: bool


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, kind: RunKind | None = None) -> list[Run]:
        """Newest first."""
        rows = self._db.rows("SELECT kind, engine, settings FROM runs ORDER BY used DESC, id")
        return [Run(k, engine, json.loads(settings)) for k, engine, settings in rows if kind in (None, k)]

    def find(self, name: str | None, kind: RunKind) -> Run:
        """The newest run with this id or name; with no name, the newest of all."""
        for run in self.all(kind):
            if name in (None, run.id, run.name):
                return run
        command = "judge" if kind == "jury" else "ground"
        if name is None:
            raise ReviewerError(f"This project has no {kind} run. Make one with `reviewer {command}`.")
        raise ReviewerError(f"No {kind} run is called {name!r}. `reviewer runs` lists them.")

    def start(self, run: Run) -> None:
        """Record a run, or make an earlier one with the same settings the newest again."""
        with self._db.writing():
            if [newest.id for newest in self.all(run.kind)[:1]] == [run.id]:
                return
            used = max(time.time(), self._db.value("SELECT coalesce(max(used), 0) FROM runs") + 0.001)
            self._db.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET used = excluded.used",
                [run.id, run.kind, run.engine, json.dumps(dict(run.settings), sort_keys=True), used],
            )
            refresh_opinions(self._db, f"SELECT sample_id FROM {TABLES[run.kind]} WHERE run_id = ?", [run.id])

    def finished(self, run: Run) -> set[int]:
        """The samples of which the run has an opinion as they stand now. Failures are to be tried again."""
        sql = f"""SELECT t.sample_id FROM states t JOIN {TABLES[run.kind]} o USING (sample_id, version)
                  WHERE o.run_id = ? AND NOT o.failed"""
        return set(self._db.column(sql, [run.id]))

    def counts(self, run: Run) -> tuple[int, int]:
        """How many results the run has, and how many of them are failures."""
        sql = f"SELECT count(*), coalesce(sum(failed = 2), 0) FROM {TABLES[run.kind]} WHERE run_id = ?"
        total, failed = self._db.rows(sql, [run.id])[0]
        return total, failed

    def add_verdicts(self, run: Run, results: Sequence[tuple[State, Verdict]]) -> None:
        rows = [
            (state.id, run.id, state.sample.version, _failure_of(v), v.score, v.cause, codec.dump(v))
            for state, v in results
        ]
        with self._db.writing():
            self._db.execute_many("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            refresh_samples(self._db, [state.id for state, _ in results])

    def add_traces(self, run: Run, results: Sequence[tuple[State, Trace, bool]]) -> None:
        """Each trace comes with whether its pick is the sample's target."""
        rows = []
        for state, trace, agrees in results:
            object_id, box = (trace.pick.object_id, json.dumps(trace.pick.box.numbers)) if trace.pick else (None, None)
            failed = 2 * (trace.outcome == "failed")
            rows.append((state.id, run.id, state.sample.version, failed, object_id, box, agrees, codec.dump(trace)))
        with self._db.writing():
            self._db.execute_many("INSERT OR REPLACE INTO traces VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            refresh_samples(self._db, [state.id for state, _, _ in results])

    def results(self, state: State, kind: type[T]) -> list[Result[T]]:
        """Each run's word on one sample, newest run first."""
        run_kind: RunKind = "jury" if kind is Verdict else "ground"
        version = state.sample.version
        sql = f"SELECT run_id, version, body FROM {TABLES[run_kind]} WHERE sample_id = ? ORDER BY version = ?"
        found = {run_id: (seen, body) for run_id, seen, body in self._db.rows(sql, [state.id, version])}
        return [
            Result(run, codec.load(kind, found[run.id][1]), found[run.id][0] != version)
            for run in self.all(run_kind)
            if run.id in found
        ]

    def _of_sources(self, run: Run, columns: str) -> Iterator[tuple]:  # type: ignore[type-arg]
        """A run's results for samples as imported, which is what evaluation is about."""
        sql = f"""SELECT s.id, s.key, {columns} FROM samples s CROSS JOIN {TABLES[run.kind]} o
                  ON o.sample_id = s.id AND o.run_id = ? AND o.version = s.version
                  WHERE s.id > ? ORDER BY s.id LIMIT {PAGE}"""
        last = 0
        while page := self._db.rows(sql, [run.id, last]):
            last = page[-1][0]
            yield from (row[1:] for row in page)

    def scores(self, run: Run) -> dict[str, float]:
        return {key: score for key, score in self._of_sources(run, "o.score") if score is not None}

    def verdicts(self, run: Run) -> Iterator[tuple[str, Verdict]]:
        return ((key, codec.load(Verdict, body)) for key, body in self._of_sources(run, "o.body"))

    def picks(self, run: Run) -> dict[str, Box | None]:
        return {key: Box.of(json.loads(box)) if box else None for key, box in self._of_sources(run, "o.box")}

    def agreements(self, run: Run) -> dict[str, bool]:
        return {key: bool(agrees) for key, agrees, failed in self._of_sources(run, "o.agrees, o.failed") if not failed}
