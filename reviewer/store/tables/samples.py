"""Samples and their source records, as imported. Neither ever changes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from reviewer.core.errors import ReviewerError
from reviewer.core.sample import Sample, Source
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.formats.tables.records import fields_of
from reviewer.store import codec
from reviewer.store.database import Database, Row
from reviewer.store.tables.derived import find_twins

PAGE = 2_000  # rows per read, so that a long listing never blocks a writer
COLUMNS = "s.key, s.scene_id, s.description, s.targets, s.label"
_SOURCE_ID = "(SELECT id FROM sources WHERE name = ?1)"
_RECORD = f"""coalesce((SELECT text FROM copies WHERE sample_id = s.id AND source_id = {_SOURCE_ID}),
                       (SELECT text FROM records WHERE sample_id = s.id))"""


def sample_of(row: Sequence[str]) -> Sample:
    """Build a sample from the values of COLUMNS."""
    key, scene_id, description, targets, label = row
    return Sample(key=key, scene_id=scene_id, description=description, targets=codec.load_ids(targets), label=label)


def _row(sample: Sample) -> Row:
    return {
        "key": sample.key,
        "scene_id": sample.scene_id,
        "description": sample.description,
        "targets": codec.dump_ids(sample.targets),
        "label": sample.label,
        "version": sample.version,
    }


class Samples:
    """The samples of one project, and the files that they came from."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def sources(self) -> list[Source]:
        return [codec.load(Source, body) for body in self._db.column("SELECT body FROM sources ORDER BY id")]

    def add(self, source: Source, samples: Sequence[Sample], records: Sequence[str]) -> None:
        """Add a file's rows. One that has the key, text and targets of a stored sample is a copy of that sample.

        They go in by plain SQL, which for a whole dataset is about three times as fast as sqlite-utils.
        """
        db = self._db
        with db.writing():
            db.insert("sources", [{"name": source.name, "sha256": source.sha256, "body": codec.dump(source)}])
            source_id = db.value("SELECT max(id) FROM sources")
            first_id = db.value("SELECT coalesce(max(id), 0) + 1 FROM samples")
            stored_ids = {(key, version): id_ for key, version, id_ in db.rows("SELECT key, version, id FROM samples")}
            new: list[Row] = []
            copies = []
            for position, (sample, record) in enumerate(zip(samples, records, strict=True)):
                if sample_id := stored_ids.get((sample.key, sample.version)):
                    copies.append((source_id, position, sample_id, record))
                else:
                    place = {"id": first_id + len(new), "source_id": source_id, "position": position}
                    new.append({**place, **_row(sample), "record": record})
            db.execute_many(
                """INSERT INTO samples (id, key, source_id, position, scene_id, description, targets, label, version)
                   VALUES (:id, :key, :source_id, :position, :scene_id, :description, :targets, :label, :version)""",
                new,
            )
            db.execute_many("INSERT INTO records (sample_id, text) VALUES (:id, :record)", new)
            db.execute_many("INSERT INTO copies (source_id, position, sample_id, text) VALUES (?, ?, ?, ?)", copies)
            self.index_from(first_id)
            self.read_stimuli(source)

    def index_from(self, first_id: int) -> None:
        """Give newly added samples their state, their twins and their entry in the search index."""
        db = self._db
        db.execute(
            """INSERT INTO states (sample_id, scene_id, label, version, wording, targets)
               SELECT id, scene_id, label, version, wording(description), targets FROM main.samples WHERE id >= ?""",
            [first_id],
        )
        db.execute(
            "INSERT INTO search (rowid, text) SELECT id, description FROM main.samples WHERE id >= ?", [first_id]
        )
        find_twins(db, db.column("SELECT DISTINCT scene_id FROM main.samples WHERE id >= ?", [first_id]))

    def read_stimuli(self, source: Source) -> None:
        """Store what a file's records say of how each description was collected, if its dataset says anything."""
        stimulus_of = dataset_of(source).stimulus
        if stimulus_of is None:
            return
        stimuli = [stimulus_of(fields_of(source.layout, raw)) for raw in self.records(source.name)]
        rows = (
            (sample_id, codec.dump_ids(stimulus.candidates), stimulus.listener)
            for sample_id, stimulus in zip(self._ids_in(source.name), stimuli, strict=True)
        )
        self._db.execute_many("INSERT OR REPLACE INTO stimuli (sample_id, candidates, listener) VALUES (?, ?, ?)", rows)

    def keys(self) -> set[str]:
        return set(self._db.column("SELECT key FROM samples"))

    def ids(self, keys: Sequence[str]) -> list[int]:
        """Return the sample ids in the order of `keys`, skipping unknown keys."""
        sql = "SELECT s.id FROM json_each(?) j CROSS JOIN samples s ON s.key = j.value ORDER BY j.key"
        return self._db.column(sql, [json.dumps(list(keys))])

    def get(self, key: str) -> Sample:
        rows = self._db.rows(f"SELECT {COLUMNS} FROM samples s WHERE key = ?", [key])
        if not rows:
            raise ReviewerError(f"No sample has the key {key!r}. `reviewer list` shows the keys.")
        return sample_of(rows[0])

    def source_of(self, key: str) -> Source:
        """Return the first file that held a sample."""
        sql = "SELECT body FROM sources WHERE id = (SELECT source_id FROM samples WHERE key = ?)"
        return codec.load(Source, self._db.value(sql, [key]))

    def record(self, key: str, source_name: str) -> str:
        return str(self._db.value(f"SELECT {_RECORD} FROM samples s WHERE key = ?2", [source_name, key]))

    def _ids_in(self, source_name: str) -> list[int]:
        sql = f"""SELECT id AS sample_id, position FROM samples WHERE source_id = {_SOURCE_ID}
                  UNION ALL SELECT sample_id, position FROM copies WHERE source_id = {_SOURCE_ID} ORDER BY position"""
        return self._db.column(sql, [source_name])

    def _in_file_order(self, columns: str, source_name: str) -> Iterator[Any]:
        sample_ids = self._ids_in(source_name)
        sql = f"SELECT {columns} FROM json_each(?2) j CROSS JOIN samples s ON s.id = j.value ORDER BY j.key"
        for start in range(0, len(sample_ids), PAGE):
            yield from self._db.rows(sql, [source_name, json.dumps(sample_ids[start : start + PAGE])])

    def of_source(self, source_name: str) -> Iterator[Sample]:
        """Return the sample of each of a file's rows, in its order. Other files may hold some of them too."""
        return map(sample_of, self._in_file_order(COLUMNS, source_name))

    def records(self, source_name: str) -> Iterator[str]:
        """Return the text of one file's records, in its order."""
        return (record for (record,) in self._in_file_order(_RECORD, source_name))
