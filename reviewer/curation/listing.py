"""Samples as plain values, for scripts. Fields may be added here, and never removed or changed."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from reviewer.core.selection import Selection
from reviewer.core.words import numbered, spoken
from reviewer.store.project import Project
from reviewer.store.states import State

if TYPE_CHECKING:
    from reviewer.llm.endpoint import Endpoint


def _row(state: State, engines: dict[str | None, str]) -> dict[str, Any]:
    sample = state.sample
    return {
        "key": sample.key,
        "scene_id": sample.scene_id,
        "object_ids": list(sample.targets),
        "description": sample.description,
        "status": state.status,
        "score": state.score,
        "cause": state.cause,
        "engine": engines.get(state.jury_run),
        "stale": state.stale,
        "grounded_id": state.grounded_id,
        "grounded_box": state.grounded_box.numbers if state.grounded_box else None,
        "grounded_by": engines.get(state.ground_run),
    }


def _engines(project: Project) -> dict[str | None, str]:
    return {run.id: run.name for run in project.runs.all()}


def listing(project: Project, selection: Selection) -> Iterator[dict[str, Any]]:
    engines = _engines(project)
    return (_row(state, engines) for state in project.states.each(selection))


def dossier(project: Project, key: str, endpoint: "Endpoint | None" = None) -> dict[str, Any]:
    """All that is known of one sample. With an endpoint, its model drafts one more repair."""
    from reviewer.curation.case import open_case

    state = project.state_of(key)
    case = open_case(project, state, project.scenes.get(state.source.scene_id))
    repairs = case.repairs()
    if endpoint and case.scene:
        from reviewer.jury.rewrite import draft_rewrite

        repairs.append(draft_rewrite(project, case.sample, case.scene, endpoint))
    return _row(state, _engines(project)) | {
        "source_description": state.source.description,
        "source_object_ids": list(state.source.targets),
        "verdicts": [
            {"engine": r.run.name, "run": r.run.id, "stale": r.stale, **asdict(r.value)} for r in case.verdicts
        ],
        "traces": [{"engine": r.run.name, "run": r.run.id, "stale": r.stale, **asdict(r.value)} for r in case.traces],
        "decisions": [asdict(decision) for decision in case.history],
        "repairs": [asdict(repair) for repair in repairs],
        "calls": project.calls.of(key),
    }


def dossier_lines(found: dict[str, Any]) -> Iterator[str]:
    def scored(entry: dict[str, Any]) -> str:
        return "-" if entry["score"] is None else f"{entry['score']:.1f}"

    yield f"{found['key']} ({found['status']}), target {numbered(found['object_ids']) or 'none'}"
    yield found["description"]
    for verdict in found["verdicts"]:
        yield ""
        yield (
            f"{verdict['engine']}{' (stale)' * verdict['stale']}: {scored(verdict)}, "
            f"{spoken(verdict['cause'] or 'no opinion')}. {verdict['rationale']}"
        )
        yield from (f"  {o['juror']:<19}{scored(o):>4}  {o['failure'] or o['rationale']}" for o in verdict["opinions"])
    for trace in found["traces"]:
        yield ""
        yield f"Trace by {trace['engine']}{' (stale)' * trace['stale']}"
        yield from (f"  {step['kind']:<10}{step['text']}" for step in trace["steps"])
    yield from [""] * bool(found["repairs"] or found["decisions"])
    yield from (
        f"Proposed: {r['text'] or 'target #' + str(r['target'])} ({r['explanation']})" for r in found["repairs"]
    )
    yield from (
        f"{d['time'][:19]} {d['curator']}: {d['action']} {d['reason'] or ''} {d['note']}".rstrip()
        for d in found["decisions"]
    )
