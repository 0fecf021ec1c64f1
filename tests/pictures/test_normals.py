import numpy as np

from reviewer.pictures.normals import cloud_normals


def test_the_normals_of_a_clouds_floor_and_walls_point_into_the_room(room_pictures):
    geometry = room_pictures.geometry
    scene = room_pictures.scene
    kept = np.random.default_rng(0).choice(len(geometry.points), 20_000, replace=False)
    points = geometry.points[kept]
    faces_inward = (cloud_normals(points) * (scene.bounds.center - points)).sum(axis=1) > 0
    for label in ("floor", "wall"):
        is_its = np.isin(geometry.instances[kept], [item.id for item in scene.objects if item.label == label])
        assert faces_inward[is_its].mean() > 0.9
