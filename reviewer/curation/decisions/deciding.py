"""Recording decisions. The window, the command line and the Python API all come through here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reviewer.core.box import Box
from reviewer.core.choices import REASONS, Action
from reviewer.core.decisions.decision import NO_EDIT, Decision, Edit, Visible, last_words, latest_edit
from reviewer.core.decisions.records import in_force, replaced_by
from reviewer.core.errors import ReviewerError
from reviewer.core.resources import ASSETS
from reviewer.core.results.verdict import CAUSES
from reviewer.core.sample import MAX_DESCRIPTION, Sample
from reviewer.core.words import coded, digest, numbered
from reviewer.curation.cases import blind
from reviewer.curation.cases.case import open_case
from reviewer.curation.cases.cautions import SourceRecord
from reviewer.curation.decisions.signing import default_curator, new_signature, require_unicode
from reviewer.engines.changes import renew
from reviewer.store.project import Project
from reviewer.store.tables.states import State


@dataclass(frozen=True)
class Remarks:
    """What is recorded with a decision besides its action."""

    reason: str | None = None
    note: str = ""
    ruling: bool = False
    fits: tuple[int, ...] | None = None
    visible: tuple[Visible, ...] = ()
    proposal: str | None = None
    changes_the_proposal: bool = False
    in_bulk: bool = False
    by_model: bool = False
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


def _edit_to_build_on(project: Project, state: State, curator: str) -> Edit:
    """Return the edit that applies to a sample or, where curators are in conflict over it, this curator's own."""
    if state.status != "conflict":
        return state.edit
    decisions = last_words(project.decisions.of(state.source.key))
    return latest_edit(decision for decision in decisions if decision.curator == curator)


def _amended(source: Sample, earlier: Edit, changes: Changes) -> Edit:
    """Return an edit that changes some parts and keeps the rest of an earlier edit."""
    wanted = earlier.applied(source)
    if changes.text is not None:
        wanted = replace(wanted, description=changes.text.strip().encode(errors="replace").decode())
    if changes.targets is not None and set(changes.targets) != set(wanted.targets):
        wanted = replace(wanted, targets=tuple(dict.fromkeys(changes.targets)), box=None)
    if changes.box is not None:
        wanted = replace(wanted, box=Box.of(changes.box))
    return Edit.between(source, wanted)


def _edit_kept(action: Action, history: Sequence[Decision], replaces: Collection[str]) -> Edit:
    """Return the edit that a discard or an unsure takes over from the decisions that it replaces."""
    if action == "accept":
        return NO_EDIT
    return latest_edit(decision for decision in last_words(history) if decision.id in replaces)


def _with_earlier_proposal(decision: Decision, history: Sequence[Decision]) -> Decision:
    """Credit an edit to the engine whose words it builds on."""
    if decision.action != "edit" or decision.proposal or decision.edit.text is None:
        return decision
    for earlier in in_force(history):
        if earlier.proposal and earlier.id in decision.replaces and earlier.edit == latest_edit(last_words(history)):
            is_changed = earlier.changes_the_proposal or earlier.edit != decision.edit
            return replace(decision, proposal=earlier.proposal, changes_the_proposal=is_changed)
    return decision


def decide(
    project: Project,
    keys: Sequence[str],
    action: Action,
    curator: str,
    *,
    edit: Edit = NO_EDIT,
    remarks: Remarks | None = None,
) -> list[Decision]:
    """Record one decision for each key, in one transaction that is on disk when this returns.

    To accept is to take the source row, whatever was edited; `confirm` accepts a sample as it stands.
    """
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
            history = histories.get(key, [])
            replaces = replaced_by(history, record.curator, ruling=remarks.ruling)
            decision = replace(
                record,
                edit=_checked(project, source, edit) if action == "edit" else _edit_kept(action, history, replaces),
                replaces=replaces,
                guideline=digest(guideline())[:8],
                score=states[key].score,
                scored_by=states[key].jury_run or "",
                **vars(remarks),
            )
            decisions.append(_with_earlier_proposal(decision, history))
        _append(project, decisions)
    return decisions


def _confirm_edit(project: Project, key: str, edit: Edit, curator: str, *, remarks: Remarks) -> list[Decision]:
    """Record an edit again, with the reason and the proposing engine of the decision that first made it."""
    for earlier in reversed(in_force(project.decisions.of(key))):
        if earlier.action == "edit" and earlier.edit == edit:
            remarks = replace(
                remarks,
                reason=earlier.reason,
                proposal=earlier.proposal,
                changes_the_proposal=earlier.changes_the_proposal,
            )
            break
    return decide(project, [key], "edit", curator, edit=edit, remarks=remarks)


