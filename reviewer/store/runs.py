"""Runs, with their verdicts and traces."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from reviewer.core.basis import Basis, Staleness
from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.run import Run, RunKind
from reviewer.core.scene import Scene
from reviewer.core.scoring import Scoring
from reviewer.core.trace import Trace
from reviewer.core.verdict import Verdict
from reviewer.store import codec, meta
from reviewer.store.database import Database, Row
from reviewer.store.derived import refresh_all, refresh_run, refresh_samples
from reviewer.store.samples import PAGE
from reviewer.store.staleness import NO_OPINION, staleness_sql
from reviewer.store.states import State

T = TypeVar("T", Verdict, Trace)

TABLES = {"jury": "verdicts", "ground": "traces"}
_LACKS_A_JUROR = 1  # in the `failed` column. The next run tries these again too
_LONGEST_NAME = 60  # characters
_JUST_AFTER = 1e-4  # seconds; runs that are started in turn are ten times as far apart
_AS_IMPORTED = "(SELECT id, id AS sample_id, key, scene_id, version, NULL AS twins FROM samples)"
_OF_THE_SCENE = (Staleness.OBJECTS, Staleness.PICTURES, Staleness.FINDER)


@dataclass(frozen=True)
class Result(Generic[T]):
    """One run's stored word on a sample."""

    run: Run
    value: T
    stale: Staleness | None


@dataclass(frozen=True)
class NewResult:
    """A verdict or trace to be stored, with all that it was made from."""

    state: State
    value: Verdict | Trace
    scene: Scene | None = None
    basis: Basis = Basis()  # noqa: RUF009 (it is frozen)


def _verdict_columns(verdict: Verdict) -> Row:
    failed = 0
    if verdict.score is None:
        failed = NO_OPINION
    elif any(opinion.failure for opinion in verdict.opinions):
        failed = _LACKS_A_JUROR
    return {"failed": failed, "score": verdict.score, "cause": verdict.cause}


def _trace_columns(trace: Trace, result: NewResult) -> Row:
    pick = trace.pick
    return {
        "failed": NO_OPINION if trace.failure else 0,
        "object_id": pick.object_id if pick else None,
        "box": json.dumps(pick.box.numbers) if pick else None,
        "agrees": trace.agrees(result.state.sample.targets, result.scene),
    }


def _row(run: Run, result: NewResult) -> Row:
    sample = result.state.sample
    basis = result.basis
    value = result.value
    return {
        "sample_id": result.state.id,
        "run_id": run.id,
        "version": sample.version,
        "objects": basis.objects,
        "pictures": basis.pictures,
        "finder": basis.finder,
        "twins": codec.dump_ids(sample.twins) if basis.twins else None,
        **(_verdict_columns(value) if isinstance(value, Verdict) else _trace_columns(value, result)),
        "body": codec.dump(value),
    }


