import re
import shlex

import click
import pytest

from reviewer.cli import main

EVERYDAY = ["demo", "import", "judge", "ground", "review", "export", "list", "show", "decide"]


@pytest.fixture
def help_of(cli):
    return lambda *command: cli(*command, "--help").stdout


def sections(text):
    """Return the first word of each entry, by the heading that it stands under."""
    found = re.findall(r"^(\w.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    return {heading: re.findall(r"^  (\S+)", body, re.MULTILINE) for heading, body in found}


def test_every_command_is_in_a_group_and_the_everyday_ones_come_first(help_of):
    groups = sections(help_of())
    del groups["Options"]
    listed = [name for names in groups.values() for name in names]
    assert listed[: len(EVERYDAY)] == EVERYDAY
    assert sorted(listed) == sorted(main.commands)
    assert "Other commands" not in groups


def test_each_summary_is_one_whole_line_in_a_terminal_of_80_columns():
    with main.make_context("reviewer", [], terminal_width=79) as context:  # the last column stays empty
        lines = context.get_help().splitlines()
    for name, command in main.commands.items():
        assert [name, command.help.splitlines()[0]] in [line.split(maxsplit=1) for line in lines]


@pytest.mark.parametrize("name", main.commands)
def test_a_commands_help_fits_80_columns_and_explains_every_option(name, help_of):
    text = help_of(name)
    assert max(map(len, text.splitlines())) <= 80
    assert "None" not in text
    assert all(option.help for option in main.commands[name].params if isinstance(option, click.Option))


@pytest.mark.parametrize("name", ["judge", "ground"])
def test_the_options_of_a_run_are_all_in_groups(name, help_of):
    groups = sections(help_of(name))
    assert len(groups["Other options"]) == 1  # --help
    assert "--engine" in groups["Engine"]
    assert "--model" in groups["Model"]
    assert "--budget" in groups["Cost"]


@pytest.mark.parametrize("name", ["judge", "ground", "list", "assign", "evaluate", "fit"])
def test_the_filters_are_one_group_everywhere(name, help_of):
    assert {"--scene", "--max-score", "--limit"} <= set(sections(help_of(name))["Filters"])


@pytest.mark.parametrize("name", EVERYDAY)
def test_an_everyday_commands_help_ends_with_examples_that_parse(name, help_of):
    examples = help_of(name).split("\nExamples:\n")[1].splitlines()
    assert examples
    for example in examples:
        program, command, *arguments = shlex.split(example)
        assert (program, command) == ("reviewer", name)
        main.commands[name].make_context(name, arguments)


def test_a_mistyped_command_gets_one_line_with_a_suggestion(cli):
    (line,) = cli("jugde", code=2).stderr.splitlines()
    assert "judge" in line


@pytest.mark.parametrize("value", ["-1", "many", "1.5", "1" + "0" * 30])
def test_a_count_must_be_a_whole_number_in_range(value, cli, path):
    assert "Invalid value for '--limit'" in cli("list", path, "--limit", value, code=2).stderr
