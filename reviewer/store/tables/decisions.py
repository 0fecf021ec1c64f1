"""The append-only log of decisions, and edits that are not finished yet."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewer.core.decisions.decision import Decision, Edit, settle
from reviewer.core.decisions.records import standing
from reviewer.core.sample import Sample
from reviewer.store import codec
from reviewer.store.database import Database, Row
from reviewer.store.tables.derived import find_twins, refresh_samples
from reviewer.store.tables.samples import Samples
from reviewer.store.tables.scenes import Scenes


@dataclass(frozen=True, slots=True)
class Draft:
    """An edit that a curator has begun and not saved."""

    edit: Edit
    note: str = ""
    proposal: str | None = None  # the engine whose repair it began as
    proposed: Edit | None = None  # that repair

    @property
    def changes_the_proposal(self) -> bool:
        return self.proposed is not None and self.proposed != self.edit


def _row(decision: Decision) -> Row:
    return {
        "id": decision.id,
        "key": decision.key,
        "action": decision.action,
        "curator": decision.curator,
        "time": decision.time,
        "body": codec.dump(decision),
    }


class Decisions:
    """The decisions and drafts of one project."""

    def __init__(self, db: Database, samples: Samples, scenes: Scenes) -> None:
        self._db = db
        self._scenes = scenes
        self._samples = samples

    def append(self, decisions: Sequence[Decision]) -> None:
        """Store decisions and update their samples' states, in one durable transaction."""
        with self._db.writing():
            self._db.insert("decisions", map(_row, decisions))
            self._db.execute_many(
                "DELETE FROM drafts WHERE key = ? AND curator = ?", ((d.key, d.curator) for d in decisions)
            )
            self.replay({decision.key for decision in decisions})

    def replay(self, keys: Iterable[str]) -> None:
        """Derive these samples' states from their decisions."""
        edited_ids = []
        scene_ids = set()
        for key in sorted(keys):
            history = self.of(key)
            status, edit = settle(history)
            source = self._samples.get(key)
            sample = edit.applied(source)
            sample_id, version = self._db.rows(
                "SELECT id, t.version FROM main.samples JOIN main.states t ON sample_id = id WHERE key = ?",
                [key],
            )[0]
            self._db.execute(
                "UPDATE states SET status = ?, edit = ? WHERE sample_id = ?",
                [status, codec.dump(edit) if edit else None, sample_id],
            )
            self._db.execute("DELETE FROM main.blind_misses WHERE sample_id = ?", [sample_id])
            if any(decision.is_blind_miss for decision in standing(history)):
                self._db.execute("INSERT INTO main.blind_misses VALUES (?)", [sample_id])
            scene_ids.add(source.scene_id)
            if version != sample.version:
                self._store_version(sample_id, source, sample)
                edited_ids.append(sample_id)
        find_twins(self._db, scene_ids)
        if edited_ids:
            self._scenes.note_new_samples(scene_ids)
            refresh_samples(self._db, edited_ids)

    def _store_version(self, sample_id: int, source: Sample, sample: Sample) -> None:
        self._db.execute(
            "UPDATE states SET version = ?, wording = wording(?), targets = ? WHERE sample_id = ?",
            [sample.version, sample.description, codec.dump_ids(sample.targets), sample_id],
        )
        searchable = "\n".join(dict.fromkeys([source.description, sample.description]))
        self._db.execute("UPDATE search SET text = ? WHERE rowid = ?", [searchable, sample_id])

    def of(self, key: str) -> list[Decision]:
        bodies = self._db.column("SELECT body FROM main.decisions WHERE key = ? ORDER BY time, id", [key])
        return [codec.load(Decision, body) for body in bodies]

    def by_key(self, keys: Sequence[str] | None = None) -> dict[str, list[Decision]]:
        where = "" if keys is None else "WHERE key IN (SELECT value FROM json_each(?))"
        values = [] if keys is None else [json.dumps(list(keys))]
        histories: dict[str, list[Decision]] = {}
        for key, body in self._db.rows(f"SELECT key, body FROM decisions {where} ORDER BY key, time, id", values):
            histories.setdefault(key, []).append(codec.load(Decision, body))
        return histories

    def curators(self) -> list[str]:
        """Return the people who have seen or decided a row."""
        return self._db.column(
            """SELECT curator FROM sightings
               UNION SELECT curator FROM decisions WHERE json_extract(body, '$.by_model') IS NULL"""
        )

    def keys_decided_by(self, curator: str) -> list[str]:
        return self._db.column("SELECT DISTINCT key FROM decisions WHERE curator = ?", [curator])

    def note_seen(self, keys: Iterable[str], curator: str) -> None:
        with self._db.writing():
            self._db.execute_many("INSERT OR IGNORE INTO sightings VALUES (?, ?)", ((curator, key) for key in keys))

    def keys_seen_by(self, curator: str) -> list[str]:
        """Return the rows whose target a curator has had on screen, whether or not they then decided."""
        return self._db.column("SELECT key FROM sightings WHERE curator = ?", [curator])

    def draft(self, key: str, curator: str) -> Draft | None:
        body = self._db.value("SELECT body FROM drafts WHERE key = ? AND curator = ?", [key, curator])
        return None if body is None else codec.load(Draft, body)

    def keys_with_drafts(self, curator: str) -> list[str]:
        return self._db.column("SELECT key FROM drafts WHERE curator = ?", [curator])

    def keep_draft(self, key: str, curator: str, draft: Draft | None) -> None:
        if draft is None:
            self._db.execute("DELETE FROM drafts WHERE key = ? AND curator = ?", [key, curator])
        else:
            self._db.insert("drafts", [{"key": key, "curator": curator, "body": codec.dump(draft)}], replace=True)
