import numpy as np
import pytest

from reviewer.engines.grounder.finders.clusters import PointFinder, TopShare


@pytest.mark.parametrize("every", [1, 6])
def test_clustering_scales_with_the_density_of_the_points(scan, every):
    scene, geometry = scan
    rows = np.random.default_rng(0).permutation(len(geometry.points))[::every]
    is_armchair = np.isin(geometry.instances[rows], (7, 8)).astype(float)
    found = PointFinder(geometry.points[rows], None, lambda phrase: is_armchair, TopShare(0.5, 0.5)).find("armchair")
    assert all(max(item.box.iou(scene.by_id[i].box) for item in found[:2]) > 0.8 for i in (7, 8))
