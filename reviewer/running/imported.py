"""The outcome of bringing in results that were made elsewhere."""

from typing import NamedTuple

from reviewer.core.run import Run


class ImportedRun(NamedTuple):
    """The new run, and how much of the source found a place in it."""

    run: Run
    samples: int
    unmatched: list[str]  # keys or files that are about no sample of the project
    notes: tuple[str, ...] = ()  # what the user should know of it
