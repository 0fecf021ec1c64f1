"""Fitting the geometry engine to a project: its weights to the samples, and its score to the team's decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.decisions.decision import Decision, fault_found
from reviewer.core.decisions.records import standing
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.sample import Wordings
from reviewer.core.selection import Selection
from reviewer.core.words import counted, digest
from reviewer.engines.geometry.fit import Example
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.scoring import is_toxic_by_logic, score_of
from reviewer.engines.geometry.score.signs import Sign, Signs, signs_of
from reviewer.engines.geometry.score.standard import Labels, Standard, chances_by, fit_standard, shipped_standard
from reviewer.engines.geometry.score.verdict import assess, room_for_a_jury, unjudgeable
from reviewer.engines.runs.choice import RunRequest
from reviewer.engines.start import run_engine
from reviewer.formats.descriptions.annotations import dataset_of
from reviewer.store.project import Project
from reviewer.store.tables import meta

LEAST = 20  # toxic decisions, and as many sound ones, needed to fit the score
_FOLDS = 5
_VIEWPOINT_EXCUSED = -20.0  # as the weight of that sign, it outweighs all others


def _weights(project: Project) -> dict[int, float]:
    """Return, by sample id, the fitting weight of the sample's dataset."""
    weights = {}
    for source in project.samples.sources():
        sample_ids = project.states.select(Selection(sources=(source.name,)))
        weights.update(dict.fromkeys(sample_ids, dataset_of(source).fitting_weight))
    return weights


def examples_of(project: Project, selection: Selection) -> Iterator[Example]:
    """Yield the samples that have one known target, as edited, except those that were discarded.

    They come scene by scene, so that a room's measurements can be freed before the next are made.
    """
    chosen_ids = project.states.by_scene(project.states.select(selection))
    weights = _weights(project)
    for scene_id, states in groupby(project.states.read(chosen_ids), key=lambda state: state.source.scene_id):
        scene = project.scenes.get(scene_id)
        if scene is None:
            continue
        room = Room(scene.distinct)
        for state in states:
            sample = state.sample
            has_one_known_target = len(sample.targets) == 1 and sample.targets[0] in scene.by_id
            if has_one_known_target and state.status != "discarded":
                target = scene.original(sample.targets[0])
                yield Example(sample.key, room, sample.description, target, weight=weights[state.id])


class DecidedSample(NamedTuple):
    """The signs of a sample as it was imported, and whether the team found it toxic."""

    scene_id: str
    signs: Signs
    is_toxic: bool


@dataclass(frozen=True)
class Calibration:
    """A standard fitted to a team's decisions, and how many of them it and the shipped standard agree with."""

    standard: Standard
    examples: int
    agreed_before: int
    agreed_now: int  # each by a fit that did not see its scene

    @property
    def summary(self) -> str:
        return (
            f"Fitted the score to {counted(self.examples, 'decision')}. Its flags agree with "
            f"{self.agreed_now / self.examples:.0%} of them, cross-validated; "
            f"the shipped score's agree with {self.agreed_before / self.examples:.0%}."
        )


def _findings(project: Project) -> dict[str, bool]:
    """Return, by key, whether the team found a sample toxic. Audits are left out, so they still measure misses.

    Where a key for many rows took over the engine's opinion of a room's flagged or unflagged rows, those that were
    decided alone are the exceptions. They would mislead the fit, and are left out too.
    """
    audited = {key for audit in project.audits.all() for key in audit.keys}
    scenes = project.states.scenes_by_key()
    last = {key: standing(history) for key, history in project.decisions.by_key().items() if key not in audited}

    def side_of(decision: Decision) -> tuple[str, bool]:
        return scenes[decision.key], decision.score is not None and decision.score <= DEFAULT_THRESHOLD

    taken_over = {side_of(each) for decisions in last.values() for each in decisions if each.follows_the_engine}
    findings = {key: fault_found(each for each in last[key] if side_of(each) not in taken_over) for key in last}
    return {key: is_toxic for key, is_toxic in findings.items() if is_toxic is not None}


