"""Recording decisions. The window, the command line and the Python API all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reviewer.core.box import Box
from reviewer.core.decision import NO_EDIT, Decision, Edit, Visible
from reviewer.core.errors import ReviewerError
from reviewer.core.faults import CAUSES, REASONS
from reviewer.core.records import in_force, replaced_by, standing
from reviewer.core.resources import ASSETS
from reviewer.core.sample import MAX_DESCRIPTION, Sample
from reviewer.core.status import Action
from reviewer.core.words import coded, digest, numbered
from reviewer.curation.cautions import SourceRecord
from reviewer.curation.signing import default_curator, new_signature, require_unicode
from reviewer.engines.renewing import renew
from reviewer.store.project import Project


@dataclass(frozen=True)
class Remarks:
    """What is recorded with a decision besides its action."""

    reason: str | None = None
    note: str = ""
    ruling: bool = False
    fits: tuple[int, ...] | None = None
    visible: tuple[Visible, ...] = ()
    proposal: str | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Changes:
    """What a script asks an edit to change. None leaves a part as it stands."""

    text: str | None = None
    targets: Sequence[int] | None = None
    box: Sequence[float] | None = None


@cache
def guideline() -> str:
    return (ASSETS / "guideline.md").read_text(encoding="utf-8")


def _bare_decision(key: str, action: Action, curator: str) -> Decision:
    signature = new_signature(curator)
    return Decision(id=signature.id, key=key, action=action, curator=signature.curator, time=signature.time)


def _append(project: Project, decisions: Sequence[Decision]) -> None:
    """Store decisions, and score again the samples that they edit and those that gain or lose a twin."""
    with project.db.writing():
        project.decisions.append(decisions)
        sample_ids = project.samples.ids([decision.key for decision in decisions])
        renew(project, project.states.scenes_of(sample_ids))


def _checked(project: Project, source: Sample, edit: Edit) -> Edit:
    if not edit:
        raise ReviewerError(f"{source.key}: the edit changes nothing. Give a new text, target or box, or accept it.")
    if edit.text is not None and not any(map(str.isalnum, edit.text)):
        raise ReviewerError(f"{source.key}: the description would be empty. Discard the sample instead.")
    if len(edit.text or "") > MAX_DESCRIPTION:
        raise ReviewerError(f"{source.key}: a description may have at most {MAX_DESCRIPTION:,} characters.")
    if edit.targets is not None:
        scene = project.scenes.get(source.scene_id)
        if scene is None:
            raise ReviewerError(f"{source.key}: scene {source.scene_id} is missing, so the target cannot change.")
        if unknown := [target for target in edit.targets if target not in scene.by_id]:
            raise ReviewerError(f"{source.key}: scene {scene.id} has no object {numbered(unknown)}.")
    if edit.box:
        has_one_target = len(edit.applied(source).targets) == 1
        if not (has_one_target and edit.box.is_valid and edit.box.volume > 0):
            raise ReviewerError(f"{source.key}: a box needs one target, and a size above 0 along every axis.")
    return edit


def _edit_to_build_on(project: Project, key: str, curator: str) -> Edit:
    """The curator's own edit; failing that, the one that all others agree on."""
    last_words = standing(project.decisions.of(key))
    for decision in last_words:
        if decision.curator == curator:
            return decision.edit
    edits = {decision.edit for decision in last_words}
    return edits.pop() if len(edits) == 1 else NO_EDIT


def _amended(project: Project, key: str, curator: str, changes: Changes) -> Edit:
    """An edit that changes some parts and keeps the rest of the earlier edit."""
    source = project.samples.get(key)
    wanted = _edit_to_build_on(project, key, curator).applied(source)
    if changes.text is not None:
        wanted = replace(wanted, description=changes.text.strip().encode(errors="replace").decode())
    if changes.targets is not None and set(changes.targets) != set(wanted.targets):
        wanted = replace(wanted, targets=tuple(dict.fromkeys(changes.targets)), box=None)
    if changes.box is not None:
        wanted = replace(wanted, box=Box.of(changes.box))
    return Edit.between(source, wanted)


