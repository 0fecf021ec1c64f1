import os
import shutil
import subprocess
import sys
from pathlib import Path

from reviewer.gui import theme


def test_theme_and_layout_are_remembered(launch, path):
    first = launch(path)
    first.screen.columns.setSizes([400, 600, 366])
    sizes = first.screen.columns.sizes()
    first.window.menus.entries["light"].trigger()
    first.window.close()
    assert launch(path).screen.columns.sizes() == sizes
    assert theme.settings().value("theme") == "light"
    theme.apply("dark")


def test_picking_and_forms_at_a_fractional_scale():
    files = [Path(__file__).parent / name for name in ("scene/test_view.py", "test_forms.py")]
    command = [sys.executable, "-m", "pytest", "-q", *files, "-k", "a_click_picks or no_form_is"]
    result = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "1.5"}, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout


def test_it_reopens_at_the_same_sample_with_the_unfinished_edit(launch, demo):
    first = launch(demo).press("J", "J", "E").type(" half a thou")
    key = first.key
    first.until(lambda: first.page.project.decisions.draft(key, "ada"))  # on disk without closing, as a crash needs
    first.window.close()
    again = launch(demo)
    assert again.key == key
    assert again.screen.bar.editor.text.toPlainText().endswith("half a thou")
    assert again.press("Esc").page.project.decisions.draft(key, "ada") is None


def test_the_cache_can_be_deleted_while_a_project_is_open(launch, cli, uncached_demo):
    demo = uncached_demo
    ada = launch(demo).wait(pictures=True)
    cache = ada.page.project.cache
    first = ada.key
    ada.press("A").wait(pictures=True).until(lambda: ada.screen.controller.is_idle)
    assert list(cache.rglob("*.jpg"))

    shutil.rmtree(cache)
    second = ada.key
    ada.press("D", "Return").wait(pictures=True)
    assert any(ada.view.loaded.crops.values())
    third = ada.key
    ada.window.close()
    assert [cli.rows(demo)[key]["status"] for key in (first, second, third)] == ["accepted", "discarded", "pending"]
    assert launch(demo).key == third
