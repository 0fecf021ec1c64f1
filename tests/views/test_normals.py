import numpy as np
import pyvista

from reviewer.views.normals import cloud_normals


def test_a_clouds_normals_point_to_the_side_that_was_scanned(room_pictures):
    mesh = room_pictures.geometry
    true = pyvista.PolyData.from_regular_faces(mesh.points, mesh.faces).point_normals
    kept = np.random.default_rng(0).choice(len(mesh.points), 20_000, replace=False)
    agreement = (cloud_normals(mesh.points[kept]) * true[kept]).sum(axis=1)
    assert (agreement > 0).mean() > 0.85
