from reviewer.core.box import Box
from reviewer.core.scenes.scene import SceneObject
from reviewer.engines.grounder.tools import merged_detections


def test_one_object_under_two_labels_or_in_fragments_is_one_candidate():
    detections = [
        SceneObject(0, "desk", Box((0, 0, 0.4), (1.4, 0.7, 0.8))),
        SceneObject(1, "desk", Box((1.5, 0, 0.4), (1.4, 0.7, 0.8))),
        SceneObject(2, "table", Box((0.05, 0, 0.4), (1.4, 0.7, 0.8))),
        SceneObject(3, "desk", Box((0.3, 0, 0.6), (0.3, 0.3, 0.2))),
    ]
    assert [(item.id, item.label) for item in merged_detections(detections)] == [(0, "desk or table"), (1, "desk")]
