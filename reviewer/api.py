"""The Python API, for notebooks and scripts. Nothing else in the package is public."""

import logging
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias, get_args

from reviewer import arguments
from reviewer.core.box import Box
from reviewer.core.choices import UP_AXES, UpAxis
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import FinderSettings, Progress
from reviewer.core.results.verdict import TOP_SCORE
from reviewer.core.scenes.frame import Frame, read_unit
from reviewer.core.selection import Selection
from reviewer.curation.decisions import correcting, deciding
from reviewer.curation.decisions.signing import default_curator
from reviewer.curation.imports import importing
from reviewer.curation.imports.checks import check_import
from reviewer.curation.scripting.dossier import dossier
from reviewer.curation.scripting.listing import listing, object_now
from reviewer.curation.scripting.proposals import listing_with_proposals
from reviewer.engines.changes import needs_renewing, notice_changes, open_project, renew
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest, with_lineups
from reviewer.engines.start import run_engine
from reviewer.export.plan import DoubtRule, Policy
from reviewer.export.writing import Extras, export_split
from reviewer.llm.endpoint import Endpoint, resolve_endpoint

_Path: TypeAlias = str | os.PathLike[str]
_Action: TypeAlias = Literal["accept", "edit", "discard", "unsure"]

_log = logging.getLogger("reviewer")


def _selection(scenes: object, limit: object = None) -> Selection:
    return Selection(
        scenes=arguments.texts(scenes, "scenes"),
        limit=None if limit is None else arguments.whole_number(limit, "limit"),
    )


def _endpoint(name: object, model: object, base_url: object) -> Endpoint | None:
    return resolve_endpoint(
        arguments.optional_text(name, "endpoint"),
        model=arguments.optional_text(model, "model"),
        base_url=arguments.optional_text(base_url, "base_url"),
    )


def _dollars(value: object, name: str) -> float | None:
    return None if value is None else arguments.number(value, name, low=0)


def _run_options(budget: object, no_budget: object) -> RunOptions:
    return RunOptions(budget=_dollars(budget, "budget"), no_budget=arguments.flag(no_budget, "no_budget"))


def _finder(proposals: object) -> FinderSettings:
    if not proposals:
        return FinderSettings()
    return FinderSettings("proposals", str(arguments.path(proposals, "proposals").resolve()))


def _frame(up: object, unit: object) -> Frame:
    return Frame(
        up=None if up is None else arguments.choice(up, "up", UP_AXES),
        unit=None if unit is None else read_unit(str(unit)),
    )


def _box(value: object) -> Box:
    numbers = arguments.numbers(value, "box")
    if len(numbers) != 6:
        raise ReviewerError("A box is six numbers: its centre, then its size.")
    return Box.of(numbers)


