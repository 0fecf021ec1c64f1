"""The files that a finder reads for each scene: a detector's proposals, or published features."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import FinderName, FinderSettings
from reviewer.core.system.fingerprints import files_fingerprint
from reviewer.formats.results.masks import mask_files
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.scene_source import SceneParts

FEATURE_ENDINGS: dict[FinderName, tuple[str, ...]] = {"openscene": (".npy", ".pt"), "lerf": (".h5", ".hdf5")}
_UNREADABLE = "unreadable"


def _without_number(path: Path, scene_id: str) -> Path:
    return path.with_name(re.sub(rf"^{re.escape(scene_id)}_\d+(?=\.)", lambda _: scene_id, path.name))


class FinderFiles:
    """The files in the folder of a run's finder. The folder is listed once, on first use."""

    def __init__(self, settings: FinderSettings) -> None:
        self._settings = settings
        self.folder = Path(settings.folder or "")

    @property
    def are_there(self) -> bool:
        return bool(self._settings.folder) and self.folder.is_dir()

    @cached_property
    def _proposals(self) -> dict[str, SceneParts]:
        return discover([self.folder])

    @cached_property
    def _feature_files(self) -> list[Path]:
        endings = FEATURE_ENDINGS.get(self._settings.finder, ())
        paths = [*self.folder.glob("*"), *self.folder.glob("*/*")]
        return sorted(path for path in paths if path.suffix in endings)

    def table(self, scene_id: str) -> Path | None:
        """Return the scene's proposals file, if it is an object table."""
        return next(iter(self._proposals.get(scene_id, {}).get("table", [])), None)

    def mask_index(self, scene_id: str) -> Path | None:
        """Return the scene's proposals file, if it is an index of mask files."""
        return next(iter(self._proposals.get(scene_id, {}).get("info", [])), None)

    def features(self, scene_id: str) -> list[Path]:
        """Return the scene's first feature file and, for OpenScene, those that differ from it only in their number."""
        files = [
            path
            for path in self._feature_files
            if scene_id in (path.parent.name, path.stem) or path.name.startswith(f"{scene_id}_")
        ]
        if self._settings.finder != "openscene":
            return files[:1]
        return [path for path in files if _without_number(path, scene_id) == _without_number(files[0], scene_id)]

    def _files_read_for(self, scene_id: str) -> list[Path]:
        if self._settings.finder != "proposals":
            return self.features(scene_id)
        if table := self.table(scene_id):
            return [table]
        if index := self.mask_index(scene_id):
            return [index, *mask_files(index)]
        return []

    def fingerprint(self, scene_id: str) -> str | None:
        """Hash the files that the finder reads for a scene. Return None for a finder without a folder."""
        if not self._settings.folder:
            return None
        with suppress(OSError, ReviewerError):
            return files_fingerprint(self._files_read_for(scene_id))
        return _UNREADABLE
