"""Bringing a room's results up to date once its objects have been corrected, as far as that costs nothing."""

from collections.abc import Collection

from reviewer.core.run import GEOMETRY, Progress, RunKind
from reviewer.core.selection import Selection
from reviewer.engines.table import make_engine
from reviewer.running.choice import EngineChoice, RunOptions, RunRequest
from reviewer.running.job import Job
from reviewer.store import meta
from reviewer.store.project import Project

_KINDS: tuple[RunKind, ...] = ("jury", "ground")


def renew_rooms(project: Project, scene_ids: Collection[str]) -> None:
    """Run the geometry engine on some scenes, in each role that it has had in this project.

    Its runs keep their place, so a model that was run after them still gives the scores.
    """
    if not scene_ids:
        return
    choice = EngineChoice(standard=project.meta.get(meta.STANDARD))
    selection = Selection(scenes=tuple(scene_ids))
    for kind in _KINDS:
        if any(run.own_name == GEOMETRY for run in project.runs.all(kind)):
            engine = make_engine(kind, choice)
            for as_imported in (False, True):  # the second keeps it measurable on the rows that were edited
                options = RunOptions(as_imported=as_imported, keeps_its_place=True)
                engine.carry_out(Job(project, engine.run, RunRequest(kind, choice, selection, options), Progress()))
