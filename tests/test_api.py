"""The Python API checks what the command line checks."""

import subprocess
import sys

import numpy as np
import pytest

import reviewer

KEY = "room0/2/0"


@pytest.fixture
def api(path):
    with reviewer.Project(path) as project:
        yield project


@pytest.mark.parametrize("targets", ["12", 12, ["12"], (12.0,), np.int64(12), np.array([12]), {12}], ids=repr)
def test_one_target_may_be_given_in_any_form(api, targets):
    api.decide(KEY, "edit", targets=targets, note=None)
    assert api.sample(KEY)["object_ids"] == [12]


def test_numpy_numbers_are_numbers(api, tmp_path):
    assert api.judge(limit=np.int32(4), scenes=np.array(["room0"]))["done"] == 4
    api.decide(np.str_(KEY), "edit", box=np.array([0, 0, 1, 1, 1, 2], np.float32))
    assert api.sample(KEY)["decisions"][0]["edit"]["box"]["size"] == (1, 1, 2)
    assert api.export(tmp_path / "out", threshold=np.float32(3), unscored="keep")["policy"]["threshold"] == 3


MISTAKES = {
    "targets is 2.5": lambda api: api.decide(KEY, "edit", targets=[2.5]),
    "targets is True": lambda api: api.decide(KEY, "edit", targets=True),
    "no object #99": lambda api: api.decide(KEY, "edit", targets=[99]),
    "text is 7": lambda api: api.decide(KEY, "edit", text=7),
    "note is 7": lambda api: api.decide(KEY, "accept", note=7),
    "not valid Unicode": lambda api: api.decide(KEY, "accept", note="\ud800"),
    "reason is": lambda api: api.decide(KEY, "discard", reason=["typo"]),
    "curator is 7": lambda api: api.decide(KEY, "accept", curator=7),
    "action is 'keep'": lambda api: api.decide(KEY, "keep"),
    "key is None": lambda api: api.sample(None),
    "six numbers": lambda api: api.decide(KEY, "edit", box="123456"),
    "part of box is nan": lambda api: api.decide(KEY, "edit", box=[0, 0, 0, 1, 1, float("nan")]),
    "threshold is 30": lambda api: api.export("out", threshold=30),
    "threshold is nan": lambda api: api.export("out", threshold=float("nan")),
    "threshold is True": lambda api: api.export("out", threshold=True),
    "conflicts is 'ignore'": lambda api: api.export("out", conflicts="ignore"),
    "folder is None": lambda api: api.export(None),
    "no scene 'typo'": lambda api: api.judge(scenes="typo"),
    "no scene 'room'": lambda api: api.ground(scenes=["room0", "room"]),
    "no scene 'room9'": lambda api: api.samples(scenes="room9"),
    "limit is -1": lambda api: api.judge(limit=-1),
    "budget is -5": lambda api: api.judge(budget=-5),
    "no engine called 'magic'": lambda api: api.judge(engine="magic"),
    "needs a folder": lambda api: api.ground(proposals="nowhere"),
    "files is 7": lambda api: api.import_files([7]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(api, path, tmp_path, monkeypatch, message):
    monkeypatch.chdir(tmp_path)
    before = path.read_bytes()
    with pytest.raises(reviewer.ReviewerError, match=message):
        MISTAKES[message](api)
    assert path.read_bytes() == before
    assert not (tmp_path / "out").exists()


def test_a_tilde_is_the_home_folder(cli, lounges, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(lounges[0].parent))
    monkeypatch.chdir(tmp_path)
    with reviewer.Project("~/own.reviewer") as project:
        project.import_files("~/split.json", scans="~/tables")
        project.ground(proposals="~/tables")
        project.export("~/cleaned")
    cli("export", "~/own.reviewer", "~/cleaned")
    assert (lounges[0].parent / "cleaned/split.json").exists()
    assert not (tmp_path / "~").exists()


def test_a_closed_project_says_so(api):
    api.close()
    with pytest.raises(reviewer.ReviewerError, match="has been closed"):
        api.samples()


def test_a_script_without_a_main_guard_judges_in_several_processes_and_runs_once(path, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import reviewer, reviewer.engines.runs.local as local\n"
        "local._WORTH_PROCESSES = 1\n"
        "local.cores = lambda: 2\n"
        f"print(reviewer.Project({str(path)!r}).judge()['done'])\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "12\n"
