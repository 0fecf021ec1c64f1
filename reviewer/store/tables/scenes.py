"""Scenes' objects, the curators' corrections of them, and the paths of their large files."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reviewer.core.decisions.correction import (
    CorrectedObject,
    Correction,
    corrected_scene,
    corrections_bearing_on,
    settle_objects,
)
from reviewer.core.results.trace import Mark, Trace
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.scenes.scene import Scene
from reviewer.store import codec
from reviewer.store.database import Database, Row
from reviewer.store.tables.calls import now
from reviewer.store.tables.derived import refresh_scenes
from reviewer.store.tables.states import States


class ObjectLabel(NamedTuple):
    """The two fields of an object that are needed to find its look-alikes."""

    label: str
    copy_of: int | None


def _inputs_row(scene: Scene) -> dict[str, str]:
    return {
        "scene_id": scene.id,
        "objects": scene.imported_fingerprint,
        "corrections": scene.objects_fingerprint,
        "pictures": scene.pictures_fingerprint,
        "now": now(),
    }


def corrections_in(db: Database, scene_id: str) -> list[Correction]:
    bodies = db.column("SELECT body FROM main.corrections WHERE scene_id = ? ORDER BY time, id", [scene_id])
    return [codec.load(Correction, body) for body in bodies]


class Scenes:
    """The scenes of one project, which are read with the curators' corrections applied."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def _portable(self, path: str) -> str:
        """Make a path under the project's folder relative, so that the folder can be moved as a whole."""
        folder = self._db.path.parent
        return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path

    def put(self, scenes: Iterable[Scene]) -> None:
        """Add or replace scenes, without their corrections, which are kept apart."""
        changed: dict[Scene, Row] = {}
        with self._db.writing():
            for scene in map(Scene.as_imported, scenes):
                body = codec.dump(replace(scene, files=scene.files.with_paths(self._portable)))
                if body != self._db.value("SELECT body FROM scenes WHERE id = ?", [scene.id]):
                    self._convert_imported_picks(scene)
                    changed[scene] = {"id": scene.id, "objects": len(scene.distinct), "body": body}
            if changed:
                self._db.insert("scenes", changed.values(), replace=True)
                self._note_inputs([self._corrected(scene) for scene in changed])

    def note_changes(self, scene_ids: Iterable[str]) -> None:
        """Update these scenes' fingerprints. Call it in the transaction that adds corrections to them."""
        self._note_inputs([scene for scene in map(self.get, scene_ids) if scene])

    def _note_inputs(self, scenes: list[Scene]) -> None:
        """Store the scenes' current fingerprints, which makes results with other fingerprints stale."""
        self._db.execute_many(
            """INSERT INTO scene_inputs (scene_id, objects, corrections, pictures)
               VALUES (:scene_id, :objects, :corrections, :pictures)
               ON CONFLICT DO UPDATE SET objects = :objects, corrections = :corrections, pictures = :pictures,
                                         changed = :now
               WHERE (corrections, pictures) != (:corrections, :pictures) OR objects != :objects""",
            map(_inputs_row, scenes),
        )
        for scene in scenes:
            self._note_bearings(scene)
        if self._db.value("SELECT count(*) FROM main.runs"):
            for scene in scenes:
                self._compare_imported_picks(scene)
            refresh_scenes(self._db, (scene.id for scene in scenes))

    def note_new_samples(self, scene_ids: Iterable[str]) -> None:
        """Work out which corrections bear on samples that have just been added to these scenes, or edited."""
        corrected = set(self._db.column("SELECT DISTINCT scene_id FROM main.corrections"))
        for scene in filter(None, map(self.get, corrected.intersection(scene_ids))):
            self._note_bearings(scene)

    def _note_bearings(self, scene: Scene) -> None:
        """Store which corrections bear on each of a scene's samples, as imported and as edited."""
        db = self._db
        of_scene = "SELECT sample_id FROM main.states WHERE scene_id = ?"
        db.execute(f"DELETE FROM main.bearings WHERE sample_id IN ({of_scene})", [scene.id])
        rows: list[Row] = []
        for state in States(db).of_scene(scene.id) if scene.uncorrected else ():
            for sample in (state.source, state.sample):
                if corrections := corrections_bearing_on(sample, scene):
                    rows.append({"sample_id": state.id, "version": sample.version, "corrections": corrections})
        db.insert("bearings", rows, replace=True)

    def _corrected(self, scene: Scene) -> Scene:
        return corrected_scene(scene, corrections_in(self._db, scene.id))

    def _imported_traces(self, scene_id: str) -> Iterator[tuple[int, Trace, tuple[int, ...]]]:
        """Yield the row id, the trace and the targets of each pick that was imported. Those never go stale."""
        sql = """SELECT o.rowid, o.body, s.targets FROM states t
                 JOIN samples s ON s.id = t.sample_id JOIN traces o ON o.sample_id = t.sample_id
                 WHERE t.scene_id = ? AND o.objects IS NULL"""
        for rowid, body, targets in list(self._db.rows(sql, [scene_id])):
            yield rowid, codec.load(Trace, body), codec.load_ids(targets)

    def _convert_imported_picks(self, scene: Scene) -> None:
        """Before a scene is replaced, give its imported picks the boxes that they have in the new one."""
        before = self.frame_of(scene.id)
        after = scene.files.frame

        def converted(mark: Mark) -> Mark:
            if mark.object_id in scene.by_id:
                return replace(mark, box=scene.by_id[mark.object_id].box)
            if after.converts_like(before):
                return mark
            return replace(mark, box=after.to_standard(before.from_standard(mark.box)))

        for rowid, trace, _ in self._imported_traces(scene.id):
            ranking = tuple(map(converted, trace.ranking))
            if ranking != trace.ranking:
                body = codec.dump(replace(trace, ranking=ranking))
                sql = "UPDATE traces SET body = ?1, box = ?2, measured_box = ?2 WHERE rowid = ?3"
                self._db.execute(sql, [body, json.dumps(ranking[0].box.numbers), rowid])

    def _compare_imported_picks(self, scene: Scene) -> None:
        """Recompute whether imported picks hit their targets, whose boxes may have changed."""
        uncorrected = scene.as_imported()
        for rowid, trace, targets in self._imported_traces(scene.id):
            sql = "UPDATE traces SET agrees = ?, measured_agrees = ? WHERE rowid = ?"
            self._db.execute(sql, [trace.agrees(targets, scene), trace.agrees(targets, uncorrected), rowid])

    def get(self, scene_id: str) -> Scene | None:
        body = self._db.value("SELECT body FROM scenes WHERE id = ?", [scene_id])
        if body is None:
            return None
        scene = codec.load(Scene, body)
        files = scene.files.with_paths(lambda path: str(self._db.path.parent / path))
        return self._corrected(replace(scene, files=files))

    def as_imported(self, scene_id: str) -> Scene | None:
        scene = self.get(scene_id)
        return scene.as_imported() if scene else None

    def labels(self, scene_ids: Collection[str]) -> dict[str, dict[int, ObjectLabel]]:
        """Return the corrected labels by scene id and object id. This is much faster than loading the scenes."""
        sql = """SELECT s.id, json_extract(o.value, '$.id'), json_extract(o.value, '$.label'),
                        json_extract(o.value, '$.copy_of')
                 FROM json_each(?) j CROSS JOIN scenes s ON s.id = j.value
                 CROSS JOIN json_each(s.body, '$.objects') o"""
        labels: dict[str, dict[int, ObjectLabel]] = defaultdict(dict)
        for scene_id, object_id, label, copy_of in self._db.rows(sql, [json.dumps(list(scene_ids))]):
            labels[scene_id][object_id] = ObjectLabel(label, copy_of)
        corrected = set(self._db.column("SELECT DISTINCT scene_id FROM corrections"))
        for scene in filter(None, map(self.get, corrected.intersection(labels))):
            labels[scene.id] = {item.id: ObjectLabel(item.label, item.copy_of) for item in scene.objects}
        return labels

    def frame_of(self, scene_id: str) -> Frame:
        """Return the up axis and the unit of a scene's files. Boxes are converted to them on their way out."""
        text = self._db.value("SELECT json_extract(body, '$.files.frame') FROM scenes WHERE id = ?", [scene_id])
        return codec.load(Frame, text) if text else STANDARD_FRAME

    def approximate(self) -> list[Scene]:
        """Return the scenes, as imported, that have an approximate box."""
        scene_ids = self._db.column("""SELECT id FROM scenes WHERE instr(body, '"is_approximate":true')""")
        return list(filter(None, map(self.as_imported, scene_ids)))

    def have_viewpoints(self) -> bool:
        sql = "SELECT 1 FROM scenes WHERE json_extract(body, '$.files.viewpoints') IS NOT NULL LIMIT 1"
        return bool(self._db.value(sql))

    def fingerprints(self) -> dict[str, str]:
        """Return each scene's fingerprint of its objects as imported."""
        return dict(self._db.rows("SELECT scene_id, objects FROM main.scene_inputs"))

    def sizes(self) -> dict[str, int]:
        """Return each scene's number of objects."""
        return dict(self._db.rows("SELECT id, objects FROM scenes ORDER BY id"))

    def __iter__(self) -> Iterator[Scene]:
        return filter(None, map(self.get, self.sizes()))


def _row(correction: Correction) -> Row:
    return {
        "id": correction.id,
        "scene_id": correction.scene_id,
        "time": correction.time,
        "body": codec.dump(correction),
    }


class Corrections:
    """The corrections of one project. Its scenes are read with them applied."""

    def __init__(self, db: Database, scenes: Scenes) -> None:
        self._db = db
        self._scenes = scenes

    def append(self, corrections: Sequence[Correction]) -> None:
        """Store corrections and mark the results that they affect as stale, in one durable transaction."""
        with self._db.writing():
            self._db.insert("corrections", map(_row, corrections))
            self._scenes.note_changes({correction.scene_id for correction in corrections})

    def of_object(self, scene_id: str, object_id: int) -> list[Correction]:
        """Return an object's corrections, oldest first."""
        return [correction for correction in corrections_in(self._db, scene_id) if correction.object_id == object_id]

    def settled(self) -> list[CorrectedObject]:
        """Return every object that is changed or in conflict."""
        bodies = self._db.column("SELECT body FROM main.corrections")
        return settle_objects(codec.load(Correction, body) for body in bodies)
