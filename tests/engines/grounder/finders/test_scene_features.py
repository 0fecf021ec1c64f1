import numpy as np

from tests.support.models import (
    DEMO_ROOM,
    picked_box,
    with_real_models,
)


@with_real_models
def test_fused_features_find_an_object_from_rendered_views(cli, demo, scan, monkeypatch):
    monkeypatch.setattr("reviewer.engines.grounder.finders.scene_features.SCALES", ((1.2, 0.8),))
    monkeypatch.setattr("reviewer.engines.grounder.finders.scene_features._VIEWS_OF_A_SPOT", (1,))
    assert "reviewer features" in cli.refusal("query", demo, DEMO_ROOM, "bookshelf", "--finder", "fused")
    assert "done" in cli("features", demo, "--scene", DEMO_ROOM).stdout
    assert "cache" in cli("features", demo, "--scene", DEMO_ROOM).stdout
    scene, _ = scan
    picked = picked_box(cli, demo, "the bookshelf", "--finder", "fused")
    assert scene.by_id[11].box.contains(np.array(picked.center), 0.3)