def decide(
    project: Project,
    keys: Sequence[str],
    action: Action,
    curator: str,
    *,
    edit: Edit = NO_EDIT,
    remarks: Remarks | None = None,
) -> list[Decision]:
    """One decision for each key, all on disk when this returns, or none."""
    if action not in ("accept", "edit", "discard", "unsure"):
        raise ReviewerError(f"{action!r} is not a decision. Choose accept, edit, discard or unsure.")
    remarks = remarks or Remarks()
    require_unicode(remarks.note, remarks.reason or "")
    decisions = []
    with project.db.writing():
        histories = project.decisions.by_key(keys)
        states = {state.source.key: state for state in project.states.read(project.samples.ids(keys))}
        for key in dict.fromkeys(keys):
            source = project.samples.get(key)
            record = _bare_decision(key, action, curator)
            decision = replace(
                record,
                edit=_checked(project, source, edit) if action == "edit" else NO_EDIT,
                replaces=replaced_by(histories.get(key, []), record.curator, ruling=remarks.ruling),
                guideline=digest(guideline())[:8],
                score=states[key].score,
                scored_by=states[key].jury_run or "",
                **vars(remarks),
            )
            decisions.append(decision)
        _append(project, decisions)
    return decisions


def confirm(project: Project, keys: Sequence[str], curator: str, remarks: Remarks) -> list[Decision]:
    """Accept samples as they stand. One that has been edited keeps its edit, and the reason for it."""
    with project.db.writing():
        states = list(project.states.read(project.samples.ids(keys)))
        unedited = [state.source.key for state in states if not state.edit]
        decisions = decide(project, unedited, "accept", curator, remarks=replace(remarks, reason=None))
        for state in states:
            if state.edit:
                key = state.source.key
                last_words = standing(project.decisions.of(key))
                made = next(decision for decision in last_words if decision.action == "edit")
                kept = replace(remarks, reason=made.reason, proposal=made.proposal)
                decisions += decide(project, [key], "edit", curator, edit=state.edit, remarks=kept)
    order = {key: place for place, key in enumerate(keys)}
    return sorted(decisions, key=lambda decision: order[decision.key])


def warnings_about(project: Project, decision: Decision) -> Iterator[str]:
    """What a script's author should hear of a decision that has been recorded."""
    if decision.reason and decision.reason not in {*REASONS, *CAUSES}:
        yield f"Recorded {decision.reason!r}, which is not among the guideline's reasons: {', '.join(REASONS)}."
    if decision.edit.text is None and decision.edit.targets is None:
        return
    state = project.state_of(decision.key)
    for caution in SourceRecord(project, state.source).cautions(
        state.sample, project.scenes.get(state.source.scene_id)
    ):
        yield f"{decision.key}: {caution}"
    if other := project.states.wordings(state.source.scene_id).repeated_by(state.sample):
        yield f"{decision.key} is now a duplicate of {other}: the same sentence for the same target."
    elif state.twins:
        yield f"{decision.key} now has a sentence that is also given to {numbered(state.twins)}."


def decide_one(
    project: Project, key: str, action: Action, changes: Changes, *, curator: str | None, remarks: Remarks
) -> Decision:
    """As a script gives it: an edit names only what changes, and builds on the edit before it."""
    if action != "edit" and changes != Changes():
        raise ReviewerError(f"A new text, target or box goes with edit, not with {action}.")
    if action == "edit" and changes == Changes():
        raise ReviewerError("An edit needs a new text (--text), target (--target) or box (--box).")
    if changes.box is not None and len(changes.box) != 6:
        raise ReviewerError("A box is six numbers: its centre, then its size.")
    curator = default_curator(project) if curator is None else curator.strip()
    reason = coded(remarks.reason) if remarks.reason else None
    with project.db.writing():
        edit = _amended(project, key, curator, changes)
        (decision,) = decide(project, [key], action, curator, edit=edit, remarks=replace(remarks, reason=reason))
    return decision


def undo(project: Project, decisions: Sequence[Decision], curator: str) -> list[Decision]:
    """Withdraw records with further records. Undoing what this returns is a redo."""
    records = [replace(_bare_decision(decision.key, "undo", curator), undoes=decision.id) for decision in decisions]
    _append(project, records)
    return records


def undo_last(project: Project, key: str, curator: str) -> Decision:
    """Withdraw the curator's last word on one sample, and return it."""
    with project.db.writing():
        project.samples.get(key)
        own = [decision for decision in in_force(project.decisions.of(key)) if decision.curator == curator]
        if not own:
            raise ReviewerError(f"{key}: {curator} has no decision here to undo.")
        last = max(own, key=lambda decision: len(decision.replaces))
        undo(project, [last], curator)
    return last
