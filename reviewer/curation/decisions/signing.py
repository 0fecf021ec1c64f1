"""Signs a new record with its curator, its time, and an id that is unique across copies of the project."""

import getpass
import uuid
from datetime import UTC, datetime
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.store.project import Project
from reviewer.store.tables import meta


class Signature(NamedTuple):
    """What every decision and correction carries."""

    id: str
    curator: str
    time: str


def default_curator(project: Project | None = None) -> str:
    """Return the curator that a bundle was made for, or else the login name."""
    if project and (bundle := project.meta.get(meta.BUNDLE)):
        return bundle.curator
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "curator"


def require_unicode(*texts: str) -> None:
    for text in texts:
        try:
            text.encode()
        except UnicodeEncodeError:
            raise ReviewerError(f"{text[:60]!r} is not valid Unicode. Retype it.") from None


def new_signature(curator: str) -> Signature:
    if not curator.strip():
        raise ReviewerError("A decision needs a curator's name. Pass --curator NAME.")
    require_unicode(curator)
    return Signature(uuid.uuid4().hex, curator.strip(), datetime.now(UTC).isoformat(timespec="microseconds"))
