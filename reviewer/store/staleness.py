"""When a stored result no longer counts."""

from reviewer.core.basis import Staleness

NO_OPINION = 2  # in a result's `failed` column; 1 is a verdict that lacks a juror
BASIS = ("objects", "corrections", "pictures", "finder", "twins")  # the columns that say what a result was made from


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