class Runs:
    """The runs of one project."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._meta = meta.Meta(db)

    def all(self, kind: RunKind | None = None) -> list[Run]:
        """Newest first."""
        names = self._meta.get(meta.RUN_NAMES) or {}
        hidden = self._meta.get(meta.HIDDEN_RUNS) or ()
        rows = self._db.rows("SELECT id, kind, engine, settings FROM runs ORDER BY used DESC, id")
        return [
            Run(its_kind, engine, json.loads(settings), given_name=names.get(run_id, ""), is_hidden=run_id in hidden)
            for run_id, its_kind, engine, settings in rows
            if kind in (None, its_kind)
        ]

    def shown(self, kind: RunKind | None = None) -> list[Run]:
        return [run for run in self.all(kind) if not run.is_hidden]

    def started(self) -> dict[str, float]:
        """By id, when each was last started, in seconds since 1970."""
        return dict(self._db.rows("SELECT id, used FROM runs"))

    @property
    def scoring(self) -> Scoring:
        return self._meta.get(meta.SCORING) or Scoring()

    def in_use(self) -> list[Run]:
        """The jury runs that give some sample its score."""
        ids = set(self._db.column("SELECT DISTINCT jury_run FROM states"))
        return [run for run in self.all("jury") if run.id in ids]

    def scoring_in_words(self) -> str:
        """Where nothing is chosen, it names the runs that are in use."""
        scoring = self.scoring if self.scoring.runs else Scoring(tuple(run.id for run in self.in_use()))
        return scoring.in_words({run.id: run.name for run in self.all()})

    def choose(self, scoring: Scoring) -> None:
        """A run that is chosen is no longer hidden."""
        with self._db.writing():
            hidden = self._meta.get(meta.HIDDEN_RUNS) or []
            self._meta.set(meta.HIDDEN_RUNS, [run_id for run_id in hidden if run_id not in scoring.runs])
            self._meta.set(meta.SCORING, scoring)
            refresh_all(self._db)

    def set_hidden(self, run: Run, *, hidden: bool) -> None:
        with self._db.writing():
            if hidden and run.id in self.scoring.runs:
                raise ReviewerError(f"{run.name} is chosen to give the scores. Choose others before you hide it.")
            others = set(self._meta.get(meta.HIDDEN_RUNS) or ()) - {run.id}
            self._meta.set(meta.HIDDEN_RUNS, sorted(others | {run.id} if hidden else others))
            refresh_run(self._db, run.id)

    def rename(self, run: Run, name: str) -> None:
        """An empty name brings back its own."""
        name = " ".join(name.split())
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise ReviewerError(f"A run's name is at most {_LONGEST_NAME} printable characters.")
        with self._db.writing():
            if any(other.id != run.id and name in (other.id, other.name) for other in self.all(run.kind)):
                raise ReviewerError(f"Another run is called {name!r}.")
            names = (self._meta.get(meta.RUN_NAMES) or {}) | {run.id: name}
            self._meta.set(meta.RUN_NAMES, {run_id: given for run_id, given in names.items() if given})

    def find_any(self, name: str) -> Run:
        """Of either kind. It is an error if the name could mean a jury or a grounder."""
        found = [run for run in self.all() if name in (run.id, run.name)]
        if not found:
            raise ReviewerError(f"No run is called {name!r}. `reviewer runs` lists them.")
        if len({run.kind for run in found}) > 1:
            raise ReviewerError(f"A jury and a grounder are both called {name!r}. Give the id, from `reviewer runs`.")
        return found[0]

    def find(self, name: str | None, kind: RunKind) -> Run:
        """The newest run with this id or name. With no name, the first that is chosen, or else the newest shown."""
        if name is None and kind == "jury" and self.scoring.runs:
            first = self.find(self.scoring.runs[0], kind)
            return next(run for run in self.shown(kind) if run == first or run.replaces(first))
        for run in self.shown(kind) if name is None else self.all(kind):
            if name in (None, run.id, run.name, run.own_name):
                return run
        command = "judge" if kind == "jury" else "ground"
        if name is None and self.all(kind):
            raise ReviewerError(f"Every {kind} run is hidden. `reviewer change-run --show` brings one back.")
        if name is None:
            raise ReviewerError(f"This project has no {kind} run. Make one with `reviewer {command}`.")
        raise ReviewerError(f"No {kind} run is called {name!r}. `reviewer runs` lists them.")

    def start(self, run: Run) -> None:
        """Record a run, or make an earlier one with the same settings the newest again."""
        with self._db.writing():
            earlier = self.all(run.kind)
            if earlier and earlier[0].id == run.id:
                return
            last_used = self._db.value("SELECT coalesce(max(used), 0) FROM runs")
            used = max(time.time(), last_used + 0.001)  # newest even where the clock has been set back
            is_known = self._db.execute("UPDATE runs SET used = ? WHERE id = ?", [used, run.id]) > 0
            if is_known:
                refresh_run(self._db, run.id)
                return
            self._record(run, used)

    def resume(self, run: Run) -> None:
        """Leave a run where it stands among the others. One that is new comes just after its engine's last."""
        with self._db.writing():
            if not self._db.value("SELECT 1 FROM runs WHERE id = ?", [run.id]):
                sql = "SELECT coalesce(max(used), 0) FROM runs WHERE kind = ? AND engine = ?"
                self._record(run, self._db.value(sql, [run.kind, run.engine]) + _JUST_AFTER)

    def _record(self, run: Run, used: float) -> None:
        settings = json.dumps(dict(run.settings), sort_keys=True)
        row: Row = {"id": run.id, "kind": run.kind, "engine": run.engine, "settings": settings, "used": used}
        self._db.insert("runs", [row])

    def finished(self, run: Run, *, as_imported: bool = False) -> set[int]:
        """The samples of which the run has an opinion that is in force. Failures are to be tried again."""
        states = _AS_IMPORTED if as_imported else "states"
        sql = f"""SELECT t.sample_id FROM {states} t JOIN {TABLES[run.kind]} o USING (sample_id, version)
                  WHERE o.run_id = ? AND NOT o.failed AND {staleness_sql("t")} IS NULL"""
        return set(self._db.column(sql, [run.id]))

    def confidences(self, run: Run) -> dict[int, float]:
        """By sample, how sure each of a jury run's verdicts that are in force is."""
        sql = f"""SELECT t.sample_id, coalesce(json_extract(body, '$.confidence'), 0)
                  FROM states t JOIN verdicts o USING (sample_id, version)
                  WHERE o.run_id = ? AND NOT o.failed AND {staleness_sql("t")} IS NULL"""
        return dict(self._db.rows(sql, [run.id]))

    def counts(self, run: Run) -> tuple[int, int]:
        """How many results the run has, and how many of them are failures."""
        sql = f"SELECT count(*), coalesce(sum(failed = ?), 0) FROM {TABLES[run.kind]} WHERE run_id = ?"
        total, failed = self._db.rows(sql, [NO_OPINION, run.id])[0]
        return total, failed

    def add(self, run: Run, results: Sequence[NewResult]) -> None:
        """Each takes the place of the run's earlier result for the same text and target."""
        rows = [_row(run, result) for result in results]
        finders = {each.state.source.scene_id: each.basis.finder for each in results if each.basis.finder is not None}
        with self._db.writing():
            if rows:  # by plain SQL, since sqlite-utils would take a tenth of a geometry run's time
                columns = ", ".join(rows[0])
                values = ", ".join(f":{column}" for column in rows[0])
                self._db.execute_many(f"INSERT OR REPLACE INTO {TABLES[run.kind]} ({columns}) VALUES ({values})", rows)
            for scene_id, finder in finders.items():
                row = {"run_id": run.id, "scene_id": scene_id, "finder": finder}
                self._db.insert("finder_inputs", [row], ignore=True)
            refresh_samples(self._db, [result.state.id for result in results])

    def results(self, state: State, kind: type[T]) -> list[Result[T]]:
        """Each run's word on one sample, newest run first. Hidden runs are among them."""
        run_kind: RunKind = "jury" if kind is Verdict else "ground"
        sql = f"""SELECT run_id, {staleness_sql("t")}, body FROM states t JOIN {TABLES[run_kind]} o USING (sample_id)
                  WHERE sample_id = ? ORDER BY o.version = t.version, o.version DESC"""
        # A run may have results for several versions of the sample. That for the present one comes last, and stays.
        best = {run_id: (stale, body) for run_id, stale, body in self._db.rows(sql, [state.id])}
        results = []
        for run in self.all(run_kind):
            if run.id in best:
                stale, body = best[run.id]
                results.append(Result(run, codec.load(kind, body), Staleness(stale) if stale else None))
        return results

    def findings(self, states: Sequence[State]) -> dict[int, tuple[str, tuple[int, ...]]]:
        """By sample id, the rationale and the rivals of the verdict that gives each its score."""
        sql = """SELECT sample_id, json_extract(body, '$.rationale'), json_extract(body, '$.rivals')
                 FROM json_each(?) j CROSS JOIN verdicts o
                   ON sample_id = json_extract(j.value, '$[0]') AND run_id = json_extract(j.value, '$[1]')
                 ORDER BY o.version = json_extract(j.value, '$[2]'), o.version DESC"""
        wanted = json.dumps([(state.id, state.jury_run, state.sample.version) for state in states])
        rows = self._db.rows(sql, [wanted])
        return {sample_id: (why or "", tuple(json.loads(rivals or "[]"))) for sample_id, why, rivals in rows}

    def _of_sources(self, run: Run, columns: str) -> Iterator[tuple[Any, ...]]:
        """A run's results for samples as imported, which is what evaluation is about.

        Those that were made from another state of their scene are left out.
        """
        sql = f"""SELECT s.id, {staleness_sql("s")}, s.key, {columns}
                  FROM {_AS_IMPORTED} s CROSS JOIN {TABLES[run.kind]} o
                  ON o.sample_id = s.id AND o.run_id = ? AND o.version = s.version
                  WHERE s.id > ? ORDER BY s.id LIMIT {PAGE}"""
        last_id = 0
        while page := self._db.rows(sql, [run.id, last_id]):
            last_id = page[-1][0]
            yield from (tuple(values) for _, stale, *values in page if stale not in _OF_THE_SCENE)

    def scores(self, run: Run) -> dict[str, float]:
        return {key: score for key, score in self._of_sources(run, "o.score") if score is not None}

    def only_as_edited(self, run: Run) -> list[str]:
        """The keys of the samples of which a run has seen only an edited version."""
        sql = f"""SELECT key FROM {TABLES[run.kind]} o JOIN samples s ON s.id = sample_id
                  WHERE run_id = ? AND sample_id IN (SELECT samples.id FROM decisions JOIN samples USING (key))
                  GROUP BY sample_id HAVING NOT max(o.version = s.version)"""
        return self._db.column(sql, [run.id])

    def verdicts(self, run: Run) -> Iterator[tuple[str, Verdict]]:
        return ((key, codec.load(Verdict, body)) for key, body in self._of_sources(run, "o.body"))

    def picks(self, run: Run) -> dict[str, Box | None]:
        return {key: Box.of(json.loads(box)) if box else None for key, box in self._of_sources(run, "o.box")}

    def agreements(self, run: Run) -> dict[str, bool]:
        return {key: bool(agrees) for key, agrees, failed in self._of_sources(run, "o.agrees, o.failed") if not failed}
