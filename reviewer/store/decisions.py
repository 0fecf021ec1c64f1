"""The append-only log of decisions, and edits that are not finished yet."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewer.core.decision import Decision, Edit, settle
from reviewer.store import codec
from reviewer.store.database import Database
from reviewer.store.samples import Samples
from reviewer.store.states import refresh_samples


@dataclass(frozen=True, slots=True)
class Draft:
    edit: Edit
    note: str = ""
    proposal: str | None = None


class Decisions:
    def __init__(self, db: Database, samples: Samples) -> None:
        self._db, self._samples = db, samples

    def append(self, decisions: Sequence[Decision]) -> None:
        """On disk when this returns; if it raises, none of them is."""
        with self._db.writing():
            self._db.execute_many(
                "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)",
                ((d.id, d.key, d.action, d.curator, d.time, codec.dump(d)) for d in decisions),
            )
            self._db.execute_many(
                "DELETE FROM drafts WHERE key = ? AND curator = ?", ((d.key, d.curator) for d in decisions)
            )
            self.replay({decision.key for decision in decisions})

    def replay(self, keys: Iterable[str]) -> None:
        """Derive these samples' states from their decisions."""
        changed = []
        for key in sorted(keys):
            status, edit = settle(self.of(key))
            source = self._samples.get(key)
            sample = edit.applied(source)
            sample_id, version = self._db.rows(
                "SELECT id, t.version FROM main.samples JOIN main.states t ON sample_id = id WHERE key = ?",
                [key],
            )[0]
            self._db.execute(
                "UPDATE states SET status = ?, edit = ?, version = ? WHERE sample_id = ?",
                [status, codec.dump(edit) if edit else None, sample.version, sample_id],
            )
            if version != sample.version:
                text = "\n".join(dict.fromkeys([source.description, sample.description]))
                self._db.execute("UPDATE search SET text = ? WHERE rowid = ?", [text, sample_id])
                changed.append(sample_id)
        if changed:
            refresh_samples(self._db, changed)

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

    def keys_decided_by(self, curator: str) -> list[str]:
        return self._db.column("SELECT DISTINCT key FROM decisions WHERE curator = ?", [curator])

    def draft(self, key: str, curator: str) -> Draft | None:
        body = self._db.value("SELECT body FROM drafts WHERE key = ? AND curator = ?", [key, curator])
        return None if body is None else codec.load(Draft, body)

    def keep_draft(self, key: str, curator: str, draft: Draft | None) -> None:
        if draft is None:
            self._db.execute("DELETE FROM drafts WHERE key = ? AND curator = ?", [key, curator])
        else:
            self._db.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", [key, curator, codec.dump(draft)])
