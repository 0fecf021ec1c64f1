"""The ledger of model calls. It is also the cache of replies and the record that a budget is held to."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from reviewer.store.database import Database

_FIELDS = "id, run_id, key, step, state, time, cost, input_tokens, output_tokens, error, request, reply"


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0


class Calls:
    def __init__(self, db: Database) -> None:
        self._db = db

    def spent(self, run_id: str) -> float:
        """With calls that never came back counted at the most that they could have cost."""
        return max(0.0, self._db.value("SELECT cost FROM spending WHERE run_id = ?", [run_id]) or 0.0)

    def open(
        self,
        run_id: str,
        key: str,
        step: str,
        request_hash: str,
        request: str,
        most: float,
        budget: float | None,
    ) -> str | None:
        """Record a call before it is sent, and return its id; None if `most` would pass the budget."""
        with self._db.writing():
            if budget is not None and self.spent(run_id) + most > budget:
                return None
            call_id, now = uuid.uuid4().hex, datetime.now(UTC).isoformat()
            self._db.execute(
                "INSERT INTO calls VALUES (?, ?, ?, ?, ?, 'sent', ?, ?, NULL, NULL, NULL, ?, NULL)",
                [call_id, run_id, key, step, request_hash, now, most, request],
            )
            return call_id

    def close(self, call_id: str, state: str, usage: Usage, reply: str | None, error: str | None) -> None:
        """`state` is `answered`, `unusable` (a reply that failed validation) or `failed` (no reply)."""
        self._db.execute(
            """UPDATE calls SET state = ?, cost = ?, input_tokens = ?, output_tokens = ?, reply = ?, error = ?
               WHERE id = ?""",
            [state, usage.cost, usage.input_tokens, usage.output_tokens, reply, error, call_id],
        )

    def reply(self, request_hash: str) -> str | None:
        """The stored reply to this very request; a usable one where there is one."""
        sql = """SELECT reply FROM calls WHERE request_hash = ? AND state IN ('answered', 'unusable')
                 ORDER BY state, time DESC LIMIT 1"""
        reply: str | None = self._db.value(sql, [request_hash])
        return reply

    def give_up(self, request_hashes: list[str]) -> None:
        """Take replies that led nowhere out of the cache, so that the next run asks afresh."""
        self._db.execute_many(
            "UPDATE calls SET state = 'spoilt' WHERE request_hash = ? AND state IN ('answered', 'unusable')",
            ([request_hash] for request_hash in request_hashes),
        )

    def usage(self, run_id: str) -> Usage:
        sql = """SELECT count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), total(cost)
                 FROM calls WHERE run_id = ?"""
        return Usage(*self._db.rows(sql, [run_id])[0])

    def of(self, key: str) -> list[dict[str, Any]]:
        rows = self._db.rows(f"SELECT {_FIELDS} FROM calls WHERE key = ? ORDER BY time", [key])
        return [dict(zip(_FIELDS.split(", "), row, strict=True)) for row in rows]

    def get(self, call_id: str) -> dict[str, Any] | None:
        rows = self._db.rows(f"SELECT {_FIELDS} FROM calls WHERE id = ?", [call_id])
        return dict(zip(_FIELDS.split(", "), rows[0], strict=True)) if rows else None
