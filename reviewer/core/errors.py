"""Errors that the user can fix, and how unexpected ones are reported."""

import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ReviewerError(Exception):
    """A problem whose one-line message names its cause and, where there is one, the remedy."""


@contextmanager
def os_errors_about(path: Path | str) -> Iterator[None]:
    """Convert an OSError into a ReviewerError that names `path`."""
    try:
        yield
    except OSError as error:
        raise ReviewerError(f"{path}: {error.strerror or error}.") from error


class LimitError(ReviewerError):
    """Input that is refused only for its size."""


class FatalError(ReviewerError):
    """A problem of the whole job rather than of one sample: going on would fail in the same way."""


class Cancelled(FatalError):
    """The job was cancelled by whoever started it."""


def reason_for(error: Exception) -> str:
    """Return the message for an error that left one sample without an opinion. Re-raise a FatalError."""
    if isinstance(error, FatalError):
        raise error
    if isinstance(error, ReviewerError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = textwrap.shorten(f"{type(error).__name__}: {error}", 200)
    return f"Reviewer met an error of its own ({what}; {Path(place.filename).name}, line {place.lineno})."
