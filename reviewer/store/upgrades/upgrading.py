"""Upgrading a project file to the current format, in one transaction and after a backup."""

import logging
from pathlib import Path

from reviewer.core.words import counted
from reviewer.store.database import APPLICATION_ID, Database, StoreError
from reviewer.store.tables import meta
from reviewer.store.tables.derived import rebuild
from reviewer.store.tables.scenes import Scenes
from reviewer.store.upgrades import first_format

FORMAT_VERSION = 3  # the number of migrations

_log = logging.getLogger(__name__)


def _backup_path(project: Path, version: int) -> Path:
    """Return the first unused path of `p.format1.backup`, `p.format1-2.backup` and so on."""
    path = project.with_name(f"{project.name}.format{version}.backup")
    number = 1
    while path.exists():
        number += 1
        path = project.with_name(f"{project.name}.format{version}-{number}.backup")
    return path


def bring_up_to_date(db: Database, *, create: bool) -> None:
    """Migrate the file if needed. Raise if it is not a project, or has a newer format."""
    is_new = create and not db.value("SELECT count(*) FROM sqlite_master")
    if not is_new and db.value("PRAGMA application_id") != APPLICATION_ID:
        raise db.refusal()
    version = db.value("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{db.path}: this project has format {version}, newer than the format "
            f"{FORMAT_VERSION} that this Reviewer reads. Upgrade Reviewer."
        )
    if version < FORMAT_VERSION:
        with db.writing() if is_new else db.updating():
            _migrate(db)


def _scoring_runs(db: Database) -> set[tuple[int, str]]:
    return set(db.rows("SELECT sample_id, jury_run FROM states WHERE jury_run IS NOT NULL"))


def _migrate(db: Database) -> None:
    from reviewer.store.upgrades.migrations import migrations

    version = db.value("PRAGMA user_version")
    if version == FORMAT_VERSION:  # another program got in first
        return
    if version and db.is_writable:
        backup = _backup_path(db.path, version)
        db.copy_to(backup)
        _log.warning(
            "Upgrading %s to format %d. It is kept as it was in %s.", db.path.name, FORMAT_VERSION, backup.name
        )
    scored_by = _scoring_runs(db) if version else set()
    migrations.apply(db.tables)
    Scenes(db).note_changes(db.column("SELECT DISTINCT scene_id FROM corrections"))
    if version:
        first_format.fill_in(db)
        meta.Meta(db).set(meta.RENEWAL_DUE, value=True)
    rebuild(db)
    if db.is_writable and (changed := len(scored_by - _scoring_runs(db))):
        count = counted(changed, "sample")
        _log.warning("The scores of %s now come from another run. `reviewer choose` says which, and changes it.", count)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
