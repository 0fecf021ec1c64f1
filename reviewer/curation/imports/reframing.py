"""Decides in which up axis and unit an import reads each scene."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewer.core.decisions.correction import CorrectedObject
from reviewer.core.decisions.decision import last_words
from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.frame import STANDARD_FRAME, Frame
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import listed
from reviewer.formats.scenes.scene_source import SceneParts
from reviewer.store.project import Project
from reviewer.store.tables import meta


def _frame_by_folder(parts: SceneParts, frames: Mapping[str, Frame]) -> Frame:
    """Return the frame of the last of the folders that holds one of a scene's files."""
    files = [file for of_kind in parts.values() for file in of_kind]
    for folder in reversed(list(frames)):
        if any(file.is_relative_to(folder) for file in files):
            return frames[folder]
    return STANDARD_FRAME


class FrameChoice:
    """The frame that the user gives for some folders now, over those that they gave before."""

    def __init__(self, project: Project | None, given: Frame, folders: Sequence[Path]) -> None:
        self._given = {str(folder.resolve()): given for folder in folders} if given != STANDARD_FRAME else {}
        earlier = project.meta.get(meta.FOLDER_FRAMES) if project else None
        self.by_folder = dict(earlier or {})
        for folder in self._given:
            self.by_folder[folder] = given.filled_from(self.by_folder.pop(folder, STANDARD_FRAME))

    def of(self, parts: SceneParts, stored: Scene | None) -> Frame:
        if stored is None:
            return _frame_by_folder(parts, self.by_folder)
        return _frame_by_folder(parts, self._given).filled_from(stored.files.frame)


def _has_a_box(item: CorrectedObject) -> bool:
    return bool(item.box) or any(correction.box for correction in item.conflicts)


def _drawn_boxes(project: Project, scene_id: str) -> list[str]:
    """Name the objects and the samples of a scene for which a curator's box stands."""
    corrected = [item for item in project.corrections.settled() if item.scene_id == scene_id]
    names = [f"#{item.object_id}" for item in corrected if _has_a_box(item)]
    for state in project.states.of_scene(scene_id):
        history = project.decisions.of(state.source.key) if state.status != "pending" else []
        if any(decision.edit.box for decision in last_words(history)):
            names.append(state.source.key)
    return names


def require_no_drawn_boxes(project: Project, scene_id: str) -> None:
    """Raise if a project has curators' boxes in a scene that is about to be turned or scaled."""
    if names := _drawn_boxes(project, scene_id):
        raise ReviewerError(
            f"{project.path.name}: the boxes of {listed(names)} in {scene_id} were drawn with another up axis or unit, "
            "and would be misplaced. Undo them there, and try again."
        )
