"""The calls that are in batch files."""

import json
from collections.abc import Sequence
from pathlib import Path

from reviewer.store.calls import Call, Calls
from reviewer.store.database import Database

_AWAITED = "input_tokens IS NULL AND state = 'sent' AND run_id = ? AND batch IS NOT NULL"


class StagedCalls:
    """A call is recorded, with its owner, before its file is written. Once the file is whole it has no owner."""

    def __init__(self, db: Database, calls: Calls) -> None:
        self._db = db
        self._calls = calls

    def files(self, run_id: str) -> list[Path]:
        """Those with requests whose results are awaited."""
        sql = f"SELECT DISTINCT batch FROM calls WHERE {_AWAITED} ORDER BY batch"
        return [Path(name) for name in self._db.column(sql, [run_id])]

    def files_asking(self, request_hash: str, run_ids: Sequence[str], key: str, step: str) -> list[Path]:
        """Return the awaited files that hold this very request, or the same step of some runs for a sample or room."""
        sql = """SELECT DISTINCT batch FROM calls WHERE state = 'sent' AND batch IS NOT NULL AND rowid IN (
                     SELECT rowid FROM calls WHERE request_hash = ? UNION ALL
                     SELECT rowid FROM calls
                     WHERE key = ? AND step = ? AND run_id IN (SELECT value FROM json_each(?)))"""
        return [Path(name) for name in self._db.column(sql, [request_hash, key, step, json.dumps(run_ids)])]

    def awaited(self, run_id: str, file: Path) -> list[Call]:
        return self._calls.where(f"{_AWAITED} AND batch = ?", run_id, str(file))

    def mark_written(self, run_id: str, file: Path) -> None:
        self._db.execute(f"UPDATE calls SET owner = NULL WHERE {_AWAITED} AND batch = ?", [run_id, str(file)])

    def was_written(self, run_id: str, file: Path) -> bool:
        sql = f"SELECT 1 FROM calls WHERE {_AWAITED} AND batch = ? AND owner IS NULL"
        return self._db.value(sql, [run_id, str(file)]) is not None

    def withdraw(self, call_ids: list[str]) -> None:
        """Forget calls that no server has worked on, and free their money."""
        rows = [[call_id] for call_id in call_ids]
        with self._db.writing():
            self._db.execute_many("UPDATE calls SET cost = 0 WHERE id = ? AND state = 'sent'", rows)
            self._db.execute_many("DELETE FROM calls WHERE id = ? AND state = 'sent'", rows)

    def refuse(self, call_id: str, reason: str) -> None:
        """Keep a failed call from being staged again."""
        self._db.execute("UPDATE calls SET state = 'refused', error = ? WHERE id = ?", [reason, call_id])

    def refusal(self, run_id: str, request_hash: str) -> str | None:
        sql = "SELECT error FROM calls WHERE request_hash = ? AND run_id = ? AND state = 'refused'"
        reason: str | None = self._db.value(sql, [request_hash, run_id])
        return reason

    def lift_refusals(self, run_id: str) -> None:
        self._db.execute("UPDATE calls SET state = 'failed' WHERE run_id = ? AND state = 'refused'", [run_id])
