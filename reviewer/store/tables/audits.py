"""The stored audits, each as it was drawn."""

from reviewer.core.decisions.audit import Audit
from reviewer.store import codec
from reviewer.store.database import Database


class Audits:
    """The audits of one project."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, audit: Audit) -> None:
        self._db.insert("audits", [{"id": audit.id, "body": codec.dump(audit)}], ignore=True)

    def all(self) -> list[Audit]:
        """Return every audit, newest first."""
        audits = [codec.load(Audit, body) for body in self._db.column("SELECT body FROM audits")]
        return sorted(audits, key=lambda audit: (audit.time, audit.id), reverse=True)
