"""Looking into drawn pictures, and making photos."""

import numpy as np
from PIL import Image, ImageColor

from reviewer.core.scenes.view import Camera
from reviewer.formats.scenes.photos import Photos, write_photos


def has_colour(image, colour):
    """For each pixel."""
    return (np.array(image) == ImageColor.getrgb(colour)).all(axis=-1)


def write_couch_photos(scene, folder):
    """Two green frames that face the demo's couch. In the first, the depth says that something stands in the way."""
    camera = Camera.looking(np.array([0, -1, 1.4]), np.array([0, 1.8, 0.5]))
    pose = np.eye(4)
    pose[:3, :3] = camera.axes.T
    pose[:3, 3] = camera.position
    lens = np.array([[camera.focal[0], 0, 320], [0, camera.focal[1], 240], [0, 0, 1]])
    poses = dict.fromkeys([1, 2], np.linalg.inv(scene.files.to_aligned) @ pose)
    photos = Photos(
        poses=poses,
        intrinsic=lens,
        size=(640, 480),
        depth_intrinsic=lens,
        colour=lambda frame: Image.new("RGB", (640, 480), "green"),
        depth=lambda frame: np.full((480, 640), 0.5 if frame == 1 else 9),
    )
    write_photos(photos, poses, folder)
    return camera
