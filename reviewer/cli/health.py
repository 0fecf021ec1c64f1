"""The checks of `reviewer doctor`."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.version import __version__
from reviewer.curation.imports.checks import check_project
from reviewer.gui.diagnosis import diagnose
from reviewer.store.database import sqlite_version
from reviewer.store.project import Project

_NETWORK_DISKS = ("nfs", "cifs", "smb", "fuse.sshfs", "lustre")
_LEAST_FREE_GB = 0.1
_OLDEST_SQLITE = (3, 31)


@dataclass(frozen=True)
class Check:
    """One line of the doctor's report."""

    name: str
    detail: str
    is_well: bool = True


def _disk_type(folder: Path) -> str:
    """Return the file system type of the deepest mount that holds the folder."""
    mounts = Path("/proc/mounts")
    if not mounts.exists():
        return "unknown"
    types: dict[str, str] = {}
    for line in mounts.read_text().splitlines():
        _, mount_point, disk_type, *_ = line.split()
        if folder.is_relative_to(mount_point):
            types.setdefault(mount_point, disk_type)
    return types[max(types, key=len)] if types else "unknown"


def _disk(folder: Path) -> Check:
    kind = _disk_type(folder)
    free = shutil.disk_usage(folder).free / 1e9
    detail = f"{kind}, {free:.1f} GB free"
    if kind.startswith(_NETWORK_DISKS):
        return Check(
            "disk", f"{detail}; locks fail on network disks, so keep the project on a local one", is_well=False
        )
    return Check("disk", detail, is_well=free > _LEAST_FREE_GB)


def _project_checks(path: Path) -> Iterator[Check]:
    try:
        with Project(path) as project:
            findings = check_project(project)
    except ReviewerError as error:
        yield Check("project", str(error), is_well=False)
        return
    folder = path.resolve().parent
    is_writable = os.access(path, os.W_OK) and os.access(folder, os.W_OK)
    yield Check("project", "the file is sound; it and its folder must be writable", is_well=is_writable)
    yield _disk(folder)
    lost = [finding for finding in findings if finding.kind in ("missing scene", "scan is gone")]
    if lost:
        remedy = "see `reviewer check` and `reviewer relocate`"
        yield Check("scene files", f"{len(lost):,} are missing; {remedy}", is_well=False)
    else:
        yield Check("scene files", "all are there")


def _sqlite() -> Check:
    version = tuple(int(part) for part in sqlite_version().split("."))
    return Check("SQLite", f"{sqlite_version()} (3.31 or newer is needed)", is_well=version >= _OLDEST_SQLITE)


def _window() -> Check:
    if problem := diagnose():
        return Check("window", problem, is_well=False)
    return Check("window", "a display, Qt's libraries and OpenGL are all there")


def _ray_casting() -> Check:
    if importlib.util.find_spec("open3d") is None:
        return Check("ray casting", "open3d is not installed, so models see meshes as points and no surface is rebuilt")
    trial = subprocess.run([sys.executable, "-c", "import open3d"], capture_output=True, text=True, check=False)
    if "Error" not in trial.stderr:
        return Check("ray casting", "open3d loads")
    error = trial.stderr.strip().splitlines()[-1]
    return Check("ray casting", f"{error}. Meshes are drawn as points until that library is installed", is_well=False)


def _vision_extra() -> Check:
    if all(importlib.util.find_spec(name) for name in ("torch", "transformers", "h5py")):
        return Check("vision extra", "installed")
    return Check("vision extra", "not installed; only the openscene, lerf and fused finders need it")


def checks(project: Path | None) -> Iterator[Check]:
    machine = f"{platform.system()} {platform.machine()}"
    yield Check("Reviewer", f"{__version__} on Python {platform.python_version()}, {machine}")
    yield _sqlite()
    yield _window()
    if not getattr(sys, "frozen", False):  # a frozen program has no Python to try it with
        yield _ray_casting()
    yield _vision_extra()
    if project:
        yield from _project_checks(project)
