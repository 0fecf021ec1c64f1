import shutil

import grimp
import pytest

from reviewer.core.resources import PACKAGE
from reviewer.engines.geometry import version


@pytest.fixture
def versions_after(tmp_path, monkeypatch):
    """Gives the jury's and the grounder's version, once a line is added to a copy of one source file."""
    package = shutil.copytree(PACKAGE, tmp_path / "reviewer", ignore=shutil.ignore_patterns("__pycache__", "gui"))
    monkeypatch.setattr(version, "PACKAGE", package)
    monkeypatch.setattr(version, "_GEOMETRY", package / "engines/geometry")

    def versions(file, line):
        with (package / file).open("a") as module:
            module.write(f"{line}\n")
        return [version.engine_version.__wrapped__(kind) for kind in ("jury", "ground")]

    return versions


@pytest.mark.parametrize(
    ("file", "line", "changes"),
    [
        ("engines/geometry/check/order.py", "MARGIN = 2", [True, True]),
        ("engines/geometry/check/order.py", '"""Other words."""  # and a comment', [False, False]),
        ("engines/geometry/repair/rewording.py", "MARGIN = 2", [False, False]),
        ("engines/grounder/finders/by_label.py", "MARGIN = 2", [False, True]),
    ],
)
def test_a_version_changes_only_with_what_the_results_depend_on(versions_after, file, line, changes):
    before = versions_after(file, "")
    assert [new != old for new, old in zip(versions_after(file, line), before, strict=True)] == changes


@pytest.mark.parametrize(("kind", "root"), [("jury", "geometry.score.verdict"), ("ground", "grounder.geometry")])
def test_a_version_covers_every_engine_module_that_its_results_go_through(kind, root):
    used = grimp.build_graph("reviewer", cache_dir=None).find_upstream_modules(f"reviewer.engines.{root}")
    files = {PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py") for name in used if ".engines." in name}
    assert {file for file in files if file.exists()} <= set(version.files_depended_on(kind))
