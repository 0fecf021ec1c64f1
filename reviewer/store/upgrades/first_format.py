"""Filling in, once, what format 1 did not record. A project of format 2 may still hold such records."""

from dataclasses import replace
from datetime import datetime

from reviewer.core.decisions.audit import Audit
from reviewer.core.decisions.decision import Decision
from reviewer.core.decisions.records import in_force
from reviewer.core.results.run import FinderSettings
from reviewer.formats.results.finder_files import FinderFiles
from reviewer.store import codec
from reviewer.store.database import Database
from reviewer.store.tables.audits import Audits
from reviewer.store.tables.decisions import Decisions
from reviewer.store.tables.runs import Runs
from reviewer.store.tables.samples import Samples
from reviewer.store.tables.scenes import Scenes


def _fingerprint_finders(db: Database) -> None:
    """Fingerprint old traces with what their finder's folder holds now. If it is gone, they never go stale."""
    for run_id, scene_id in db.rows("SELECT run_id, scene_id FROM finder_inputs WHERE finder = ''"):
        files = FinderFiles(FinderSettings.of_run(Runs(db).find(run_id, "ground").settings))
        values = [files.fingerprint(scene_id) if files.are_there else None, run_id, scene_id]
        db.execute("UPDATE finder_inputs SET finder = ? WHERE run_id = ? AND scene_id = ?", values)
    db.execute(
        """UPDATE traces SET finder = (SELECT finder FROM finder_inputs JOIN states USING (scene_id)
                                       WHERE run_id = traces.run_id AND sample_id = traces.sample_id)
           WHERE finder = ''"""
    )
    db.execute("DELETE FROM finder_inputs WHERE finder IS NULL")


def _score_decisions(db: Database, decisions: list[Decision]) -> None:
    """Give each decision the score of the last run that was started before it, or else of the first after it."""
    runs = Runs(db)
    started = db.rows("SELECT id, used FROM runs WHERE kind = 'jury' ORDER BY used") if decisions else []
    oldest_first = [(start, runs.scores(runs.find(run_id, "jury"))) for run_id, start in started]
    for decision in decisions:
        time = datetime.fromisoformat(decision.time).timestamp()
        given = [(start, scores[decision.key]) for start, scores in oldest_first if decision.key in scores]
        before = [score for start, score in given if start <= time]
        score = before[-1] if before else next((score for _, score in given), None)
        body = codec.dump(replace(decision, score=score, scored_by=""))
        db.execute("UPDATE decisions SET body = ? WHERE id = ?", [body, decision.id])


def _add_members(db: Database, audit: Audit, histories: dict[str, list[Decision]]) -> None:
    """Work out which samples an audit was drawn from. It stays without members if their number comes out wrong."""
    scores = Runs(db).scores(Runs(db).find(audit.run_id, "jury"))
    decided = {key for key, history in histories.items() if any(each.time < audit.time for each in in_force(history))}
    strata = []
    for stratum in audit.strata:
        members = [key for key, score in scores.items() if stratum.low < score <= stratum.high and key not in decided]
        if len(members) != stratum.population:
            return
        strata.append(replace(stratum, members=tuple(members)))
    db.execute("UPDATE audits SET body = ? WHERE id = ?", [codec.dump(replace(audit, strata=tuple(strata))), audit.id])


def fill_in(db: Database) -> None:
    samples = Samples(db)
    if not db.value("SELECT 1 FROM stimuli LIMIT 1"):
        for source in samples.sources():
            samples.read_stimuli(source)
    _fingerprint_finders(db)
    histories = Decisions(db, samples, Scenes(db)).by_key()
    unscored = [
        each for history in histories.values() for each in history if each.scored_by is None and not each.undoes
    ]
    with db.rewriting("decisions", "audits"):
        _score_decisions(db, unscored)
        for audit in Audits(db).all():
            if not all(stratum.members for stratum in audit.strata):
                _add_members(db, audit, histories)
