"""The window's own actions, most of which need no project. Dialogs are imported lazily, to keep start-up short."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QInputDialog

from reviewer.core.resources import config_folder
from reviewer.core.results.run import Progress
from reviewer.gui import theme
from reviewer.gui.state.actions import Action, Section
from reviewer.gui.window import Window


def _new_project(window: Window) -> None:
    from reviewer.gui.dialogs.importing import ImportDialog

    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = Path(documents) if documents else Path.home()
    ImportDialog(window, folder / "my-project.reviewer", window.try_to_open, is_new=True).open()


def _open_project(window: Window) -> None:
    chosen, _ = QFileDialog.getOpenFileName(window, "Open project", "", "Reviewer projects (*.reviewer);;All files (*)")
    if chosen:
        window.open_project(Path(chosen))


def _open_demo(window: Window) -> None:
    from reviewer.demo import build_demo

    news = "Making the demo's rooms…"
    window.say(news)
    window.welcome.news.setText(news)
    window.tasks.run(
        lambda: build_demo(config_folder() / "demo", Progress()),
        done=window.try_to_open,
        failed=window.welcome.news.setText,
    )


def _has_project(window: Window) -> bool:
    return window.page is not None


def _is_light(window: Window) -> bool:
    return theme.name() == "light"


def _switch_theme(window: Window) -> None:
    window.set_theme("dark" if _is_light(window) else "light")


def _rename_curator(window: Window) -> None:
    page = window.page
    assert page is not None
    question = "Decisions are recorded under this name:"
    name, confirmed = QInputDialog.getText(window, "Curator", question, text=page.review.curator)
    if confirmed and name.strip():
        page.review.keep_draft()
        window.curator = name.strip()
        window.open_project(page.project.path)


def _edit_endpoints(window: Window) -> None:
    from reviewer.gui.dialogs.endpoints import EndpointsDialog

    EndpointsDialog(window).open()


def _show_keys(window: Window) -> None:
    from reviewer.gui.dialogs.reading import show_keys

    show_keys(window, window.registry)


def _show_guideline(window: Window) -> None:
    from reviewer.gui.dialogs.reading import show_guideline

    show_guideline(window)


WINDOW_ACTIONS: tuple[Action[Window], ...] = (
    Action("new", "New project…", _new_project, section=Section.PROJECTS, keys=("Ctrl+N",)),
    Action("open", "Open project…", _open_project, section=Section.PROJECTS, keys=("Ctrl+O",)),
    Action("demo", "Open the demo", _open_demo, section=Section.PROJECTS),
    Action(
        "close", "Close project", Window.close_project, section=Section.LEAVING, keys=("Ctrl+W",), enabled=_has_project
    ),
    Action("quit", "Quit", Window.close, section=Section.LEAVING, keys=("Ctrl+Q",), while_typing=True),
    Action("light", "Light theme", _switch_theme, section=Section.THEME, checked=_is_light),
    Action("endpoints", "Endpoints…", _edit_endpoints, section=Section.RUNS),
    Action("curator", "Change the curator's name…", _rename_curator, section=Section.TEAM, enabled=_has_project),
    Action("keys", "Keys and mouse", _show_keys, section=Section.HELP, keys=("F1", "?")),
    Action("guideline", "Guideline", _show_guideline, section=Section.HELP, keys=("G",)),
)
