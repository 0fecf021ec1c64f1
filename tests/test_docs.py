import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import reviewer
from reviewer.cli import main
from tests import doc_reference
from tests.support import lineups

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
# Those of click, ScanRefer and pytest-xvfb, and one that the changelog retires.
LLAMA_CPP_OPTIONS = {"--exclude", "--local-dir", "--mmproj", "--outfile", "--outtype"}
OTHERS_OPTIONS = {"--help", "--force", "--no-xvfb", "--unweighted", *LLAMA_CPP_OPTIONS}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """Yield the file and the anchor of each link that stays in the repository."""
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


@each([page for page in PAGES if blocks(page, "console") or blocks(page, "python")])
def test_the_examples_run(page, cli, demo, built_demo, server, monkeypatch):
    monkeypatch.chdir(demo.parent)
    shutil.copy("ScanRefer_filtered_demo.json", "ScanRefer_filtered_train.json")
    if "$ reviewer import" not in read(page):
        demo.rename("clean.reviewer")
        cli("decide", "clean.reviewer", "scene9000_00/0/3", "discard")
    server.script = lineups.reader()
    for line in "".join(blocks(page, "console")).splitlines():
        program, command, *arguments = shlex.split(
            line.removeprefix("$ ").replace("http://localhost:8000/v1", server.url)
        )
        assert program == "reviewer"
        main.commands[command].make_context(command, list(arguments))
        if command == "demo":  # it is built once for all tests
            shutil.copytree(built_demo.parent, arguments[0])
        elif command == "review":  # it would wait for a person; test_start_up opens the window
            cli("list", *arguments)
        else:
            cli(command, *arguments)
    for code in blocks(page, "python"):
        exec(code, {})
        assert Path("from-notebook/manifest.json").exists()


def test_the_generated_pages_are_up_to_date():
    for path, text in doc_reference.pages().items():
        assert read(path) == text, "Run `python -m tests.doc_reference`."


def test_every_public_method_is_in_the_reference():
    reference = read(ROOT / "docs/reference/scripting.md")
    methods = {name for name in vars(reviewer.Project) if not name.startswith("_")} - {"close"}
    assert all(f"`{name}(" in reference for name in methods)


@each(PAGES)
def test_every_link_leads_to_a_file_and_to_one_heading(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchors(file).count(anchor) == 1, f"{file}#{anchor}"


def test_the_index_lists_every_page_and_every_picture_is_shown():
    index = ROOT / "docs/index.md"
    assert {file for file, _ in links(index)} == set(MANUAL) - {index}
    assert {file for page in PAGES for file, _ in links(page)} >= set((ROOT / "docs/pictures").iterdir())


@each(PAGES)
def test_every_command_and_option_that_a_page_names_exists(page):
    params = [param for command in main.commands.values() for param in command.params]
    options = {flag for param in params for flag in (*param.opts, *param.secondary_opts)}
    assert set(re.findall(r"(?<![\w|-])--[a-z][a-z-]+", read(page))) <= options | OTHERS_OPTIONS
    assert set(re.findall(r"`reviewer ([a-z][a-z-]+)", read(page))) <= set(main.commands)


@each(PAGES)
def test_every_source_path_that_a_page_names_exists(page):
    text = read(page)
    paths = re.findall(r"(?<![\w/.])(?:reviewer|tests|assets|prompts|packaging|docs|\.ci)/[\w./-]*", text)
    paths += re.findall(r"`([\w/]+/\w+\.py)`", text)  # so that none is written without its top folder
    assert [path for path in paths if not (ROOT / path).exists()] == []
    for module in re.findall(r"python -m ([\w.]+)", text):
        path = ROOT / module.replace(".", "/")
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists()


def test_the_architecture_page_lists_the_layers_that_import_linter_enforces():
    contracts = tomllib.loads(read(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"]
    (layers,) = [contract["layers"] for contract in contracts if contract.get("containers") == ["reviewer"]]
    packages = read(ROOT / "docs/background/architecture.md").split("\n### ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", packages, re.MULTILINE)
    assert [" | ".join(re.findall(r"reviewer/(\w+)", cell)) for cell in first_cells] == layers
