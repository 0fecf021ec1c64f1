"""Updates of the derived table `states`, each made in the transaction that changes its inputs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from reviewer.core.decisions.decision import Edit
from reviewer.core.sample import Sample, twins_among, wording_of
from reviewer.store import codec
from reviewer.store.codec import dump_ids, load_ids
from reviewer.store.database import Database
from reviewer.store.tables.opinions import is_shown_sql, staleness_sql, unchosen_sql, verdict_sql

_OF_A_VERDICT = "run_id, score, cause, stale"
_OF_A_TRACE = "run_id, object_id, box, stale, CASE WHEN stale IS NULL THEN agrees END"


def refresh_where(db: Database, condition: str, values: Sequence[Any] = ()) -> None:
    """Recompute the score, the pick and their staleness for the states that match an SQL condition."""
    db.execute(
        f"""UPDATE states SET
            (jury_run, score, cause, score_stale) = ({verdict_sql(db, _OF_A_VERDICT, "states")}),
            (ground_run, grounded_id, grounded_box, pick_stale, agrees) = (
                {unchosen_sql(db, "traces", _OF_A_TRACE, "states")}),
            spread = (SELECT max(score) - min(score) FROM main.verdicts o WHERE o.sample_id = states.sample_id
                      AND {is_shown_sql(db)} AND {staleness_sql("states")} IS NULL)
            WHERE {condition}""",
        values,
    )


def refresh_samples(db: Database, ids: Iterable[int]) -> None:
    refresh_where(db, "sample_id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))])


def refresh_scenes(db: Database, scene_ids: Iterable[str]) -> None:
    refresh_where(db, "scene_id IN (SELECT value FROM json_each(?))", [json.dumps(list(scene_ids))])


def refresh_run(db: Database, run_id: str) -> None:
    results = """SELECT sample_id FROM verdicts WHERE run_id = ?1
                 UNION ALL SELECT sample_id FROM traces WHERE run_id = ?1"""
    refresh_where(db, f"sample_id IN ({results})", [run_id])


def refresh_all(db: Database) -> None:
    refresh_where(db, "1")


def find_twins(db: Database, scene_ids: Iterable[str]) -> None:
    """Recompute the twins in these scenes. A discarded sample is nobody's twin."""
    changed: list[tuple[str, int]] = []
    for scene_id in scene_ids:
        states = db.rows(
            "SELECT sample_id, wording, targets, status, twins FROM main.states WHERE scene_id = ?", [scene_id]
        )
        left_out = db.rows("SELECT wording, targets FROM main.left_out WHERE scene_id = ?", [scene_id])
        kept = [(wording, targets) for _, wording, targets, status, _ in states if status != "discarded"]
        targets_of: dict[str, set[str]] = defaultdict(set)
        for wording, targets in [*kept, *left_out]:
            targets_of[wording].add(targets)
        for sample_id, wording, targets, _, stored in states:
            others = targets_of[wording] - {targets}
            twins = dump_ids(twins_among(load_ids(targets), map(load_ids, others))) if others else ""
            if twins != stored:
                changed.append((twins, sample_id))
    if changed:
        db.execute_many("UPDATE states SET twins = ? WHERE sample_id = ?", changed)
        refresh_samples(db, (sample_id for _, sample_id in changed))


def rebuild(db: Database) -> None:
    """Recompute, after a migration, the columns of `states` that derive from samples, edits and results."""
    scene_ids = db.column("SELECT DISTINCT scene_id FROM states")
    sql = """SELECT id, key, description, s.targets, edit FROM states t JOIN samples s ON s.id = t.sample_id
             WHERE t.scene_id = ?"""
    for scene_id in scene_ids:
        rows = []
        for sample_id, key, description, targets, edit in db.rows(sql, [scene_id]):
            sample = Sample(key, scene_id, description, load_ids(targets))
            if edit:
                sample = codec.load(Edit, edit).applied(sample)
            rows.append((wording_of(sample.description), dump_ids(sample.targets), sample_id))
        db.execute_many("UPDATE states SET wording = ?, targets = ? WHERE sample_id = ?", rows)
    find_twins(db, scene_ids)
    refresh_all(db)
