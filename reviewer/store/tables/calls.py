"""The log of model calls, which is also the reply cache and the spending that a budget is checked against."""

import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias

from reviewer.core.results.run import Run, Spending
from reviewer.store.database import Database
from reviewer.store.tables.opinions import NO_OPINION

# sent: no reply yet, or none was ever recorded. failed: no answer came. unusable: it failed validation.
# spoilt: its reply led to no result, and is no longer served from the cache.
# refused: it failed in a batch, and is not staged again until that run of stages has ended.
CallState: TypeAlias = Literal["sent", "answered", "unusable", "failed", "spoilt", "refused"]

_HAS_REPLY = "state IN ('answered', 'unusable')"
_AMONG_RUNS = "run_id IN (SELECT value FROM json_each(?))"
_UNCOUNTED = f"input_tokens IS NULL AND {_AMONG_RUNS}"  # matches the partial index `uncounted_calls`

_AWAITED = "input_tokens IS NULL AND state = 'sent' AND run_id = ? AND batch IS NOT NULL"


@dataclass(frozen=True, slots=True)
class Usage:
    """A number of calls, and the tokens that they used."""

    calls: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True, slots=True)
class Charge:
    """The cost of one call. Without token counts, it is the most that the call could have cost."""

    cost: float
    input_tokens: int | None = None
    output_tokens: int | None = None


FREE = Charge(0.0, input_tokens=0, output_tokens=0)


@dataclass(frozen=True, slots=True)
class NewCall:
    """A request that is about to be sent."""

    run_id: str
    key: str
    step: str
    request_hash: str
    request: str
    cost: float  # the most that it could cost
    owner: str  # the `Locks.presence` name of the process that sends it, or is writing its batch file
    batch: str | None = None  # the path of that file


@dataclass(frozen=True, slots=True)
class Call:
    """A call as it was recorded. `show --json` prints these fields."""

    id: str
    run_id: str
    key: str
    step: str
    state: CallState
    time: str
    cost: float
    input_tokens: int | None
    output_tokens: int | None
    error: str | None
    request: str
    reply: str | None
    request_hash: str
    batch: str | None


@dataclass(frozen=True, slots=True)
class LooseCalls:
    """A group of calls that were made outside any run, such as rewrites, and share one id."""

    run_id: str
    model: str
    step: str


def now() -> str:
    return datetime.now(UTC).isoformat()