def confirm(project: Project, keys: Sequence[str], curator: str, remarks: Remarks) -> list[Decision]:
    """Accept samples as they stand, so that one that has been edited keeps its edit.

    In a conflict, a ruling accepts the source row, and any other decision confirms the curator's own edit.
    """
    with project.db.writing():
        edits = {
            state.source.key: state.edit if remarks.ruling else _edit_to_build_on(project, state, curator)
            for state in list(project.states.read(project.samples.ids(keys)))
        }
        unedited = [key for key, edit in edits.items() if not edit]
        decisions = decide(project, unedited, "accept", curator, remarks=remarks)
        for key, edit in edits.items():
            if edit:
                decisions += _confirm_edit(project, key, edit, curator, remarks=remarks)
    order = {key: place for place, key in enumerate(keys)}
    return sorted(decisions, key=lambda decision: order[decision.key])


def answer_blind(project: Project, state: State, read: Edit, reader: str, *, remarks: Remarks) -> Decision:
    """Record `remarks.fits` as the objects that a blind reader found to fit a sample with the edit `read`.

    A person's hit accepts the row, and a miss makes it unsure, since the miss may be theirs. A model's answer, and any
    about a row that has been edited or discarded, is only a check.
    """
    assert remarks.fits is not None
    key = state.source.key
    scene = project.scenes.get(state.source.scene_id)
    targets = read.applied(state.source).targets
    reason = blind.fault_in(remarks.fits, tuple(map(scene.original, targets)) if scene else targets)
    remarks = replace(remarks, reason=reason, visible=blind.ON_SCREEN)
    if not (remarks.by_model or state.edit or state.status in ("discarded", "conflict")):
        return decide(project, [key], "unsure" if reason else "accept", reader, remarks=remarks)[0]
    record = _bare_decision(key, "check", reader)
    check = replace(record, edit=read, score=state.score, scored_by=state.jury_run or "", **vars(remarks))
    _append(project, [check])
    return check


def _proposer_of(project: Project, state: State, edit: Edit) -> str | None:
    """Return the engine that proposes just this text, as when a script copies a repair."""
    if edit.text is None:
        return None
    case = open_case(project, state, project.scenes.get(state.source.scene_id))
    return next((repair.engine for repair in case.rewordings if repair.text == edit.text), None)


def warnings_about(project: Project, decision: Decision) -> Iterator[str]:
    """Yield the warnings to show a script's author about a decision that has been recorded."""
    if decision.reason and decision.reason not in {*REASONS, *CAUSES}:
        yield f"Recorded {decision.reason!r}, which is not among the guideline's reasons: {', '.join(REASONS)}."
    if decision.action != "edit" or (decision.edit.text is None and decision.edit.targets is None):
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
    """Record a script's decision. An edit names only what changes, and builds on the edit before it.

    An edit that brings back the source's own text and target withdraws the earlier one.
    """
    if action != "edit" and changes != Changes():
        raise ReviewerError(f"A new text, target or box goes with edit, not with {action}.")
    if action == "edit" and changes == Changes():
        raise ReviewerError("An edit needs a new text (--text), target (--target) or box (--box).")
    if changes.box is not None and len(changes.box) != 6:
        raise ReviewerError("A box is six numbers: its centre, then its size.")
    curator = default_curator(project) if curator is None else curator.strip()
    reason = coded(remarks.reason) if remarks.reason else None
    remarks = replace(remarks, reason=reason)
    with project.db.writing():
        state = project.state_of(key)
        if action == "accept":
            return confirm(project, [key], curator, remarks)[0]
        earlier = _edit_to_build_on(project, state, curator)
        if changes.box is not None:
            frame = project.scenes.frame_of(state.source.scene_id)
            changes = replace(changes, box=frame.to_standard(Box.of(changes.box)).numbers)
        edit = _amended(state.source, earlier, changes)
        if action == "edit":
            remarks = replace(remarks, proposal=_proposer_of(project, state, edit))
        is_back_to_source = action == "edit" and earlier and not edit
        return decide(project, [key], "accept" if is_back_to_source else action, curator, edit=edit, remarks=remarks)[0]


def undo(project: Project, decisions: Sequence[Decision], curator: str) -> list[Decision]:
    """Withdraw decisions by appending undo records. Undoing the returned records is a redo."""
    records = [replace(_bare_decision(decision.key, "undo", curator), undoes=decision.id) for decision in decisions]
    _append(project, records)
    return records


def undo_last(project: Project, key: str, curator: str) -> Decision:
    """Withdraw the curator's latest decision on one sample, and return it."""
    with project.db.writing():
        project.samples.get(key)
        own = [decision for decision in in_force(project.decisions.of(key)) if decision.curator == curator]
        if not own:
            raise ReviewerError(f"{key}: {curator} has no decision here to undo.")
        last = max(own, key=lambda decision: len(decision.replaces))
        undo(project, [last], curator)
    return last
