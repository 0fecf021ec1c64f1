import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewer.core.decisions.decision import Edit
from reviewer.curation.decisions import deciding
from reviewer.store.project import Project
from reviewer.store.transfer import merge

steps = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.sampled_from(["room0/2/0", "room0/3/0"]),
        st.sampled_from(["accept", "discard", "edit", "undo", "ruling", "pull"]),
    ),
    max_size=14,
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps, st.permutations([0, 1, 2, 1]), st.randoms())
def test_merging_is_order_free_and_loses_nothing(path, monkeypatch, moves, order, rng):
    record = deciding._bare_decision
    with monkeypatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        patch.setattr(deciding, "_bare_decision", lambda *a: replace(record(*a), time=str(rng.random())))  # wild clocks
        *copies, one, other = (Project(shutil.copy(path, Path(folder, f"{n}.reviewer"))) for n in range(5))
        for who, key, move in moves:
            if move == "pull":
                merge(copies[who], copies[who - 1].path)
            elif move == "undo":
                deciding.undo(copies[who], copies[who].decisions.of(key)[-1:], str(who))
            else:
                action = "accept" if move == "ruling" else move
                remarks = deciding.Remarks(ruling=move == "ruling")
                deciding.decide(copies[who], [key], action, str(who), edit=Edit(f"by {who}"), remarks=remarks)
        for target, sequence in ((one, order), (other, [2, 1, 0])):
            for who in sequence:
                merge(target, copies[who].path)
        assert list(one.states.each()) == list(other.states.each())
        assert one.decisions.by_key() == other.decisions.by_key()
        assert set(one.db.column("SELECT id FROM decisions")) == {
            i for copy in copies for i in copy.db.column("SELECT id FROM decisions")
        }
        for project in (*copies, one, other):
            project.close()


def test_a_project_from_other_data_is_refused(cli, path, built_demo):
    assert "other source data" in cli.refusal("merge", path, built_demo)


def test_shards_merge_into_one_whole_run(cli, path, tmp_path):
    whole, *shards = (shutil.copy(path, tmp_path / f"{n}.reviewer") for n in range(4))
    for command in ("judge", "ground"):
        cli(command, whole)
        for n, shard in enumerate(shards, 1):
            cli(command, shard, "--shard", f"{n}/3")
    assert sum(row["score"] is not None for shard in shards for row in cli.rows(shard).values()) == 12
    cli("merge", path, *shards)
    assert cli.rows(path) == cli.rows(whole)
    assert len(cli("runs", path, "--json").stdout.splitlines()) == 2
