import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


def test_no_form_is_smaller_than_its_fields(launch, path):
    ada = launch(path)
    for name in ("new", "export", "report", "assign", "endpoints"):
        form = ada.open(name)
        assert form.width() >= form.body.totalMinimumSize().width(), name
        assert form.height() >= form.body.minimumHeightForWidth(form.width()), name
        ada.dismiss()


@pytest.mark.parametrize(
    ("action", "slow_step"),
    [("export", "reviewer.export.writing.plan_export"), ("report", "reviewer.reports.paper.page.plan_export")],
)
def test_a_cancelled_form_writes_nothing(launch, path, tmp_path, monkeypatch, action, slow_step):
    from reviewer.export.plan import plan_export

    begun = threading.Event()
    release = threading.Event()
    workers = []

    def slowly(project, policy):
        workers.append(threading.current_thread())
        begun.set()
        release.wait(20)
        return plan_export(project, policy)

    monkeypatch.setattr(slow_step, slowly)
    ada = launch(path)
    dialog = ada.open(action)
    dialog.destination.text.setText(str(tmp_path / "written"))
    ada.until(dialog.submit_button.isEnabled)
    dialog.submit_button.click()
    ada.until(begun.is_set)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert workers[0].is_alive()
    release.set()
    workers[0].join()
    assert not (tmp_path / "written").exists()
