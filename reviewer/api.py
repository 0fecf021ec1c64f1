"""The Python API: the main job from a notebook or a script. It is the only public Python surface."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from reviewer.core.run import Progress, Run
from reviewer.core.selection import Selection
from reviewer.curation import deciding, importing
from reviewer.curation.checks import check_import
from reviewer.curation.listing import dossier, listing
from reviewer.grounder.finders.base import FinderSettings
from reviewer.grounder.grounding import GroundOptions, agent_job, ground_with_geometry
from reviewer.jury.judging import judge_with_geometry
from reviewer.jury.model_jury import JuryOptions, jury_job
from reviewer.llm.endpoint import resolve_endpoint
from reviewer.llm.job import run_live
from reviewer.release.export import export
from reviewer.release.plan import Policy
from reviewer.store import project as store

_Path: TypeAlias = str | os.PathLike[str]


def _paths(paths: _Path | Iterable[_Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def _selection(scenes: str | Iterable[str], limit: int | None = None) -> Selection:
    return Selection(scenes=(scenes,) if isinstance(scenes, str) else tuple(scenes), limit=limit)


def _outcome(run: Run, progress: Progress) -> dict[str, Any]:
    return {
        "run": run.id,
        "engine": run.name,
        "done": progress.done,
        "failed": progress.failed,
        "skipped": progress.skipped,
    }


class Project:
    """A project file, made if it does not exist. A user's mistake raises `ReviewerError`."""

    def __init__(self, path: _Path) -> None:
        self._project = store.Project(Path(path), create=True)

    def import_files(
        self, files: _Path | Iterable[_Path], *, scans: _Path | Iterable[_Path] = ()
    ) -> list[dict[str, str]]:
        """Add descriptions and their scenes. Returns what is missing or odd: `kind`, `subject` and `detail`."""
        plan = importing.prepare(self._project, _paths(files), _paths(scans), importing.ImportOptions(), Progress())
        importing.commit(self._project, plan)
        return [{"kind": f.kind, "subject": f.subject, "detail": f.detail} for f in check_import(plan, self._project)]

    def judge(
        self,
        *,
        endpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        budget: float | None = None,
        scenes: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Score samples: with the geometry engine, or with a named `endpoint` or a `model`."""
        chosen, selection, progress = (
            resolve_endpoint(endpoint, model=model, base_url=base_url),
            _selection(scenes, limit),
            Progress(),
        )
        if chosen is None:
            return _outcome(judge_with_geometry(self._project, selection, progress), progress)
        run_live(job := jury_job(self._project, chosen, selection, progress, JuryOptions()), budget, progress)
        return _outcome(job.run, progress)

    def ground(
        self,
        *,
        proposals: _Path | None = None,
        endpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        budget: float | None = None,
        scenes: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Ground samples among the true objects, or among a folder of `proposals`."""
        chosen, selection, progress = (
            resolve_endpoint(endpoint, model=model, base_url=base_url),
            _selection(scenes, limit),
            Progress(),
        )
        options = GroundOptions(
            FinderSettings("proposals", str(Path(proposals).resolve())) if proposals else FinderSettings()
        )
        if chosen is None:
            return _outcome(ground_with_geometry(self._project, selection, progress, options), progress)
        run_live(job := agent_job(self._project, chosen, selection, progress, options), budget, progress)
        return _outcome(job.run, progress)

    def samples(self, *, scenes: str | Iterable[str] = ()) -> list[dict[str, Any]]:
        """The rows of `reviewer list --json`."""
        return list(listing(self._project, _selection(scenes)))

    def sample(self, key: str) -> dict[str, Any]:
        """One sample as `reviewer show --json` gives it."""
        return dossier(self._project, key)

    def decide(
        self,
        key: str,
        action: Literal["accept", "edit", "discard", "unsure"],
        *,
        text: str | None = None,
        targets: Sequence[int] | None = None,
        box: Sequence[float] | None = None,
        reason: str | None = None,
        note: str = "",
        curator: str | None = None,
    ) -> str:
        """Record a decision, and return the sample's status."""
        deciding.decide_one(
            self._project,
            key,
            action,
            curator,
            deciding.Remarks(reason, note),
            text=text,
            targets=targets,
            box=box,
        )
        return self._project.state_of(key).status

    def export(
        self,
        folder: _Path,
        *,
        threshold: float | None = None,
        conflicts: Literal["refuse", "keep", "drop"] = "refuse",
    ) -> dict[str, Any]:
        """Write the cleaned split, and return its manifest."""
        return export(self._project, Path(folder), Policy(threshold, conflicts))

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
