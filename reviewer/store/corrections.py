"""The append-only log of corrections to objects."""

from collections.abc import Sequence

from reviewer.core.correction import CorrectedObject, Correction, settle_objects
from reviewer.store import codec
from reviewer.store.database import Database, Row
from reviewer.store.scenes import Scenes, corrections_in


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
        """On disk when this returns, and the results of their scenes stale; if it raises, none of them is."""
        with self._db.writing():
            self._db.insert("corrections", map(_row, corrections))
            self._scenes.note_changes({correction.scene_id for correction in corrections})

    def of_object(self, scene_id: str, object_id: int) -> list[Correction]:
        """The oldest first."""
        return [correction for correction in corrections_in(self._db, scene_id) if correction.object_id == object_id]

    def settled(self) -> list[CorrectedObject]:
        """Every object that is changed or in conflict."""
        bodies = self._db.column("SELECT body FROM main.corrections")
        return settle_objects(codec.load(Correction, body) for body in bodies)
