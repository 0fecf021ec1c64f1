"""SQL for whether a result is stale, and for which of a sample's results gives its score or its pick.

The functions return SQL fragments. `state` is the enclosing statement's alias for its row of `states`.

A result's `rank` is the time from which it has counted. A trial's rank is that time negated, so the highest rank
always wins: the latest of the ordinary results, or else the earliest of the trials.
"""

from reviewer.core.results.run import GEOMETRY, Staleness
from reviewer.store.database import Database
from reviewer.store.tables import meta

NO_OPINION = 2  # in a result's `failed` column; 1 is a verdict that lacks a juror
BASIS = ("objects", "corrections", "pictures", "finder", "twins")  # the columns that say what a result was made from

_PLACES = {"any": "1", "most": "voters / 2 + 1"}  # among the runs' scores, counted from the lowest
_LATEST = "outdated, rank DESC, run_id, version"


def staleness_sql(state: str, *, with_corrections: bool = True) -> str:
    """Return an SQL expression for why a result is stale, which is NULL where it is in force.

    The query must call the row of `verdicts` or `traces` `o`. `state` is its name for the row of `states`.

    An input that was not read is NULL, and so differs from nothing. A result's `corrections` are either all of its
    room's, or those that bear on its sample.
    """
    is_corrected = f"""o.corrections NOT IN (
        (SELECT corrections FROM main.scene_inputs WHERE scene_id = {state}.scene_id),
        coalesce((SELECT corrections FROM main.bearings WHERE sample_id = o.sample_id AND version = o.version), ''))"""
    return f"""CASE
        WHEN o.version != {state}.version THEN '{Staleness.EDIT}'
        WHEN o.objects != (SELECT objects FROM main.scene_inputs WHERE scene_id = {state}.scene_id)
            THEN '{Staleness.OBJECTS}'
        WHEN {is_corrected if with_corrections else "0"} THEN '{Staleness.OBJECTS}'
        WHEN o.pictures != (SELECT pictures FROM main.scene_inputs WHERE scene_id = {state}.scene_id)
            THEN '{Staleness.PICTURES}'
        WHEN o.finder != (SELECT finder FROM main.finder_inputs WHERE run_id = o.run_id AND scene_id = {state}.scene_id)
            THEN '{Staleness.FINDER}'
        WHEN o.twins != {state}.twins THEN '{Staleness.TWINS}'
        WHEN (SELECT outdated FROM main.runs WHERE id = o.run_id) THEN '{Staleness.ENGINE}'
    END"""


def _quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _voters(db: Database, run_ids: tuple[str, ...]) -> dict[str, int]:
    """Map each run id to its position in the choice. All versions of the geometry engine share the chosen one's."""
    built_in = db.column(
        "SELECT id FROM main.runs WHERE kind = 'jury' AND engine = ? AND json_extract(settings, '$.imported') IS NULL",
        [GEOMETRY],
    )
    voters = {run_id: place for place, run_id in enumerate(run_ids)}
    place = next((voters[run_id] for run_id in run_ids if run_id in built_in), None)
    return voters if place is None else dict.fromkeys(built_in, place) | voters


def is_shown_sql(db: Database, without: str | None = None) -> str:
    """Return an SQL condition that the result `o` belongs neither to a hidden run nor to the run `without`."""
    left_out = [*(meta.Meta(db).get(meta.HIDDEN_RUNS) or ()), *filter(None, [without])]
    return f"o.run_id NOT IN ({', '.join(map(_quoted, left_out))})"


def tier_sql(db: Database) -> str:
    """Return an expression on a result's `run_id` and `rank`: 0 for a model, 1 for a free engine, 2 for a trial."""
    built_in = db.column("SELECT id FROM main.runs WHERE json_extract(settings, '$.version') IS NOT NULL")
    return f"CASE WHEN rank < 0 THEN 2 ELSE run_id IN ({', '.join(map(_quoted, built_in))}) END"


def _opinions(db: Database, table: str, state: str, without: str | None) -> str:
    return f"""SELECT o.*, o.rowid AS row, {staleness_sql(state)} AS stale,
                      o.version != {state}.version AS edited, r.outdated
               FROM main.{table} o JOIN main.runs r ON r.id = o.run_id
               WHERE o.sample_id = {state}.sample_id AND o.failed < {NO_OPINION} AND {is_shown_sql(db, without)}"""


def unchosen_sql(db: Database, table: str, columns: str, state: str, *, without: str | None = None) -> str:
    """Select the result that counts when no runs are chosen, preferring one for the current text and target.

    A model's stale result keeps its place, so that an export stops for it instead of going by another engine.
    """
    opinions = _opinions(db, table, state, without)
    return f"SELECT {columns} FROM ({opinions}) ORDER BY edited, {tier_sql(db)}, {_LATEST} LIMIT 1"


def verdict_sql(db: Database, columns: str, state: str, without: str | None = None) -> str:
    """Select the verdict that gives the score, ignoring the run `without`."""
    scoring = meta.Meta(db).get(meta.SCORING)
    if not (scoring and scoring.runs):
        return unchosen_sql(db, "verdicts", columns, state, without=without)
    places = " ".join(f"WHEN {_quoted(run_id)} THEN {place}" for run_id, place in _voters(db, scoring.runs).items())
    opinions = _opinions(db, "verdicts", state, without)
    chosen = f"SELECT * FROM (SELECT *, CASE run_id {places} END AS voter FROM ({opinions})) WHERE voter IS NOT NULL"
    if scoring.rule == "ranked":
        return f"SELECT {columns} FROM ({chosen}) ORDER BY edited, voter, {_LATEST} LIMIT 1"
    # Each run votes once. Stale verdicts vote only where none is in force.
    votes = f"""SELECT * FROM (
                    SELECT *, row_number() OVER (PARTITION BY voter ORDER BY edited, {_LATEST}) AS recency
                    FROM ({chosen})) WHERE recency = 1"""
    valid = f"SELECT * FROM (SELECT *, rank() OVER (ORDER BY stale IS NOT NULL) AS age FROM ({votes})) WHERE age = 1"
    return f"""SELECT {columns} FROM (
                   SELECT *, row_number() OVER (ORDER BY score, voter) AS place, count(*) OVER () AS voters
                   FROM ({valid})) WHERE place = {_PLACES[scoring.rule]}"""
