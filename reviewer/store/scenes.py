"""Scenes' objects, and where their large files lie."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from reviewer.core.scene import Scene
from reviewer.store import codec
from reviewer.store.database import Database


class Scenes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _portable(self, path: str) -> str:
        """Files under the project's own folder are named from there, so the folder can move as a whole."""
        folder = self._db.path.parent
        return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path

    def put(self, scenes: Iterable[Scene]) -> None:
        self._db.execute_many(
            """INSERT INTO scenes VALUES (?, ?, ?) ON CONFLICT (id)
               DO UPDATE SET objects = excluded.objects, body = excluded.body WHERE body != excluded.body""",
            ((s.id, len(s.distinct), codec.dump(replace(s, files=s.files.with_paths(self._portable)))) for s in scenes),
        )

    def get(self, scene_id: str) -> Scene | None:
        body = self._db.value("SELECT body FROM scenes WHERE id = ?", [scene_id])
        if body is None:
            return None
        scene = codec.load(Scene, body)
        return replace(scene, files=scene.files.with_paths(lambda path: str(self._db.path.parent / path)))

    def sizes(self) -> dict[str, int]:
        """Each scene's number of objects."""
        return dict(self._db.rows("SELECT id, objects FROM scenes ORDER BY id"))

    def __iter__(self) -> Iterator[Scene]:
        return filter(None, map(self.get, self.sizes()))
