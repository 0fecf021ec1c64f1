import json

from reviewer.core.selection import Selection
from reviewer.curation import queues
from reviewer.curation.lineups import ONE_OF_A_KIND
from reviewer.curation.queues import QueueSpec, build_queue, with_room_renewed, work_out_the_rest
from reviewer.store.project import Project
from tests.support.rooms import BLACK, record, scene_of, write_table


def test_each_flagged_sample_is_in_one_lineup_and_the_most_toxic_come_first(built_demo):
    with Project(built_demo) as project:
        queue = build_queue(project, QueueSpec(by_lineup=True), "ada")
        flagged = project.states.select(Selection(max_score=3))
    assert len(queue.ids) == len(set(queue.ids))
    assert queue.open == set(flagged) == set(queue.ids) - queue.extras
    rooms = {}
    for lineup in queue.lineups:
        rooms.setdefault(lineup.scene_id, []).append(lineup.expected)
    assert all(expected == sorted(expected, reverse=True) for expected in rooms.values())
    totals = [sum(expected) for expected in rooms.values()]
    assert totals == sorted(totals, reverse=True)


def test_a_queue_that_is_sorted_in_two_steps_ends_as_one_that_is_sorted_at_once(built_demo, monkeypatch):
    spec = QueueSpec(by_lineup=True)
    with Project(built_demo) as project:
        whole = build_queue(project, spec, "ada")
        monkeypatch.setattr(queues, "MOST_SORTED_AT_ONCE", 5)
        begun = build_queue(project, spec, "ada")
        rest = work_out_the_rest(project, begun)
        assert len({lineup.scene_id for lineup in begun.lineups}) == 1
        assert begun.total == whole.total
        assert begun.with_the_rest(rest) == whole

        renewed = with_room_renewed(
            project, begun, rest.lineups[0].scene_id
        )  # as an undo may, before the rest is there
        assert renewed.total == whole.total
        assert renewed.with_the_rest(rest) == whole


def test_kinds_of_one_thing_line_up_together_and_things_without_a_look_alike_share_a_lineup(cli, tmp_path):
    labels = ["office chair", "chair", "armchair", "sofa", "couch", "piano", "sink"]
    scene = scene_of(*((label, (n * 0.7 - 2, 0, 0), (0.5, 0.5, 0.9), BLACK) for n, label in enumerate(labels)))
    write_table(tmp_path / "tables", scene)
    records = [record(scene, n, 0, f"a black {label}.") for n, label in enumerate(labels)]
    (tmp_path / "split.json").write_text(json.dumps(records))
    cli("import", tmp_path / "p.reviewer", tmp_path / "split.json", "--scans", tmp_path / "tables")
    with Project(tmp_path / "p.reviewer") as project:
        lineups = build_queue(project, QueueSpec(by_lineup=True, flagged_only=False), "ada").lineups
    names = {lineup.object_ids: lineup.name for lineup in lineups}
    assert set(names) == {(0, 1, 2), (3, 4), (5, 6)}
    assert names[5, 6] == ONE_OF_A_KIND
