"""Runs, with their verdicts and traces."""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from reviewer.core.box import Box
from reviewer.core.decisions.correction import corrections_bearing_on
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Basis, Run, RunKind, Scoring, Staleness
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.scenes.scene import Scene
from reviewer.store import codec
from reviewer.store.database import Database, Row
from reviewer.store.tables import meta
from reviewer.store.tables.derived import refresh_all, refresh_run, refresh_samples
from reviewer.store.tables.opinions import BASIS, NO_OPINION, staleness_sql, tier_sql
from reviewer.store.tables.samples import PAGE
from reviewer.store.tables.states import State

T = TypeVar("T", Verdict, Trace)

TABLES = {"jury": "verdicts", "ground": "traces"}
_LACKS_A_JUROR = 1  # in the `failed` column; the next run retries these too
_LONGEST_NAME = 60  # characters
_RANK_STEP = 1e-3  # seconds; the least gap between the ranks of two successive commands
_JUST_ABOVE = 1e-4  # less than _RANK_STEP
_STANDING = {"jury": "jury_run", "ground": "ground_run"}  # columns of `states`
_AS_IMPORTED = "(SELECT id, id AS sample_id, key, scene_id, version, NULL AS twins FROM samples)"
_SCENE_CHANGES = (Staleness.OBJECTS, Staleness.PICTURES, Staleness.FINDER)


@dataclass(frozen=True)
class Result(Generic[T]):
    """One run's stored verdict or trace for a sample."""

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
    return {"failed": failed, "score": verdict.score, "cause": verdict.cause, "measured_score": verdict.score}


def _trace_columns(trace: Trace, result: NewResult) -> Row:
    """Return a trace's columns. The `measured_` ones use the boxes as imported, since figures ignore corrections."""
    pick = trace.pick
    targets = result.state.sample.targets
    uncorrected = result.scene.as_imported() if result.scene else None
    measured = pick.box if pick else None
    if pick and uncorrected and pick.object_id in uncorrected.by_id:
        measured = uncorrected.by_id[pick.object_id].box
    return {
        "failed": NO_OPINION if trace.failure else 0,
        "object_id": pick.object_id if pick else None,
        "box": json.dumps(pick.box.numbers) if pick else None,
        "agrees": trace.agrees(targets, result.scene),
        "measured_box": json.dumps(measured.numbers) if measured else None,
        "measured_agrees": trace.agrees(targets, uncorrected),
    }


def _corrections_of(result: NewResult) -> str | None:
    if result.basis.objects is None or result.scene is None:
        return None
    return result.basis.corrected or corrections_bearing_on(result.state.sample, result.scene)


def _row(run: Run, result: NewResult, rank: float) -> Row:
    sample = result.state.sample
    basis = result.basis
    value = result.value
    return {
        "sample_id": result.state.id,
        "run_id": run.id,
        "version": sample.version,
        "rank": rank,
        "objects": basis.objects,
        "corrections": _corrections_of(result),
        "pictures": basis.pictures,
        "finder": basis.finder,
        "twins": codec.dump_ids(sample.twins) if basis.twins else None,
        **(_verdict_columns(value) if isinstance(value, Verdict) else _trace_columns(value, result)),
        "body": codec.dump(value),
    }


def _is_unchanged_sql(columns: Iterable[str]) -> str:
    return " AND ".join(f"{column} IS excluded.{column}" for column in columns)


def _upsert_sql(run: Run, columns: Collection[str]) -> str:
    """Return the statement that stores a result over the run's earlier one for the same text and target.

    - An opinion that is only stored again keeps its rank, and a trial lowers none.
    - A pick or a score that a correction has outdated is still the one that figures measure.
    - A model's failure leaves its earlier opinion, since a later try may well succeed.
    """
    updates = {column: f"excluded.{column}" for column in columns}
    updates["rank"] = f"""CASE WHEN failed = {NO_OPINION} THEN excluded.rank WHEN {_is_unchanged_sql(BASIS)} THEN rank
                               ELSE max(rank, excluded.rank) END"""
    same_import = _is_unchanged_sql(("objects", "pictures", "finder"))
    for column in {"measured_box", "measured_agrees", "measured_score"}.intersection(columns):
        updates[column] = f"""CASE WHEN failed < {NO_OPINION} AND corrections != excluded.corrections AND {same_import}
                                   THEN {column} ELSE excluded.{column} END"""
    may_replace = "1" if run.is_built_in else f"excluded.failed < {NO_OPINION} OR failed = {NO_OPINION}"
    return f"""INSERT INTO {TABLES[run.kind]} ({", ".join(columns)})
               VALUES ({", ".join(f":{column}" for column in columns)})
               ON CONFLICT (sample_id, run_id, version)
               DO UPDATE SET {", ".join(f"{column} = {value}" for column, value in updates.items())}
               WHERE {may_replace}"""


