import os
import subprocess
import sys

import pytest
from PIL import Image

from reviewer.gui import diagnosis

on_x11 = pytest.mark.skipif(sys.platform != "linux" or not os.environ.get("DISPLAY"), reason="it needs an X display")


def reviewer(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reviewer", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def imported(result):
    return {
        line.split("|")[-1].strip().split(".")[0]
        for line in result.stderr.splitlines()
        if line.startswith("import time")
    }


def test_help_imports_no_heavy_library():
    modules = imported(reviewer("--help"))
    assert "click" in modules
    assert modules.isdisjoint({"numpy", "pydantic", "rich", "sqlite_utils", "PySide6", "openai"})


def test_the_commands_below_the_window_never_load_qt(demo, tmp_path):
    cli_only = reviewer("report", demo, tmp_path / "report.html", DISPLAY="")
    assert cli_only.returncode == 0
    assert imported(cli_only).isdisjoint({"PySide6", "vtkmodules", "pyvista"})


@on_x11
@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"DISPLAY": "", "WAYLAND_DISPLAY": ""}, "There is no display"),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "There is no OpenGL 3.2"),
    ],
)
def test_doctor_and_the_window_give_the_same_remedy(environment, message):
    doctor = reviewer("doctor", **environment)
    window = reviewer("review", **environment)
    remedy = next(line for line in doctor.stdout.splitlines() if message in line).split("window: ")[1]
    assert (doctor.returncode, window.returncode) == (1, 1)
    assert remedy in window.stderr


@on_x11
def test_a_missing_library_is_named_with_its_package(tmp_path, monkeypatch):
    (tmp_path / "ldd").write_text(
        "#!/bin/sh\necho 'libxcb-cursor.so.0 => not found'; echo 'libdbus-1.so.3 => not found'"
    )
    (tmp_path / "ldd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert diagnosis.desktop_problem().endswith("apt-get install libdbus-1-3 libxcb-cursor0")


@on_x11
def test_the_window_starts_saves_a_screenshot_and_exits_cleanly(path, tmp_path):
    assert reviewer("review", path, "--screenshot", tmp_path / "window.png").returncode == 0
    picture = Image.open(tmp_path / "window.png").convert("RGB")
    assert picture.size == (1366, 768)
    assert (240, 228, 66) in {colour for _, colour in picture.getcolors(1 << 20)}


def test_the_window_loads_where_qt_came_between_the_store_and_the_rest():
    code = "import reviewer.store.project, PySide6.QtWidgets, reviewer.gui.assembly"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
