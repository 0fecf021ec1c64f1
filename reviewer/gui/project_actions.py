"""What can be done to an open project, on any screen. Dialogs are imported when opened, to keep start-up short."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from reviewer.core.results.run import Progress
from reviewer.curation.queues import QueueSpec
from reviewer.gui.project_page import ProjectPage
from reviewer.gui.screens.base import ScreenEntry
from reviewer.gui.screens.overview import OverviewScreen
from reviewer.gui.screens.scene_screen import SceneScreen
from reviewer.gui.state.actions import Action, Section
from reviewer.store.backups import back_up
from reviewer.store.project import Project

_FIGURE_ENDINGS = (".png", ".jpg", ".pdf", ".svg")


def _import(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.importing import ImportDialog

    ImportDialog(page, page.project.path, lambda path: page.reload_scenes()).open()


def _relocate(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.importing import RelocateDialog

    RelocateDialog(page).open()


def _export(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.exporting import ExportDialog

    ExportDialog(page).open()


def _write_report(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.exporting import ReportDialog

    ReportDialog(page).open()


def _save_figure(page: ProjectPage) -> None:
    suggested = str(page.project.path.with_name("figure.png"))
    chosen, _ = QFileDialog.getSaveFileName(page, "Save as a figure", suggested, page.front.figure_kinds)
    if not chosen:
        return
    path = Path(chosen)
    if path.suffix.lower() not in _FIGURE_ENDINGS:
        path = Path(f"{chosen}.png")
    page.front.save_figure(path)
    page.review.news.emit(f"Saved {path}.")


def _back_up(page: ProjectPage) -> None:
    page.jobs.start("Backing up", lambda project, progress: f"Backed up to {back_up(project)}.")


def _search(page: ProjectPage) -> None:
    page.filters.search.setFocus()
    page.filters.search.selectAll()


def _can_decide(page: ProjectPage) -> bool:
    return isinstance(page.front, SceneScreen) and page.front.model.can_decide


def _decide_many(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.bulk import BulkDialog

    assert isinstance(page.front, SceneScreen)
    BulkDialog(page, page.review, page.front.selected_ids()).open()


def _ask_for_rewrite(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.rewrite import RewriteDialog

    assert isinstance(page.front, SceneScreen)
    RewriteDialog(page, page.front.model).open()


def _run_jury(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.running import RunDialog

    RunDialog(page, "jury").open()


def _run_agent(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.running import RunDialog

    RunDialog(page, "ground").open()


def _import_run(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.run_import import ImportRunDialog

    ImportRunDialog(page).open()


def _assign(page: ProjectPage, spec: QueueSpec | None = None) -> None:
    from reviewer.gui.dialogs.team import AssignDialog

    AssignDialog(page, spec or page.review.queue.spec).open()


def _merge(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.team import MergeDialog

    MergeDialog(page).open()


def _show_objects(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.objects import ObjectsSheet

    ObjectsSheet(page, page.review).open()


def _draw_audit(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.audits import AuditDialog

    AuditDialog(page).open()


def _audit_in_view(page: ProjectPage) -> str | None:
    """Return the id of the plan's release audit on the overview, and elsewhere that of the queue's audit, if any."""
    if isinstance(page.front, OverviewScreen):
        return page.front.plan.checking.audit if page.front.plan else None
    return page.review.queue.spec.audit


def _assign_audit(page: ProjectPage) -> None:
    _assign(page, QueueSpec("audit", audit=_audit_in_view(page)))


def _have_a_model_audit(page: ProjectPage) -> None:
    from reviewer.gui.dialogs.audits import ModelAuditDialog

    ModelAuditDialog(page, _audit_in_view(page)).open()


def _calibrate(page: ProjectPage) -> None:
    from reviewer.curation.calibration import adopt, calibration_of

    def work(project: Project, progress: Progress) -> str:
        calibration = calibration_of(project, progress)
        adopt(project, calibration.standard, progress)
        return calibration.summary

    page.jobs.start("Fitting the score", work)


def _excuses_viewpoints(page: ProjectPage) -> bool:
    from reviewer.curation.calibration import excuses_viewpoints

    return excuses_viewpoints(page.review.project)


def _toggle_viewpoints(page: ProjectPage) -> None:
    from reviewer.curation.calibration import rule_on_viewpoints

    page.jobs.start("Judging", partial(rule_on_viewpoints, excused=not _excuses_viewpoints(page)))


def screen_switch(name: str, entry: ScreenEntry) -> Action[ProjectPage]:
    """Return the action that brings a screen to the front, or leaves it again."""
    return Action(
        name,
        entry.title,
        lambda page: page.toggle_screen(name),
        section=Section.PLACES,
        keys=entry.keys,
        checked=lambda page: page.front_name == name,
    )


PROJECT_ACTIONS: tuple[Action[ProjectPage], ...] = (
    Action("import", "Import descriptions and scans…", _import, section=Section.FILES, keys=("Ctrl+I",)),
    Action("relocate", "Locate scans…", _relocate, section=Section.FILES),
    Action("export", "Export the cleaned split…", _export, section=Section.FILES, keys=("Ctrl+E",)),
    Action("report", "Write the report…", _write_report, section=Section.FILES),
    Action("figure", "Save this view as a figure…", _save_figure, section=Section.FILES, keys=("Ctrl+P",)),
    Action("backup", "Back up the project", _back_up, section=Section.FILES),
    Action("undo", "Undo", lambda page: page.review.undo(), section=Section.REVISING, keys=("Ctrl+Z",)),
    Action("redo", "Redo", lambda page: page.review.redo(), section=Section.REVISING, keys=("Ctrl+Shift+Z", "Ctrl+Y")),
    Action(
        "bulk", "Decide many at once…", _decide_many, section=Section.REVISING, keys=("Ctrl+B",), enabled=_can_decide
    ),
    Action("search", "Search", _search, section=Section.PLACES, keys=("/", "Ctrl+F")),
    Action("reload", "Refresh the queue", ProjectPage.reload, section=Section.PLACES, keys=("F5",)),
    Action("judge", "Run the jury…", _run_jury, section=Section.RUNS, keys=("Ctrl+J",)),
    Action("ground", "Run the agent…", _run_agent, section=Section.RUNS, keys=("Ctrl+G",)),
    Action("import_run", "Import a run…", _import_run, section=Section.RUNS),
    Action("calibrate", "Fit the score to our decisions", _calibrate, section=Section.RUNS),
    Action(
        "viewpoints",
        "Count what depends on the viewpoint as sound",
        _toggle_viewpoints,
        section=Section.RUNS,
        checked=_excuses_viewpoints,
    ),
    Action("rewrite", "Ask a model for a rewrite…", _ask_for_rewrite, section=Section.RUNS, enabled=_can_decide),
    Action("assign", "Assign this queue…", _assign, section=Section.TEAM),
    Action("merge", "Merge…", _merge, section=Section.TEAM),
    Action("objects", "Corrected objects…", _show_objects, section=Section.TEAM),
    Action("audit", "Draw an audit…", _draw_audit, section=Section.TEAM),
    Action("assign_audit", "Assign the audit…", _assign_audit, section=Section.TEAM),
    Action("model_audit", "Have a model answer the audit…", _have_a_model_audit, section=Section.TEAM),
)
