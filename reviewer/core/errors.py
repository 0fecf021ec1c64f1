"""Errors that are the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ReviewerError(Exception):
    """A problem whose one-line message names its cause and, where there is one, the remedy."""


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn the operating system's refusal to read or write into a message about `path`."""
    try:
        yield
    except OSError as error:
        raise ReviewerError(f"{path}: {error.strerror or error}.") from error
