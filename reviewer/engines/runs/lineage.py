"""Going on with a model's run after Reviewer's own prompts have changed.

The same command must find the same run, or it would pay again for what is done, and have its budget a second time.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewer.core.results.run import Progress, Run, RunKind
from reviewer.llm.prompts import OWN_PROMPTS, Prompts
from reviewer.store.project import Project
from reviewer.store.tables import meta


class Lineage(NamedTuple):
    """The run that a command works on, and others that the same command has made under other shipped prompts."""

    run: Run
    others: list[Run]


def _is_same_choice(new: Run, stored: Run) -> bool:
    """Return whether a stored run differs from a new one only in templates that the user did not supply."""
    ours = dict(new.settings)
    theirs = dict(stored.settings)
    our_hashes = ours.pop("prompts")
    their_hashes = theirs.pop("prompts", None)
    own = str(ours.pop(OWN_PROMPTS, ""))
    if not isinstance(our_hashes, Mapping) or not isinstance(their_hashes, Mapping):
        return False
    return (
        theirs.pop(OWN_PROMPTS, own) == own
        and (new.kind, new.engine, ours) == (stored.kind, stored.engine, theirs)
        and all(our_hashes[name] == their_hashes.get(name) for name in own.split())
    )


def lineage_of(new: Run, stored_runs: Sequence[Run]) -> Lineage:
    run, *others = [stored for stored in stored_runs if _is_same_choice(new, stored)] or [new]
    return Lineage(run, others)


def runs_to_continue(project: Project, kind: RunKind) -> list[Run]:
    """Return a project's model runs: first those that await a batch, and then those that have been paid most calls."""
    runs = [run for run in project.runs.all(kind) if "prompts" in run.settings]
    if len(runs) > 1:
        runs.sort(key=lambda run: (not project.staged_calls.files(run.id), -project.calls.usage(run.id).calls))
    return runs


def record_prompts(project: Project, run: Run, prompts: Prompts, progress: Progress) -> None:
    """Keep the text of the templates that a run is given, beside those that it began with."""
    began_with = run.settings["prompts"]
    assert isinstance(began_with, Mapping)
    known = project.meta.get(meta.prompts_of(run.id)) or {}
    texts = {}
    for name, text in prompts.sources.items():
        has_changed = began_with.get(name) != prompts.hashes[name]
        texts[f"{name} {prompts.hashes[name]}" if has_changed else name] = text
    if began_with != prompts.hashes and not texts.keys() <= known.keys():
        progress.note(f"{run.name} began with earlier prompts. What it has done stays; the rest gets today's.")
    project.meta.set(meta.prompts_of(run.id), known | texts)