class Runs:
    """The runs of one project."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._meta = meta.Meta(db)

    def all(self, kind: RunKind | None = None) -> list[Run]:
        """Return the runs newest first, with those of an outdated engine last."""
        names = self._meta.get(meta.RUN_NAMES) or {}
        hidden = self._meta.get(meta.HIDDEN_RUNS) or ()
        rows = self._db.rows("SELECT id, kind, engine, settings FROM runs ORDER BY outdated, used DESC, id")
        return [
            Run(its_kind, engine, json.loads(settings), given_name=names.get(run_id, ""), is_hidden=run_id in hidden)
            for run_id, its_kind, engine, settings in rows
            if kind in (None, its_kind)
        ]

    def shown(self, kind: RunKind | None = None) -> list[Run]:
        return [run for run in self.all(kind) if not run.is_hidden]

    def present(self, kind: RunKind) -> list[Run]:
        """Return the shown runs, oldest first, without outdated versions of the built-in engines."""
        shown = self.shown(kind)
        latest = [run for place, run in enumerate(shown) if not any(later.replaces(run) for later in shown[:place])]
        return latest[::-1]

    @property
    def scoring(self) -> Scoring:
        return self._meta.get(meta.SCORING) or Scoring()

    def in_use(self, kind: RunKind = "jury") -> list[Run]:
        """Return the runs that give some sample its score or its pick: models first, and trials last."""
        ids = self._db.column(f"SELECT DISTINCT {_STANDING[kind]} FROM states WHERE {_STANDING[kind]} IS NOT NULL")
        if len(ids) > 1:
            ids = self._db.column(
                f"""SELECT run_id FROM states JOIN {TABLES[kind]} USING (sample_id) WHERE run_id = {_STANDING[kind]}
                    GROUP BY run_id ORDER BY min({tier_sql(self._db)}), max(rank) DESC, run_id"""
            )
        by_id = {run.id: run for run in self.all(kind)}
        return [by_id[run_id] for run_id in ids]

    def standing(self, kind: RunKind) -> dict[int, str]:
        """Return, by sample, the id of the run that gives its score or its pick."""
        column = _STANDING[kind]
        return dict(self._db.rows(f"SELECT sample_id, {column} FROM states WHERE {column} IS NOT NULL"))

    def scoring_in_words(self) -> str:
        """Describe the chosen runs for display or, if none is chosen, the runs in use."""
        scoring = self.scoring if self.scoring.runs else Scoring(tuple(run.id for run in self.in_use()))
        return scoring.in_words({run.id: run.name for run in self.all()})

    def choose(self, scoring: Scoring) -> None:
        """Set the runs that give the scores, and unhide them."""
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
        """Name a run. An empty name restores its default name."""
        name = " ".join(name.split())
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise ReviewerError(f"A run's name is at most {_LONGEST_NAME} printable characters.")
        with self._db.writing():
            if any(other.id != run.id and name in (other.id, other.name) for other in self.all(run.kind)):
                raise ReviewerError(f"Another run is called {name!r}.")
            names = (self._meta.get(meta.RUN_NAMES) or {}) | {run.id: name}
            self._meta.set(meta.RUN_NAMES, {run_id: given for run_id, given in names.items() if given})

    def find_any(self, name: str) -> Run:
        """Return the run of either kind with this id or name. Raise if both a jury and a grounder match."""
        found = [run for run in self.all() if name in (run.id, run.name)]
        if not found:
            raise ReviewerError(f"No run is called {name!r}. `reviewer runs` lists them.")
        if len({run.kind for run in found}) > 1:
            raise ReviewerError(f"A jury and a grounder are both called {name!r}. Give the id, from `reviewer runs`.")
        return found[0]

    def find(self, name: str | None, kind: RunKind) -> Run:
        """Return the newest run with this id or name. With no name, return the one that ranks first."""
        if name is None and kind == "jury" and self.scoring.runs:
            first = self.find(self.scoring.runs[0], kind)
            return next(run for run in self.shown(kind) if run == first or run.replaces(first))
        for run in self.in_use(kind) + self.shown(kind) if name is None else self.all(kind):
            if name in (None, run.id, run.name, run.own_name):
                return run
        command = "judge" if kind == "jury" else "ground"
        if name is None and self.all(kind):
            raise ReviewerError(f"Every {kind} run is hidden. `reviewer change-run --show` brings one back.")
        if name is None:
            raise ReviewerError(f"This project has no {kind} run. Make one with `reviewer {command}`.")
        raise ReviewerError(f"No {kind} run is called {name!r}. `reviewer runs` lists them.")

    def start(self, run: Run, *, is_trial: bool = False) -> float:
        """Record a run if it is new, and return the rank for results that it makes now. No score changes.

        A new version of a built-in engine is hidden if the last one was.
        """
        with self._db.writing():
            last_used = self._db.value("SELECT coalesce(max(used), 0) FROM runs")
            now = max(time.time(), float(last_used) + _RANK_STEP)  # the latest, even where the clock has been set back
            settings = json.dumps(dict(run.settings), sort_keys=True)
            row: Row = {"id": run.id, "kind": run.kind, "engine": run.engine, "settings": settings, "used": now}
            earlier = self.all(run.kind)
            if run not in earlier:
                self._db.insert("runs", [row])
                replaced = next((other for other in earlier if run.replaces(other)), None)
                if replaced and replaced.is_hidden:
                    self.set_hidden(run, hidden=True)
        return -now if is_trial else now

    def promote_trials(self, run: Run, sample_ids: Sequence[int], rank: float) -> None:
        """Give a new rank to the results that trials of a run have made for some samples."""
        sql = f"""UPDATE {TABLES[run.kind]} SET rank = ?
                  WHERE run_id = ? AND rank < 0 AND sample_id IN (SELECT value FROM json_each(?))"""
        with self._db.writing():
            if self._db.execute(sql, [rank, run.id, json.dumps(list(sample_ids))]):
                refresh_run(self._db, run.id)

    def rank_above(self, run: Run, other: Run) -> None:
        """Where two jury runs have both scored a sample, put the first just above the second."""
        sql = """UPDATE verdicts AS ours SET rank = theirs.rank + ? FROM verdicts AS theirs
                 WHERE ours.run_id = ? AND theirs.run_id = ? AND ours.rank <= theirs.rank
                   AND (ours.sample_id, ours.version) = (theirs.sample_id, theirs.version)"""
        with self._db.writing():
            if self._db.execute(sql, [_JUST_ABOVE, run.id, other.id]):
                refresh_run(self._db, run.id)

    def to_renew(self, runs: Sequence[Run], scene_ids: Collection[str] | None) -> dict[str, bool]:
        """Find the samples that these runs, all of one kind, were given and have no result in force for.

        Return, by key, whether only trials were given the sample. A failure caused by a missing scene stays in force
        only until that scene is imported.
        """
        scene_has_come = "o.objects IS NULL AND t.scene_id IN (SELECT scene_id FROM scene_inputs)"
        in_scenes = "?2 IS NULL" if scene_ids is None else "t.scene_id IN (SELECT value FROM json_each(?2))"
        sql = f"""SELECT (SELECT key FROM samples WHERE id = t.sample_id), max(o.rank) < 0
                  FROM states t CROSS JOIN {TABLES[runs[0].kind]} o ON o.sample_id = t.sample_id
                  WHERE +o.run_id IN (SELECT value FROM json_each(?1)) AND {in_scenes}
                  GROUP BY t.sample_id HAVING min({staleness_sql("t")} IS NOT NULL OR {scene_has_come})"""
        scenes = None if scene_ids is None else json.dumps(list(scene_ids))
        rows = self._db.rows(sql, [json.dumps([run.id for run in runs]), scenes])
        return {key: bool(is_trial) for key, is_trial in rows}

    def finished(self, run: Run, keys: Sequence[str] = (), *, as_imported: bool = False) -> set[int]:
        """Return the ids of the samples, or of those in `keys`, that have a result in force that did not fail."""
        states = _AS_IMPORTED if as_imported else "states"
        sql = f"""SELECT t.sample_id FROM {states} t JOIN {TABLES[run.kind]} o USING (sample_id, version)
                  WHERE o.run_id = ? AND NOT o.failed AND {staleness_sql("t")} IS NULL"""
        if not keys:
            return set(self._db.column(sql, [run.id]))
        sql += " AND t.sample_id IN (SELECT id FROM samples WHERE key IN (SELECT value FROM json_each(?)))"
        return set(self._db.column(sql, [run.id, json.dumps(keys)]))

    def confidences(self, run: Run) -> dict[int, float]:
        """Return, by sample id, the confidence of each of a jury run's verdicts in force."""
        sql = f"""SELECT t.sample_id, coalesce(json_extract(body, '$.confidence'), 0)
                  FROM states t JOIN verdicts o USING (sample_id, version)
                  WHERE o.run_id = ? AND NOT o.failed AND {staleness_sql("t")} IS NULL"""
        return dict(self._db.rows(sql, [run.id]))

    def counts(self, run: Run) -> tuple[int, int]:
        """Return how many results the run has, and how many of them are failures."""
        sql = f"SELECT count(*), coalesce(sum(failed = ?), 0) FROM {TABLES[run.kind]} WHERE run_id = ?"
        total, failed = self._db.rows(sql, [NO_OPINION, run.id])[0]
        return total, failed

    def add(self, run: Run, results: Sequence[NewResult], rank: float) -> None:
        """Store results with the rank that `start` gave."""
        rows = [_row(run, result, rank) for result in results]
        finders = {each.state.source.scene_id: each.basis.finder for each in results if each.basis.finder is not None}
        with self._db.writing():
            if rows:  # by plain SQL, since sqlite-utils would take a tenth of a geometry run's time
                self._db.execute_many(_upsert_sql(run, rows[0]), rows)
                self._db.execute("UPDATE runs SET used = max(used, ?) WHERE id = ?", [abs(rank), run.id])
            for scene_id, finder in finders.items():
                row = {"run_id": run.id, "scene_id": scene_id, "finder": finder}
                self._db.insert("finder_inputs", [row], ignore=True)
            refresh_samples(self._db, [result.state.id for result in results])

    def add_imported(self, run: Run, results: Sequence[NewResult]) -> None:
        """Store a run that was made elsewhere. It is a trial unless it covers every sample."""
        with self._db.writing():
            is_trial = len(results) < self._db.value("SELECT count(*) FROM samples")
            self.add(run, results, self.start(run, is_trial=is_trial))

    def results(self, state: State, kind: type[T]) -> list[Result[T]]:
        """Return each run's result for one sample, newest run first, including hidden runs."""
        run_kind: RunKind = "jury" if kind is Verdict else "ground"
        sql = f"""SELECT run_id, {staleness_sql("t")}, body FROM states t JOIN {TABLES[run_kind]} o USING (sample_id)
                  WHERE sample_id = ? ORDER BY o.version = t.version, o.version DESC"""
        # A run may have results for several versions of the sample. The current version's sorts last, so it wins.
        best = {run_id: (stale, body) for run_id, stale, body in self._db.rows(sql, [state.id])}
        results = []
        for run in self.all(run_kind):
            if run.id in best:
                stale, body = best[run.id]
                results.append(Result(run, codec.load(kind, body), Staleness(stale) if stale else None))
        return results

    def rivals(self, states: Sequence[State]) -> dict[int, tuple[int, ...]]:
        """Return, by sample id, the rivals in the verdict that gives each sample its score."""
        sql = """SELECT sample_id, json_extract(body, '$.rivals')
                 FROM json_each(?) j CROSS JOIN verdicts o
                   ON sample_id = json_extract(j.value, '$[0]') AND run_id = json_extract(j.value, '$[1]')
                 ORDER BY o.version = json_extract(j.value, '$[2]'), o.version DESC"""
        wanted = json.dumps([(state.id, state.jury_run, state.sample.version) for state in states])
        return {sample_id: tuple(json.loads(rivals or "[]")) for sample_id, rivals in self._db.rows(sql, [wanted])}

    def _results_as_imported(self, run: Run, columns: str) -> Iterator[tuple[Any, ...]]:
        """Yield the key and `columns` of a run's results for the samples as imported, which evaluation uses.

        Results that were made from another import of their scene are left out. Corrections leave none out.
        """
        sql = f"""SELECT s.id, {staleness_sql("s", with_corrections=False)}, s.key, {columns}
                  FROM {_AS_IMPORTED} s CROSS JOIN {TABLES[run.kind]} o
                  ON o.sample_id = s.id AND o.run_id = ? AND o.version = s.version
                  WHERE s.id > ? ORDER BY s.id LIMIT {PAGE}"""
        last_id = 0
        while page := self._db.rows(sql, [run.id, last_id]):
            last_id = page[-1][0]
            yield from (tuple(values) for _, stale, *values in page if stale not in _SCENE_CHANGES)

    def scores(self, run: Run) -> dict[str, float]:
        """Return the scores by which a jury is measured: of the samples as imported, before any correction."""
        scores = self._results_as_imported(run, "o.measured_score")
        return {key: score for key, score in scores if score is not None}

    def only_as_edited(self, run: Run) -> list[str]:
        """Return the keys of the samples of which a run has seen only an edited version."""
        sql = f"""SELECT key FROM {TABLES[run.kind]} o JOIN samples s ON s.id = sample_id
                  WHERE run_id = ? AND sample_id IN (SELECT samples.id FROM decisions JOIN samples USING (key))
                  GROUP BY sample_id HAVING NOT max(o.version = s.version)"""
        return self._db.column(sql, [run.id])

    def verdicts(self, run: Run) -> Iterator[tuple[str, Verdict]]:
        return ((key, codec.load(Verdict, body)) for key, body in self._results_as_imported(run, "o.body"))

    def picks(self, run: Run) -> dict[str, Box | None]:
        boxes = self._results_as_imported(run, "o.measured_box")
        return {key: Box.of(json.loads(box)) if box else None for key, box in boxes}

    def agreements(self, run: Run) -> dict[str, bool]:
        rows = self._results_as_imported(run, "o.measured_agrees, o.failed")
        return {key: bool(agrees) for key, agrees, failed in rows if not failed}
