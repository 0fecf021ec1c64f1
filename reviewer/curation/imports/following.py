"""Moves curators' decisions and corrections to the new ids when a scene's objects have been renumbered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from reviewer.core.decisions.correction import Correction
from reviewer.core.decisions.decision import Decision, Edit, last_words
from reviewer.core.decisions.records import in_force, replaced_by
from reviewer.core.sample import Sample
from reviewer.core.words import numbered
from reviewer.curation.decisions.signing import new_signature
from reviewer.store.project import Project

NewIds: TypeAlias = Mapping[int, int | None]  # by old id; None for an object that is gone

_SIGNED_BY = "Reviewer"


def _edit_that_follows(source: Sample, seen: Sample, new_ids: NewIds) -> Edit:
    """Return the edit with its targets' new ids. If a target is gone, keep only the edit's text."""
    targets = [new_ids.get(target, target) for target in seen.targets]
    if None in targets:
        return Edit.between(source, replace(seen, targets=source.targets, box=None))
    return Edit.between(source, replace(seen, targets=tuple(target for target in targets if target is not None)))


def _reopening(source: Sample, history: Sequence[Decision], decision: Decision, new_ids: NewIds) -> Decision | None:
    """Return the record that opens a sample again, if one of its decisions was about a renumbered object."""
    seen = decision.edit.applied(source)
    moved = [target for target in seen.targets if target in new_ids]
    is_accept_or_has_edit = decision.action == "accept" or decision.edit
    if not moved or not is_accept_or_has_edit or decision.action == "discard":
        return None
    signature = new_signature(_SIGNED_BY)
    return Decision(
        id=signature.id,
        key=source.key,
        action="unsure",
        curator=signature.curator,
        time=signature.time,
        edit=_edit_that_follows(source, seen, new_ids),
        note=f"Opened again: {decision.curator} saw {numbered(moved)} before the scan's objects were renumbered.",
        replaces=replaced_by(history, signature.curator, ruling=True),
        ruling=True,
        scored_by="",
    )


def _reopen(project: Project, scene_id: str, new_ids: NewIds, known: Collection[str]) -> int:
    records = []
    for state in project.states.of_scene(scene_id):
        history = project.decisions.of(state.source.key) if state.status != "pending" else []
        decisions = (decision for decision in last_words(history) if decision.id not in known)
        reopenings = (_reopening(state.source, history, decision, new_ids) for decision in decisions)
        if record := next(filter(None, reopenings), None):
            records.append(record)
    project.decisions.append(records)
    return len(records)


def _moved(corrections: Sequence[Correction], new_ids: NewIds) -> list[Correction]:
    """Return records that withdraw corrections, and that say the same of each object under its new id."""
    records = []
    copy_ids = {correction.id: new_signature(correction.curator).id for correction in corrections}
    for correction in corrections:
        signature = new_signature(_SIGNED_BY)
        records.append(
            Correction(
                id=signature.id,
                scene_id=correction.scene_id,
                object_id=correction.object_id,
                aspect=correction.aspect,
                curator=signature.curator,
                time=signature.time,
                undoes=correction.id,
            )
        )
        new_id = new_ids[correction.object_id]
        if new_id is not None:
            replaces = tuple(copy_ids[earlier] for earlier in correction.replaces if earlier in copy_ids)
            records.append(replace(correction, id=copy_ids[correction.id], object_id=new_id, replaces=replaces))
    return records


def follow_objects(project: Project, scene_id: str, new_ids: NewIds, known: Collection[str] = ()) -> int:
    """Move corrections to their objects' new ids, and open again the kept samples that were decided on the old ones.

    Such a sample becomes unsure, with its edit and with the object that the curator saw as its target. Records whose
    ids are `known` were made under the present numbering. Returns how many samples were opened.
    """
    if not new_ids:
        return 0
    with project.db.writing():
        histories = (project.corrections.of_object(scene_id, object_id) for object_id in new_ids)
        corrections = [record for history in histories for record in in_force(history) if record.id not in known]
        project.corrections.append(_moved(corrections, new_ids))
        return _reopen(project, scene_id, new_ids, known)
