"""A project: one SQLite file, with a cache folder beside it that can be deleted at any time."""

from pathlib import Path
from typing import Self

from reviewer.store.database import WAIT_SECONDS, Database
from reviewer.store.locks import Locks
from reviewer.store.tables.audits import Audits
from reviewer.store.tables.calls import Answers, Calls, StagedCalls
from reviewer.store.tables.decisions import Decisions
from reviewer.store.tables.inputs import Inputs
from reviewer.store.tables.meta import Meta
from reviewer.store.tables.runs import Runs
from reviewer.store.tables.samples import Samples
from reviewer.store.tables.scenes import Corrections, Scenes
from reviewer.store.tables.states import State, States
from reviewer.store.upgrades.upgrading import bring_up_to_date


class Project:
    """An open project file in the current format, with an attribute for each part of the store."""

    def __init__(
        self, path: Path, *, create: bool = False, read_only: bool = False, wait: float = WAIT_SECONDS
    ) -> None:
        """Open and upgrade the file. With `read_only`, an older file is left unchanged, and a copy is upgraded."""
        self.db = Database(path, create=create, read_only=read_only, wait=wait)
        try:
            bring_up_to_date(self.db, create=create)
        except BaseException:
            self.db.close()
            raise
        self.path = self.db.path
        self.cache = self.path.with_name(f"{self.path.name}.cache")
        self.locks = Locks(self.cache / "locks")
        self.scenes = Scenes(self.db)
        self.samples = Samples(self.db)
        self.states = States(self.db)
        self.runs = Runs(self.db)
        self.inputs = Inputs(self.db)
        self.decisions = Decisions(self.db, self.samples, self.scenes)
        self.corrections = Corrections(self.db, self.scenes)
        self.calls = Calls(self.db)
        self.staged_calls = StagedCalls(self.db, self.calls)
        self.answers = Answers(self.db)
        self.meta = Meta(self.db)
        self.audits = Audits(self.db)

    def state_of(self, key: str) -> State:
        return next(self.states.read(self.samples.ids([self.samples.get(key).key])))

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
