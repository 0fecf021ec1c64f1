"""The inputs that lie outside the project file, as they were last seen: finders' folders and engines' code."""

import json
from collections.abc import Collection, Mapping

from reviewer.core.results.run import Run, RunKind
from reviewer.store.database import Database
from reviewer.store.tables import meta
from reviewer.store.tables.derived import refresh_run, refresh_scenes
from reviewer.store.tables.runs import TABLES


class Inputs:
    """The last seen state of external inputs. Recording a change makes the results that read the input stale."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def set_outdated(self, run: Run, *, outdated: bool) -> None:
        """Record whether the run was made by another version of its engine."""
        if bool(self._db.value("SELECT outdated FROM runs WHERE id = ?", [run.id])) != outdated:
            with self._db.updating():
                self._db.execute("UPDATE runs SET outdated = ? WHERE id = ?", [outdated, run.id])
                refresh_run(self._db, run.id)
                meta.Meta(self._db).set(meta.RENEWAL_DUE, value=True)

    def outdate_built_in(self, kind: RunKind, scene_ids: Collection[str]) -> None:
        """Make the built-in engines' results in some scenes stale, for an input of theirs that has no fingerprint."""
        sql = f"""UPDATE {TABLES[kind]} SET corrections = 'outdated'
                  WHERE run_id IN (SELECT id FROM runs WHERE json_extract(settings, '$.version') IS NOT NULL)
                    AND sample_id IN (SELECT sample_id FROM states
                                      WHERE scene_id IN (SELECT value FROM json_each(?)))"""
        with self._db.updating():
            if self._db.execute(sql, [json.dumps(list(scene_ids))]):
                refresh_scenes(self._db, scene_ids)

    def finder_fingerprints(self, run: Run) -> dict[str, str]:
        """Return the fingerprint of the finder's files for each scene in which the run has read them."""
        return dict(self._db.rows("SELECT scene_id, finder FROM finder_inputs WHERE run_id = ?", [run.id]))

    def set_finder_fingerprints(self, run: Run, by_scene: Mapping[str, str]) -> None:
        known = self.finder_fingerprints(run)
        changed = {scene_id: finder for scene_id, finder in by_scene.items() if known.get(scene_id) != finder}
        if not changed:
            return
        rows = [{"run_id": run.id, "scene_id": scene_id, "finder": finder} for scene_id, finder in changed.items()]
        with self._db.updating():
            self._db.insert("finder_inputs", rows, replace=True)
            refresh_scenes(self._db, changed)

    def scenes_seen_in_pictures(self) -> list[str]:
        """Return the ids of the scenes whose pictures some result was made from."""
        return self._db.column(
            """SELECT DISTINCT scene_id FROM states WHERE sample_id IN (
                   SELECT sample_id FROM verdicts WHERE pictures IS NOT NULL
                   UNION SELECT sample_id FROM traces WHERE pictures IS NOT NULL)"""
        )
