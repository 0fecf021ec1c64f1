"""The rules of an append-only log, which decisions and corrections share.

No rule here reads a clock. A record names the records that it replaces, so any two copies of a project that hold the
same records agree on what stands, in whatever order the records arrived.
"""

from collections.abc import Sequence
from typing import Protocol, TypeVar


class Record(Protocol):
    """A curator's decision or correction, or an undo of another record. Undoing an undo is a redo."""

    @property
    def id(self) -> str: ...

    @property
    def curator(self) -> str: ...

    @property
    def replaces(self) -> tuple[str, ...]: ...

    @property
    def undoes(self) -> str | None: ...


R = TypeVar("R", bound=Record)


def in_force(records: Sequence[R]) -> list[R]:
    """Return the records that have not been undone, leaving out the undo records themselves."""
    undoers: dict[str, list[str]] = {}
    for record in records:
        if record.undoes:
            undoers.setdefault(record.undoes, []).append(record.id)

    def stands(record_id: str) -> bool:
        """Return whether no standing record undoes this one. It iterates, since undo chains can be long."""
        chain = [record_id]
        for link in chain:  # grows as it is read
            chain.extend(undoers.get(link, ()))
        is_standing: dict[str, bool] = {}
        for link in reversed(chain):
            is_standing[link] = not any(is_standing[undoer] for undoer in undoers.get(link, ()))
        return is_standing[record_id]

    return [record for record in records if record.undoes is None and stands(record.id)]


def standing(records: Sequence[R]) -> list[R]:
    """Return the records in force that no other in force replaces: each curator's latest, or a ruling."""
    live = in_force(records)
    replaced = {earlier for record in live for earlier in record.replaces}
    return sorted((record for record in live if record.id not in replaced), key=lambda record: record.id)


def replaced_by(records: Sequence[R], curator: str, *, ruling: bool) -> tuple[str, ...]:
    """Return the ids that a new record replaces: the curator's own earlier records or, for a ruling, everyone's."""
    return tuple(sorted(record.id for record in in_force(records) if ruling or record.curator == curator))