class Calls:
    """The model calls of one project."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def committed(self, run_ids: Sequence[str]) -> float:
        """Return the dollars that these runs have spent or set aside."""
        return max(
            0.0, float(self._db.value(f"SELECT total(cost) FROM spending WHERE {_AMONG_RUNS}", [json.dumps(run_ids)]))
        )

    def spending(self, run_ids: Sequence[str]) -> Spending:
        sql = f"""SELECT total(cost), total(cost) FILTER (WHERE state = 'sent' AND batch IS NOT NULL)
                  FROM calls WHERE {_UNCOUNTED}"""
        with self._db.snapshot():
            ((without_counts, in_batches),) = self._db.rows(sql, [json.dumps(run_ids)])
            counted = max(0.0, round(self.committed(run_ids) - without_counts, 10))
        return Spending(counted, uncounted=without_counts - in_batches, in_batches=in_batches)

    def open(self, call: NewCall) -> str:
        """Record a call before it is sent, and return its id."""
        call_id = uuid.uuid4().hex
        self._db.insert("calls", [{"id": call_id, "state": "sent", "time": now(), **asdict(call)}])
        return call_id

    def close(self, call_id: str, state: CallState, charge: Charge, *, reply: str | None, error: str | None) -> None:
        self._db.execute(
            """UPDATE calls SET state = ?, cost = ?, input_tokens = ?, output_tokens = ?, reply = ?, error = ?,
                                owner = NULL
               WHERE id = ?""",
            [state, charge.cost, charge.input_tokens, charge.output_tokens, reply, error, call_id],
        )

    def set_costs(self, costs: Iterable[tuple[float, str]]) -> None:
        """Update calls' costs from pairs of (cost, call id)."""
        self._db.execute_many("UPDATE calls SET cost = ? WHERE id = ?", costs)

    def reply(self, request_hash: str) -> str | None:
        """Return the cached reply to a request, preferring one that passed validation."""
        sql = f"SELECT reply FROM calls WHERE request_hash = ? AND {_HAS_REPLY} ORDER BY state, time DESC LIMIT 1"
        reply: str | None = self._db.value(sql, [request_hash])
        return reply

    def give_up(self, request_hashes: list[str]) -> None:
        """Take replies that led to no result out of the cache, so that the next run asks again."""
        self._db.execute_many(
            f"UPDATE calls SET state = 'spoilt' WHERE request_hash = ? AND {_HAS_REPLY}",
            ([request_hash] for request_hash in request_hashes),
        )

    def failures(self, request_hash: str, *, before: str) -> int:
        """Count the failed or spoilt calls of a request that were made before a time."""
        sql = "SELECT count(*) FROM calls WHERE request_hash = ? AND state IN ('failed', 'spoilt') AND time < ?"
        return int(self._db.value(sql, [request_hash, before]))

    def senders_of(self, request_hash: str) -> list[str]:
        """Return the owners that have sent this request and recorded no reply. They may have been killed."""
        sql = "SELECT owner FROM calls WHERE request_hash = ? AND owner IS NOT NULL AND batch IS NULL"
        return self._db.column(sql, [request_hash])

    def senders_in(self, run_ids: Sequence[str]) -> list[str]:
        """Return the owners that have sent any request of these runs and recorded no reply."""
        sql = f"SELECT DISTINCT owner FROM calls WHERE {_UNCOUNTED} AND owner IS NOT NULL AND batch IS NULL"
        return self._db.column(sql, [json.dumps(run_ids)])

    def keys_of(self, run_id: str) -> set[str]:
        """Return the keys of the samples for which a run has made a call."""
        return set(self._db.column("SELECT DISTINCT key FROM calls WHERE run_id = ?", [run_id]))

    def usage(self, run_id: str) -> Usage:
        sql = """SELECT count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0)
                 FROM calls WHERE run_id = ?"""
        return Usage(*self._db.rows(sql, [run_id])[0])

    def loose(self) -> list[LooseCalls]:
        sql = """SELECT run_id, json_extract(request, '$.model'), step FROM calls
                 WHERE run_id IN (SELECT run_id FROM spending EXCEPT SELECT id FROM runs)
                 GROUP BY run_id ORDER BY max(time) DESC"""
        return [LooseCalls(*row) for row in self._db.rows(sql)]

    def where(self, condition: str, *values: str) -> list[Call]:
        """Return the calls that match an SQL condition, oldest first. Only the store package may call this."""
        columns = ", ".join(part.name for part in fields(Call))
        return [
            Call(*row) for row in self._db.rows(f"SELECT {columns} FROM calls WHERE {condition} ORDER BY time", values)
        ]

    def of(self, key: str) -> list[Call]:
        return self.where("key = ?", key)

    def unused_replies(self, run: Run, key: str, step: str) -> list[Call]:
        """Return a run's answered calls at one step for a sample or a room, where those still describe it.

        There are none for a sample that has been edited, or of which the run has an opinion. A call is left out if
        its scene has changed since.
        """
        results = "verdicts" if run.kind == "jury" else "traces"
        condition = f"""key = ?2 AND step = ?3 AND run_id = ?1 AND {_HAS_REPLY}
            AND time > (SELECT coalesce(changed, '') FROM scene_inputs
                        WHERE scene_id = coalesce((SELECT scene_id FROM samples WHERE key = ?2), ?2))
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE key = ?2 AND action = 'edit')
            AND NOT EXISTS (SELECT 1 FROM samples JOIN {results} o ON sample_id = samples.id
                            WHERE key = ?2 AND o.run_id = ?1 AND failed < {NO_OPINION})"""
        return self.where(condition, run.id, key, step)

    def get(self, call_id: str) -> Call | None:
        return next(iter(self.where("id = ?", call_id)), None)

    def uncounted(self, run_ids: Sequence[str]) -> list[Call]:
        """Return the calls without token counts: those in flight, lost, or answered without counts."""
        return self.where(_UNCOUNTED, json.dumps(run_ids))

    def unpriced(self, run_ids: Sequence[str]) -> list[Call]:
        """Return the calls that have token counts, but were made while no price was set."""
        return self.where(f"cost = 0 AND input_tokens + output_tokens > 0 AND {_AMONG_RUNS}", json.dumps(run_ids))


class StagedCalls:
    """The calls in batch files. Each is recorded before its file is written, and has an owner until that is done."""

    def __init__(self, db: Database, calls: Calls) -> None:
        self._db = db
        self._calls = calls

    def files(self, run_id: str) -> list[Path]:
        """Return the run's batch files that still await results."""
        sql = f"SELECT DISTINCT batch FROM calls WHERE {_AWAITED} ORDER BY batch"
        return [Path(name) for name in self._db.column(sql, [run_id])]

    def files_asking(self, request_hash: str, run_ids: Sequence[str], key: str, step: str) -> list[Path]:
        """Return the awaited batch files that hold this request, or the same step and key in one of these runs."""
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
        """Delete calls that no server has worked on, and release the money set aside for them."""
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


class Answers:
    """A cache of JSON texts, each keyed by a hash of everything that it was made from."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the cached text for each id, leaving out the ids that have none."""
        sql = "SELECT id, body FROM answers WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(sql, [json.dumps(list(ids))]))

    def put(self, bodies: Mapping[str, str]) -> None:
        if bodies:
            self._db.insert("answers", [{"id": name, "body": body} for name, body in bodies.items()], replace=True)

    def remove(self, name: str) -> None:
        self._db.execute("DELETE FROM answers WHERE id = ?", [name])
