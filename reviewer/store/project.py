"""A project: one SQLite file, with a cache folder beside it that can be deleted at any time."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from reviewer.core.run import Progress, Run
from reviewer.core.scene import Scene
from reviewer.core.selection import Selection
from reviewer.store.audits import Audits
from reviewer.store.calls import Calls
from reviewer.store.database import WAIT_SECONDS, Database
from reviewer.store.decisions import Decisions
from reviewer.store.runs import Runs
from reviewer.store.samples import Samples
from reviewer.store.scenes import Scenes
from reviewer.store.states import State, States


class Project:
    def __init__(self, path: Path, *, create: bool = False, wait: float = WAIT_SECONDS) -> None:
        self.db = Database(path, create=create, wait=wait)
        self.path = self.db.path
        self.cache = self.path.with_name(f"{self.path.name}.cache")
        self.scenes = Scenes(self.db)
        self.samples = Samples(self.db)
        self.states = States(self.db)
        self.runs = Runs(self.db)
        self.decisions = Decisions(self.db, self.samples)
        self.calls = Calls(self.db)
        self.audits = Audits(self.db)

    def state_of(self, key: str) -> State:
        return next(self.states.read(self.samples.ids([self.samples.get(key).key])))

    def work(
        self, run: Run, selection: Selection, progress: Progress, *, again: bool = False
    ) -> Iterator[tuple[Scene | None, list[State]]]:
        """The chosen samples that a run has yet to do, scene by scene. Sets the progress's totals at once."""
        if selection.run is None and (selection.min_score, selection.max_score) != (None, None):
            # The run's own scores must not move the choice, or resuming would take on new samples.
            earlier = [other.id for other in self.runs.all("jury") if other.id != run.id]
            selection = replace(selection, run=next(iter(earlier), None))
        chosen = self.states.select(selection)
        finished = set() if again else self.runs.finished(run)
        ids = self.states.by_scene([sample_id for sample_id in chosen if sample_id not in finished])
        progress.total, progress.skipped = len(ids), len(chosen) - len(ids)
        scenes = groupby(self.states.read(ids), lambda state: state.source.scene_id)
        return ((self.scenes.get(scene_id), list(states)) for scene_id, states in scenes)

    def recall(self, name: str, default: Any = None) -> Any:
        text = self.db.value("SELECT value FROM meta WHERE name = ?", [name])
        return default if text is None else json.loads(text)

    def remember(self, name: str, value: Any) -> None:
        if self.recall(name) != value:
            self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, json.dumps(value)])

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
