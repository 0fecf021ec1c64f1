"""Importing a run that was made elsewhere: scores, predictions, or the original LLM-Grounder's logs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Run
from reviewer.core.results.trace import MAX_RANKING, Mark, Step, Trace
from reviewer.core.results.verdict import Verdict, cause_named
from reviewer.core.scenes.placing import box_around, placed
from reviewer.core.words import counted, digest, listed
from reviewer.engines.grounder.replies import PaperTurn
from reviewer.engines.matching import WordingMatcher, letters
from reviewer.engines.outside_boxes import outside_boxes
from reviewer.engines.standing import remark_if_unused, telling_of_takeovers
from reviewer.formats.results.grounder_logs import GrounderLog, read_log
from reviewer.formats.results.predictions import (
    OWN_SCALE,
    Scale,
    Scored,
    holds_boxes,
    lists_in,
    read_scores,
)
from reviewer.llm.replies import validated
from reviewer.store.project import Project
from reviewer.store.tables.runs import NewResult
from reviewer.store.tables.states import State

_QUOTED_LENGTH = 500  # characters of a reply that cannot be read
_LEAST_SHARE = 0.5  # of a log's request, that a description must make up to be the one meant
_NAMED = 10  # of the keys that match no sample


class ImportedRun(NamedTuple):
    """The new run, and how much of the source found a place in it."""

    run: Run
    samples: int
    unmatched: list[str]  # keys or files that are about no sample of the project
    notes: tuple[str, ...]  # what the user should know of it


class _Results(NamedTuple):
    """What a source holds, before it is stored."""

    run: Run
    by_key: Mapping[str, Verdict | Trace]
    unmatched_files: Sequence[str] = ()
    notes: Sequence[str] = ()


def _verdict(scored: Scored, path: Path) -> Verdict:
    rationale = scored.rationale
    if not rationale and scored.score is None:
        rationale = f"{path.name} gives no score."
    cause = cause_named(scored.cause.replace(" ", "_"))
    return Verdict(scored.score, cause, rationale, evidence=f"imported from {path.name}")


def _require_own_scale(scores: Iterable[Scored], path: Path) -> None:
    given = [scored.score for scored in scores if scored.score is not None]
    if given and max(given) <= 1:
        raise ReviewerError(
            f"{path}: no score is above 1, and Reviewer's run from 0 (toxic) to 10 (sound). Name their scale: "
            "--scale 0 1, or --scale 1 0 if 1 is toxic, or --scale 0 10 if they really are that low."
        )


def _read_scores(project: Project, path: Path, name: str | None, scale: Scale | None) -> _Results:
    sha256, scores = read_scores(path, WordingMatcher(project), scale or OWN_SCALE)
    if scale is None:
        _require_own_scale(scores.values(), path)
    settings = {"imported": sha256}
    if scale and scale != OWN_SCALE:
        settings["scale"] = f"{scale.toxic:g} to {scale.sound:g}"
    verdicts = {key: _verdict(scored, path) for key, scored in scores.items()}
    return _Results(Run("jury", name or path.stem, settings), verdicts)


def _trace_of_prediction(box: Box | None, path: Path) -> Trace:
    marks = (Mark("prediction", box),) if box else ()
    choice = Step("choice", f"From {path.name}.", marks)
    return Trace("chosen" if marks else "nothing_fits", (choice,), marks)


def _read_predictions(project: Project, path: Path, name: str | None, proposals: Path | None) -> _Results:
    found = outside_boxes(project, path, proposals)
    traces = {key: _trace_of_prediction(box, path) for key, box in found.by_key.items()}
    return _Results(Run("ground", name or path.stem, {"imported": found.fingerprint}), traces, notes=found.notes)


def _steps_of_log(log: GrounderLog, candidates: tuple[Mark, ...]) -> list[Step]:
    """Turn a log into steps. It keeps only its last candidates, so every `ground` command is shown as finding those."""
    landmarks = (Mark("landmark", log.landmark),) if log.landmark else ()
    found = Step("targets", f"{counted(len(candidates), 'candidate')} for “{log.phrase}”.", candidates, landmarks)
    steps = []
    for _, reply in log.turns:
        try:
            turn = validated(reply, PaperTurn)
        except ValueError:
            steps.append(Step("error", f"A reply that could not be read: {reply[:_QUOTED_LENGTH]}"))
            continue
        steps.append(Step("thought", turn.thoughts.in_words()))
        if turn.command.name == "ground":
            steps.append(found)
    return steps or [found]


def _trace_of_log(log: GrounderLog) -> Trace:
    marks = {name: Mark(f"candidate {name}", box, score=log.scores.get(name)) for name, box in log.candidates.items()}
    steps = _steps_of_log(log, tuple(marks.values()))
    if log.chosen is None or log.chosen not in marks:
        return Trace("failed", (*steps, Step("error", "The log ends without a choice.")))
    pick = marks[log.chosen]
    others = [name for name in log.scores if name in marks and name != log.chosen]
    others.sort(key=lambda name: (-log.scores[name], name))
    ranking = (pick, *(marks[name] for name in others))
    return Trace("chosen", (*steps, Step("choice", f"Chose {pick.name}.", (pick,))), ranking[:MAX_RANKING])


def _worded_like(log: GrounderLog, states: Sequence[State]) -> list[State]:
    """Return the samples with the longest description that the log's request contains."""
    request = letters(log.description)
    by_length: dict[int, list[State]] = {}
    for state in states:
        description = letters(state.source.description)
        if description and description in request:
            by_length.setdefault(len(description), []).append(state)
    longest = max(by_length, default=0)
    return by_length.get(longest, []) if longest >= _LEAST_SHARE * len(request) else []


