"""Repairs as scripts and the command line get them, for one sample or a whole split."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from reviewer.core.differences import changed_words
from reviewer.core.selection import Selection
from reviewer.core.system.parallel import cores, in_processes
from reviewer.core.words import listed, numbered
from reviewer.curation.cases.case import BEYOND_WORDS, open_cases
from reviewer.curation.scripting.listing import ListedSample, listed_sample, run_names
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.store.project import Project

_WORTH_PROCESSES = 1000  # samples


class Proposals(NamedTuple):
    """The repairs of one description, or the advice to discard it."""

    description: str
    repairs: list[Repair]
    is_beyond_words: bool

    def _repair_as_json(self, repair: Repair) -> dict[str, object]:
        text = repair.text or self.description
        return {
            **asdict(repair),
            "deletes": changed_words(self.description, text, "removed"),
            "adds": changed_words(self.description, text, "added"),
            "trusted": repair.is_trusted,
        }

    def as_json(self) -> dict[str, object]:
        # Programs count on each of the repairs having a text or a target.
        repairs = [self._repair_as_json(repair) for repair in self.repairs if not repair.targets]
        return {"repairs": repairs, "beyond_words": self.is_beyond_words}

    def lines(self) -> Iterator[str]:
        for repair in self.repairs:
            change = repair.text or f"target {numbered(repair.new_targets)}"
            remarks = [repair.explanation]
            if deleted := changed_words(self.description, repair.text or self.description, "removed"):
                remarks.append(f"It deletes {listed((f'“{words}”' for words in deleted), len(deleted))}.")
            yield " ".join([f"Proposed: {change} ({' '.join(remarks)})", *repair.cautions])
        if self.is_beyond_words:
            yield f"Proposed: discard. {BEYOND_WORDS}"


def _of_one_scene(project: Project, ids: list[int]) -> list[Proposals]:
    states = list(project.states.read(ids))
    cases = open_cases(project, states, project.scenes.get(states[0].source.scene_id))
    return [Proposals(case.sample.description, case.rewordings, case.is_beyond_words) for case in cases]


def _in_a_worker(path: Path, ids: list[int]) -> list[Proposals]:
    with Project(path, read_only=True) as project:
        return _of_one_scene(project, ids)


def listing_with_proposals(project: Project, selection: Selection) -> Iterator[tuple[ListedSample, Proposals]]:
    """List the samples with their rewordings. A new target is proposed only for a sample that is opened."""
    ids_by_scene = defaultdict(list)
    for state in project.states.each(selection):
        ids_by_scene[state.source.scene_id].append(state.id)
    scenes = list(ids_by_scene.values())
    if cores() > 1 and sum(map(len, scenes)) >= _WORTH_PROCESSES:
        results = in_processes(partial(_in_a_worker, project.path), scenes, cores())
    else:
        results = map(partial(_of_one_scene, project), scenes)

    names = run_names(project)
    frame_of = cache(project.scenes.frame_of)
    to_come = zip(scenes, results, strict=True)
    found: dict[int, Proposals] = {}
    for state in project.states.each(selection):
        while state.id not in found:
            found.update(zip(*next(to_come), strict=True))
        yield listed_sample(state, names, frame_of(state.source.scene_id)), found.pop(state.id)
