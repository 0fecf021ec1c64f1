"""Samples and their source records, as imported. Neither ever changes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample
from reviewer.core.source import Source
from reviewer.store import codec
from reviewer.store.database import Database

PAGE = 2_000  # rows to a read, so that a long listing never keeps a writer waiting
COLUMNS = "s.key, s.scene_id, s.description, s.targets, s.label"


def sample_of(key: str, scene_id: str, description: str, targets: str, label: str) -> Sample:
    return Sample(key, scene_id, description, tuple(map(int, targets.split())), label)


class Samples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def sources(self) -> list[Source]:
        return [codec.load(Source, body) for body in self._db.column("SELECT body FROM sources ORDER BY id")]

    def add(self, source: Source, samples: Sequence[Sample], records: Sequence[str]) -> None:
        db = self._db
        with db.writing():
            db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?)", [source.name, source.sha256, codec.dump(source)])
            source_id = db.value("SELECT max(id) FROM sources")
            first = db.value("SELECT coalesce(max(id), 0) + 1 FROM samples")
            db.execute_many(
                "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (first + n, s.key, source_id, n, s.scene_id, s.description, targets, s.label, s.version)
                    for n, s in enumerate(samples)
                    for targets in [" ".join(map(str, s.targets))]
                ),
            )
            db.execute_many("INSERT INTO records VALUES (?, ?)", enumerate(records, first))
            self.index_from(first)

    def index_from(self, first: int) -> None:
        """Give newly added samples their state and their entry in the search index."""
        for statement in (
            """INSERT INTO states (sample_id, scene_id, label, version)
               SELECT id, scene_id, label, version FROM main.samples WHERE id >= ?""",
            "INSERT INTO search (rowid, text) SELECT id, description FROM main.samples WHERE id >= ?",
        ):
            self._db.execute(statement, [first])

    def keys(self) -> set[str]:
        return set(self._db.column("SELECT key FROM samples"))

    def ids(self, keys: Sequence[str]) -> list[int]:
        """In the order of `keys`. Keys that the project lacks are passed over."""
        sql = "SELECT s.id FROM json_each(?) j CROSS JOIN samples s ON s.key = j.value ORDER BY j.key"
        return self._db.column(sql, [json.dumps(list(keys))])

    def get(self, key: str) -> Sample:
        rows = self._db.rows(f"SELECT {COLUMNS} FROM samples s WHERE key = ?", [key])
        if not rows:
            raise ReviewerError(f"No sample has the key {key!r}. `reviewer list` shows the keys.")
        return sample_of(*rows[0])

    def record(self, key: str) -> str:
        return str(self._db.value("SELECT text FROM records JOIN samples ON id = sample_id WHERE key = ?", [key]))

    def _in_file_order(self, columns: str, source_name: str) -> Iterator[Any]:
        sql = f"""SELECT s.id, {columns} FROM samples s
                  WHERE s.source_id = (SELECT id FROM sources WHERE name = ?) AND s.id > ?
                  ORDER BY s.id LIMIT {PAGE}"""
        last = 0
        while page := self._db.rows(sql, [source_name, last]):
            last = page[-1][0]
            yield from page

    def of_source(self, source_name: str) -> Iterator[Sample]:
        return (sample_of(*row[1:]) for row in self._in_file_order(COLUMNS, source_name))

    def records(self, source_name: str) -> Iterator[str]:
        """The text of one file's records, in its order."""
        return (row[1] for row in self._in_file_order("(SELECT text FROM records WHERE sample_id = s.id)", source_name))