def _samples_of(log: GrounderLog, project: Project) -> list[State]:
    """Find a log's samples by their words, and by the true box where words repeat. Logs carry no ids."""
    alike = _worded_like(log, project.states.of_scene(log.scene_id))
    if len(alike) > 1 and log.truth:
        scene = project.scenes.get(log.scene_id)
        truth = Trace("chosen", ranking=(Mark("", log.truth),))
        return [state for state in alike if truth.agrees(state.source.targets, scene)] or alike
    return alike


def _test_frame(project: Project, logs: Iterable[GrounderLog], folder: Path) -> list[str]:
    """Raise unless the logs' picks are in the aligned frame. Return any doubt about that."""
    scene_of = cache(project.scenes.as_imported)
    picks = [
        (log.candidates[log.chosen].corners, scene)
        for log in logs
        if log.chosen in log.candidates and log.chosen and (scene := scene_of(log.scene_id))
    ]
    found = placed([corners for corners, _ in picks], [scene for _, scene in picks], folder)
    if found.boxes != [box_around(corners) for corners, _ in picks]:
        raise ReviewerError(f"{folder}: its boxes are in the scans' own frame. Give them aligned, z up and in metres.")
    return [found.remark] if found.remark else []


def _read_logs(project: Project, folder: Path, name: str | None) -> _Results:
    logs = {path.relative_to(folder).as_posix(): read_log(path) for path in sorted(folder.rglob("*.json"))}
    run = Run("ground", name or "LLM-Grounder log", {"imported": digest(list(logs.values()))})
    traces = {}
    unmatched = []
    for file, log in logs.items():
        states = _samples_of(log, project)
        if not states:
            unmatched.append(file)
        for state in states:
            traces[state.source.key] = _trace_of_log(log)  # a sample's last log counts
    return _Results(run, traces, unmatched, _test_frame(project, logs.values(), folder))


def _read(project: Project, path: Path, *, name: str | None, scale: Scale | None, proposals: Path | None) -> _Results:
    if not (path.is_dir() or holds_boxes(path)):
        return _read_scores(project, path, name, scale)
    if scale:
        raise ReviewerError(f"{path} holds predictions, and a scale is for scores.")
    if path.is_dir() and not lists_in(path):
        return _read_logs(project, path, name)
    return _read_predictions(project, path, name, proposals)


def import_run(
    project: Project, path: Path, *, name: str | None, scale: Scale | None, proposals: Path | None = None
) -> ImportedRun:
    """Store the scores, predictions or logs at `path` as a new run."""
    run, values, unmatched_files, first_notes = _read(project, path, name=name, scale=scale, proposals=proposals)
    scene_of = cache(project.scenes.get)
    results = []
    for state in project.states.read(project.samples.ids(list(values))):
        scene = scene_of(state.source.scene_id) if run.kind == "ground" else None
        results.append(NewResult(state.as_imported(), values[state.source.key], scene))
    if not results:
        raise ReviewerError(f"{path}: none of it is about a sample of this project.")
    notes = list(first_notes)
    with telling_of_takeovers(project, notes.append):
        project.runs.add_imported(run, results)
    unmatched = [*unmatched_files, *sorted(values.keys() - {result.state.source.key for result in results})]
    if unmatched:
        notes.append(f"{len(unmatched):,} match no sample: {listed(unmatched, _NAMED)}")
    if remark := remark_if_unused(project, run):
        notes.append(remark)
    return ImportedRun(run, len(results), unmatched, tuple(notes))


def summary_of(imported: ImportedRun) -> str:
    run = imported.run
    return f"{run.kind} run {run.name} ({run.id}): {counted(imported.samples, 'sample')}"
