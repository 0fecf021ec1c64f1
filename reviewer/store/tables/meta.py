"""A project's metadata: small typed values, each stored under a name."""

import json
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Generic, TypeVar

from reviewer.core.results.run import Scoring
from reviewer.core.scenes.frame import Frame
from reviewer.store import codec
from reviewer.store.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """The name and the type of one value."""

    name: str
    kind: type[T]


@dataclass(frozen=True)
class BundleInfo:
    """The curator whom a bundle was made for, and whether their review is blind."""

    curator: str
    blind: bool
    of_an_audit: bool = False


@dataclass(frozen=True)
class PlanChoices:
    """What the team has chosen in its plan. Neither choice changes an export by itself."""

    hours: float | None = None  # for review, with those already spent
    has_chosen_for_the_rest: bool = False
    threshold: float | None = None  # at which unreviewed rows are to be dropped


@dataclass(frozen=True)
class EndpointHabits:
    """The limits and quirks of a server, as learnt from earlier calls."""

    rejected: list[str] = field(default_factory=list)  # request parameters, or the system role, that it fails on
    # The factor by which its token counts have exceeded our bound: for calls without pictures, and with.
    excess: list[float] = field(default_factory=lambda: [1.0, 1.0])
    # Its lowest token count as a share of our estimate, in the same order. None until it has replied.
    least_share: list[float | None] = field(default_factory=lambda: [None, None])
    longest_reply: int = 0  # tokens; kept only where thinking may not count towards the cap
    thinking: int = 0  # tokens by which the cap on a reply has been raised
    most_thinking: int | None = None  # the most that the server allows `thinking` to be
    # Learnt limits, each keyed by the setting that was too high, so that changing the setting resets it.
    most_pictures: dict[int, int] = field(default_factory=dict)
    batch_tokens: dict[int, int] = field(default_factory=dict)


BUNDLE = Entry("bundle", BundleInfo)
PLAN = Entry("plan", PlanChoices)
SYNTHETIC = Entry("synthetic", bool)  # set in the demo
FIRST_KEY = Entry("first key", str)  # the sample on which the demo opens
SCAN_FOLDERS = Entry("scans", list[str])
FOLDER_FRAMES = Entry("folder frames", dict[str, Frame])  # for the scenes that are later taken from those folders
LABEL_MAP = Entry("label map", dict[str, str])
STANDARD = Entry("standard", dict[str, float])  # the team's own; empty or absent for the shipped one
SCORING = Entry("scoring", Scoring)
RUN_NAMES = Entry("run names", dict[str, str])  # by id
HIDDEN_RUNS = Entry("hidden runs", list[str])
RENEWAL_DUE = Entry("renewal due", bool)  # set by an upgrade, until the geometry engine has made its results again


def prompts_of(run_id: str) -> Entry[dict[str, str]]:
    """Return the entry for a run's prompt templates, keyed by role. Later versions are keyed by role and hash."""
    return Entry(f"prompts {run_id}", dict[str, str])


def habits_of(base_url: str, model: str) -> Entry[EndpointHabits]:
    return Entry(f"endpoint {base_url} {model}", EndpointHabits)


def addresses_of(host: str, model: str) -> Entry[list[str]]:
    """Return the entry for the URLs of the first server on a host, which is the one that needs no name."""
    return Entry(f"addresses {host} {model}", list[str])


class Meta:
    """The `meta` table."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, entry: Entry[T]) -> T | None:
        text = self._db.value("SELECT value FROM meta WHERE name = ?", [entry.name])
        return None if text is None else codec.load(entry.kind, text)

    def set(self, entry: Entry[T], value: T) -> None:
        if self.get(entry) == value:
            return
        plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
        self._db.insert("meta", [{"name": entry.name, "value": json.dumps(plain)}], replace=True)
