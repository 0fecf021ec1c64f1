import re
import shlex
import shutil
from pathlib import Path

import pytest

import reviewer
from reviewer.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console") or blocks(page, "python")], ids=lambda page: page.name
)
def test_the_examples_run(page, cli, demo, server, monkeypatch):
    monkeypatch.chdir(demo.parent)
    shutil.copy("ScanRefer_filtered_demo.json", "ScanRefer_filtered_train.json")
    if "$ reviewer import" not in page.read_text(encoding="utf-8"):
        demo.rename("clean.reviewer")
    for line in "".join(blocks(page, "console")).splitlines():
        program, *arguments = shlex.split(line.removeprefix("$ ").replace("http://localhost:8000/v1", server.url))
        assert program == "reviewer"
        if arguments[0] == "review":  # it would wait for a person; test_start_up opens the window
            arguments[0] = "list"
        cli(*arguments)
    for code in blocks(page, "python"):
        exec(code, {})
        assert Path("from-notebook/manifest.json").exists()


def test_every_command_and_public_method_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert set(re.findall(r"\| `reviewer ([\w-]+)", reference)) == set(main.commands)
    methods = {name for name in vars(reviewer.Project) if not name.startswith("_")} - {"close"}
    assert all(f"`{name}(" in reference for name in methods)


def test_every_option_and_link_that_a_page_names_exists():
    options = {flag for command in main.commands.values() for option in command.params for flag in option.opts}
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        assert set(re.findall(r"(?<![\w|-])--[a-z][a-z-]+", text)) <= options | {"--help", "--force"}, page
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        text = page.read_text(encoding="utf-8")
        assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", text)), page
