"""Backing up a project file, and restoring it."""

import shutil
from datetime import datetime
from pathlib import Path

from reviewer.core.errors import ReviewerError, os_errors_about
from reviewer.core.system.files import ONLY_NEW, FileKind, output_file, require_replaceable
from reviewer.store.database import Locked, StoreError, owner_of
from reviewer.store.project import Project


def _is_project(path: Path) -> bool:
    """Return whether a file is a project, going by its extension if even its header is damaged."""
    owner = owner_of(path)
    return owner == "reviewer" or (owner == "unknown" and path.suffix == ".reviewer")


_PROJECT = FileKind("a Reviewer project", _is_project)


def back_up(project: Project, path: Path | None = None) -> Path:
    path = path or project.path.with_name(f"{project.path.name}.{datetime.now():%Y%m%d-%H%M%S}.backup")
    if path.exists():
        raise ReviewerError(f"{path} exists already. Choose another name for the backup.")
    project.db.copy_to(path)
    return path


def restore(backup: Path, path: Path) -> Path | None:
    """Replace the project at `path` with a backup. Return where the replaced file was kept, if there was one."""
    require_replaceable(path, _PROJECT)
    with Project(backup, read_only=True) as sound, os_errors_about(path):
        sound.db.check()
        if not path.exists():
            sound.db.copy_to(path)
            return None
        if path.samefile(backup):
            raise ReviewerError(f"{backup} is the project itself, not a backup of it.")
        kept = path.with_name(f"{path.name}.{datetime.now():%Y%m%d-%H%M%S-%f}.replaced")
        try:
            with Project(path) as present:
                present.db.copy_to(kept)
                # Copy through SQLite, so that a window that has the project open sees the change.
                sound.db.connection.backup(present.db.connection)
        except Locked:
            raise
        except StoreError:
            _keep_damaged(path, kept)
            sound.db.copy_to(path, replaces=_PROJECT)
        return kept


def _keep_damaged(path: Path, kept: Path) -> None:
    with output_file(kept, ONLY_NEW) as draft:
        shutil.copyfile(path, draft)
    journal = Path(f"{path}-journal")  # it belongs to the old file and would damage the new
    if journal.exists():
        journal.replace(f"{kept}-journal")