class Project:
    """A project file, which is created if it does not exist. A user's mistake raises `ReviewerError`."""

    def __init__(self, path: _Path) -> None:
        self._project = open_project(arguments.path(path, "path"), create=True)
        self._notice_changes()

    def import_files(
        self,
        files: _Path | Iterable[_Path],
        *,
        scans: _Path | Iterable[_Path] = (),
        up: UpAxis | None = None,
        unit: str | float | None = None,
    ) -> list[dict[str, str]]:
        """Import descriptions and scenes, and return the problems found, each with `kind`, `subject` and `detail`.

        `up` and `unit` say how the scans are laid out, if not with z up and in metres, as `reviewer import` takes them.
        """
        file_paths = arguments.paths(files, "files")
        scan_paths = arguments.paths(scans, "scans")
        if not file_paths and not scan_paths and not self._project.samples.sources():
            raise ReviewerError("There is nothing to import. Name at least one file of descriptions.")
        options = importing.ImportOptions(frame=_frame(up, unit))
        plan = importing.prepare(self._project, file_paths, scan_paths, options, progress=Progress())
        importing.commit(self._project, plan)
        findings = check_import(plan, self._project)
        return [{"kind": finding.kind, "subject": finding.subject, "detail": finding.detail} for finding in findings]

    def judge(
        self,
        *,
        engine: str | None = None,
        endpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        lineup: bool = False,
        spend: float | None = None,
        rewrites: bool = True,
        budget: float | None = None,
        no_budget: bool = False,
        scenes: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Score samples with the geometry engine, or with a model if `endpoint` or `model` is given.

        The model acts as the jury unless `lineup` is set. With `spend`, in dollars, it first reads line-ups, and then
        acts as the jury on the most doubtful samples until the money runs out.
        """
        choice = EngineChoice(
            name=arguments.optional_text(engine, "engine"),
            endpoint=_endpoint(endpoint, model, base_url),
            rewrites=arguments.flag(rewrites, "rewrites"),
        )
        request = RunRequest("jury", choice, _selection(scenes, limit), _run_options(budget, no_budget))
        return self._run(with_lineups(request, lineup=arguments.flag(lineup, "lineup"), spend=_dollars(spend, "spend")))

    def ground(
        self,
        *,
        proposals: _Path | None = None,
        engine: str | None = None,
        endpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        budget: float | None = None,
        no_budget: bool = False,
        scenes: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Ground samples among the true objects, or among a folder of `proposals`."""
        choice = EngineChoice(
            name=arguments.optional_text(engine, "engine"),
            endpoint=_endpoint(endpoint, model, base_url),
            finder=_finder(proposals),
        )
        return self._run(RunRequest("ground", choice, _selection(scenes, limit), _run_options(budget, no_budget)))

    def _notice_changes(self) -> None:
        notice_changes(self._project)
        if needs_renewing(self._project):
            renew(self._project)

    def _run(self, request: RunRequest) -> dict[str, Any]:
        progress = Progress(on_note=lambda note: _log.warning("%s", note))
        run = run_engine(self._project, request, progress).run
        if progress.failed:
            _log.warning("%s: %s. %s", run.name, progress.summary, progress.first_failure)
        return {
            "run": run.id,
            "engine": run.name,
            "done": progress.done,
            "failed": progress.failed,
            "skipped": progress.skipped,
        }

    def samples(self, *, scenes: str | Iterable[str] = (), repairs: bool = False) -> list[dict[str, Any]]:
        """Return the rows that `reviewer list --json` prints, with `--repairs` if that is asked for."""
        selection = _selection(scenes)
        self._project.states.require_known(selection)
        self._notice_changes()
        if repairs:
            return [{**row, **found.as_json()} for row, found in listing_with_proposals(self._project, selection)]
        return [dict(row) for row in listing(self._project, selection)]

    def sample(self, key: str) -> dict[str, Any]:
        """Return one sample as `reviewer show --json` prints it."""
        self._notice_changes()
        return dossier(self._project, arguments.text(key, "key")).as_json()

    def decide(
        self,
        key: str,
        action: _Action,
        *,
        text: str | None = None,
        targets: int | Sequence[int] | None = None,
        box: Sequence[float] | None = None,
        reason: str | None = None,
        note: str | None = "",
        curator: str | None = None,
    ) -> str:
        """Record a decision, and return the sample's status."""
        key = arguments.text(key, "key")
        changes = deciding.Changes(
            text=arguments.optional_text(text, "text"),
            targets=None if targets is None else arguments.object_ids(targets, "targets"),
            box=None if box is None else arguments.numbers(box, "box"),
        )
        remarks = deciding.Remarks(
            reason=arguments.optional_text(reason, "reason"),
            note=arguments.optional_text(note, "note") or "",
        )
        decision = deciding.decide_one(
            self._project,
            key,
            arguments.choice(action, "action", get_args(_Action)),
            changes,
            curator=arguments.optional_text(curator, "curator"),
            remarks=remarks,
        )
        for warning in deciding.warnings_about(self._project, decision):
            _log.warning("%s", warning)
        return self._project.state_of(key).status

    def correct(
        self,
        scene_id: str,
        object_id: int,
        *,
        box: Sequence[float] | None = None,
        label: str | None = None,
        names: str | Iterable[str] = (),
        curator: str | None = None,
    ) -> dict[str, Any]:
        """Correct an object for its whole room, and return it as `reviewer corrections --json` does."""
        project = self._project
        scene_id = arguments.text(scene_id, "scene_id")
        object_id = arguments.whole_number(object_id, "object_id")
        changes = correcting.ObjectChanges(
            box=None if box is None else project.scenes.frame_of(scene_id).to_standard(_box(box)),
            label=arguments.optional_text(label, "label"),
            names=correcting.with_names_added(project, scene_id, object_id, arguments.texts(names, "names")),
        )
        curator = arguments.optional_text(curator, "curator") or default_curator(project)
        correcting.correct(project, scene_id, object_id, changes, curator=curator)
        return dict(object_now(project, scene_id, object_id))

    def export(
        self,
        folder: _Path,
        *,
        threshold: float | None = None,
        conflicts: DoubtRule = "refuse",
        unscored: DoubtRule = "refuse",
        companions: _Path | Iterable[_Path] = (),
    ) -> dict[str, Any]:
        """Write the cleaned split, and return its manifest."""
        policy = Policy(
            threshold=None if threshold is None else arguments.number(threshold, "threshold", 0, TOP_SCORE),
            conflicts=arguments.choice(conflicts, "conflicts", get_args(DoubtRule)),
            unscored=arguments.choice(unscored, "unscored", get_args(DoubtRule)),
        )
        extras = Extras(companions=arguments.paths(companions, "companions"))
        manifest = export_split(self._project, arguments.path(folder, "folder"), policy, extras)
        for warning, keys in manifest["warnings"].items():
            _log.warning("Note: %s (%s in all).", warning, f"{len(keys):,}")
        return dict(manifest)

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
