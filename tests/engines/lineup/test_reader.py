import json
import random

import pytest

from reviewer.store.project import Project
from tests.support.lineups import reader
from tests.support.server import pictures


def with_swapped_targets(demo, seed):
    """The records of the demo's kitchen in another order, and each with any object of its target's class."""
    rng = random.Random(seed)
    with Project(demo) as project:
        samples = [state.source for state in project.states.of_scene("scene9003_00") if len(state.source.targets) == 1]
        scenes = {sample.scene_id: project.scenes.get(sample.scene_id) for sample in samples}
    rng.shuffle(samples)
    records = []
    for number, sample in enumerate(samples):
        scene = scenes[sample.scene_id]
        label = scene.by_id[sample.targets[0]].label
        target = rng.choice([item.id for item in scene.objects if item.label == label])
        records.append(
            {
                "scene_id": scene.id,
                "object_id": str(target),
                "object_name": label,
                "ann_id": str(number),
                "description": sample.description,
            }
        )
    return records


@pytest.mark.parametrize("options", [(), ("--max-tokens", 1000, "--no-pictures")])
def test_nothing_in_a_request_changes_when_targets_are_swapped(cli, built_demo, server, tmp_path, options):
    server.script = reader()
    sent = []
    targets = []
    for seed in (1, 2):
        records = with_swapped_targets(built_demo, seed)
        targets.append({(record["description"], record["object_id"]) for record in records})
        (tmp_path / f"{seed}.json").write_text(json.dumps(records))
        project = tmp_path / f"{seed}.reviewer"  # with a cache of its own, so that the pictures are drawn again
        cli("import", project, tmp_path / f"{seed}.json", "--scans", built_demo.parent / "scans")
        cli("judge", project, *server.options, "--lineup", "--no-rewrites", "--concurrency", 1, *options)
        sent.append(server.requests.copy())
        server.requests.clear()
    assert len(targets[0] - targets[1]) > 10
    assert any(map(pictures, sent[0])) == (not options)
    assert sent[0] == sent[1]