def _examples(project: Project, progress: Progress) -> Iterator[DecidedSample]:
    """Yield the decided samples, except those whose score does not depend on the standard."""
    findings = _findings(project)
    states = project.states.read(project.states.by_scene(project.samples.ids(list(findings))))
    for scene_id, of_scene in groupby(states, key=lambda state: state.source.scene_id):
        progress.raise_if_cancelled()
        scene = project.scenes.get(scene_id)
        if scene is None:
            continue
        room = room_for_a_jury(scene, project.states.described(scene_id))
        sources = [state.source for state in project.states.of_scene(scene_id)]
        wordings = Wordings.of(sources)
        for state in of_scene:
            sample = wordings.with_twins(state.source)
            if not sample.targets or unjudgeable(sample, scene):
                continue
            try:
                assessment = assess(sample, scene, room)
                if not is_toxic_by_logic(assessment):
                    yield DecidedSample(scene_id, signs_of(assessment), findings[sample.key])
            except Exception:  # the run that follows reports it as no opinion
                continue


def _fitted(examples: Sequence[DecidedSample]) -> Standard:
    labels = Labels([example.signs for example in examples], [example.is_toxic for example in examples])
    return fit_standard([labels], start=shipped_standard())


def _agreements(standard: Standard, examples: Sequence[DecidedSample]) -> int:
    def is_flagged(example: DecidedSample) -> bool:
        return score_of(chances_by(standard, example.signs).toxic) <= DEFAULT_THRESHOLD

    return sum(is_flagged(example) == example.is_toxic for example in examples)


def _held_out_agreements(examples: Sequence[DecidedSample]) -> int:
    """Count cross-validated agreements. Folds are split by scene, or by sample if there is only one scene."""
    scene_ids = sorted({example.scene_id for example in examples}, key=digest)
    numbers = [scene_ids.index(example.scene_id) for example in examples] if scene_ids[1:] else range(len(examples))
    folds = [number % _FOLDS for number in numbers]
    agreed = 0
    for left_out in set(folds):
        kept = [example for example, fold in zip(examples, folds, strict=True) if fold != left_out]
        held_out = [example for example, fold in zip(examples, folds, strict=True) if fold == left_out]
        agreed += _agreements(_fitted(kept), held_out)
    return agreed


def calibration_of(project: Project, progress: Progress) -> Calibration:
    examples = list(_examples(project, progress))
    toxic = sum(example.is_toxic for example in examples)
    sound = len(examples) - toxic
    if min(sound, toxic) < LEAST:
        raise ReviewerError(
            f"Fitting the score takes {LEAST} sound and {LEAST} toxic decisions; there are {sound} and {toxic}. "
            "Audits, and sentences that are toxic by logic alone, do not count."
        )
    return Calibration(
        standard=_fitted(examples),
        examples=len(examples),
        agreed_before=_agreements(shipped_standard(), examples),
        agreed_now=_held_out_agreements(examples),
    )


def excuses_viewpoints(project: Project) -> bool:
    """Return whether the project counts a description as sound if it singles out its target from some viewpoint."""
    return (project.meta.get(meta.STANDARD) or {}).get(Sign.NEEDS_A_VIEWPOINT) == _VIEWPOINT_EXCUSED


def adopt(project: Project, standard: Standard, progress: Progress) -> None:
    """Store a standard, and judge all samples by it. An empty one means the shipped. The rule on viewpoints stays."""
    _store(project, {sign.value: weight for sign, weight in standard.items()}, excused=excuses_viewpoints(project))
    run_engine(project, RunRequest("jury"), progress)


def rule_on_viewpoints(project: Project, progress: Progress, *, excused: bool) -> str:
    """Store whether a description that needs a viewpoint is sound, judge all samples again, and say what now holds."""
    own = dict(project.meta.get(meta.STANDARD) or {})
    if excuses_viewpoints(project):
        del own[Sign.NEEDS_A_VIEWPOINT]
    _store(project, own, excused=excused)
    run_engine(project, RunRequest("jury"), progress)
    return f"A description that depends on where one stands now counts as {'sound' if excused else 'toxic'}."


def _store(project: Project, weights: dict[str, float], *, excused: bool) -> None:
    if excused:
        weights[Sign.NEEDS_A_VIEWPOINT.value] = _VIEWPOINT_EXCUSED
    project.meta.set(meta.STANDARD, weights)
