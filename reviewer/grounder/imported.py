"""Grounding done elsewhere, brought in as a run: benchmark predictions, and the original agent's logs."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.core.run import Run
from reviewer.core.trace import MAX_RANKING, Mark, Step, Trace
from reviewer.core.words import WORD, counted, digest
from reviewer.formats.grounder_logs import GrounderLog, read_log
from reviewer.formats.predictions import read_predictions
from reviewer.grounder.commands import PaperTurn
from reviewer.llm.replies import validated
from reviewer.running.imported import ImportedRun
from reviewer.running.matching import WordingMatcher
from reviewer.store.project import Project
from reviewer.store.runs import NewResult
from reviewer.store.states import State

_QUOTED_LENGTH = 500  # characters of a reply that cannot be read
_LEAST_SHARE = 0.5  # of a log's request, that a description must make up to be the one meant


def _store(project: Project, run: Run, traces: Iterable[tuple[State, Trace]], source: Path) -> int:
    scene_of = cache(project.scenes.get)
    results = [NewResult(state.as_imported(), trace, scene_of(state.source.scene_id)) for state, trace in traces]
    if not results:
        raise ReviewerError(f"{source}: none of it is about a sample of this project.")
    project.runs.add_imported(run, results)
    return len(results)


def _trace_of_prediction(box: Box | None, path: Path) -> Trace:
    marks = (Mark("prediction", box),) if box else ()
    choice = Step("choice", f"From {path.name}.", marks)
    return Trace("chosen" if marks else "nothing_fits", (choice,), marks)


def import_predictions(project: Project, path: Path, name: str | None) -> ImportedRun:
    sha256, boxes = read_predictions(path, WordingMatcher(project))
    run = Run("ground", name or path.stem, {"imported": sha256})
    states = list(project.states.read(project.samples.ids(list(boxes))))
    traces = [(state, _trace_of_prediction(boxes[state.source.key], path)) for state in states]
    unmatched = boxes.keys() - {state.source.key for state in states}
    return ImportedRun(run, _store(project, run, traces, path), sorted(unmatched))


def _steps_of_log(log: GrounderLog, candidates: tuple[Mark, ...]) -> list[Step]:
    """A log keeps only its last candidates, so every `ground` command is shown as finding those."""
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


def _letters(text: str) -> str:
    return "".join(WORD.findall(text.lower()))


def _worded_like(log: GrounderLog, states: Sequence[State]) -> list[State]:
    """The samples with the longest description that the log's request contains."""
    request = _letters(log.description)
    by_length: dict[int, list[State]] = {}
    for state in states:
        description = _letters(state.source.description)
        if description and description in request:
            by_length.setdefault(len(description), []).append(state)
    longest = max(by_length, default=0)
    return by_length.get(longest, []) if longest >= _LEAST_SHARE * len(request) else []


def _samples_of(log: GrounderLog, project: Project) -> list[State]:
    """Logs carry no ids, so they are joined on the words, and on the true box where the words repeat."""
    alike = _worded_like(log, project.states.of_scene(log.scene_id))
    if len(alike) > 1 and log.truth:
        scene = project.scenes.get(log.scene_id)
        truth = Trace("chosen", ranking=(Mark("", log.truth),))
        return [state for state in alike if truth.agrees(state.source.targets, scene)] or alike
    return alike


def import_logs(project: Project, folder: Path, name: str | None) -> ImportedRun:
    logs = {path.relative_to(folder).as_posix(): read_log(path) for path in sorted(folder.rglob("*.json"))}
    run = Run("ground", name or "LLM-Grounder log", {"imported": digest(list(logs.values()))})
    traces: dict[int, tuple[State, Trace]] = {}  # by sample, so that its last log counts
    unmatched = []
    for file, log in logs.items():
        states = _samples_of(log, project)
        if not states:
            unmatched.append(file)
        for state in states:
            traces[state.id] = (state, _trace_of_log(log))
    return ImportedRun(run, _store(project, run, traces.values(), folder), unmatched)
