"""A file of descriptions, with all that is needed to write it back as it came."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Layout:
    container: Literal["json", "jsonl", "csv", "xlsx"]
    head: str = ""  # the text before the first record
    separator: str = "\n"
    tail: str = ""
    encoding: str = "utf-8"
    delimiter: str = ","
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: str
    sha256: str
    dataset: str
    layout: Layout
    rows: int
