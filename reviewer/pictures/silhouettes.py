"""Which pixels of a view an object or its box covers, for drawing an outline around it."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from reviewer.core.box import EDGES, Array, Box
from reviewer.core.scenes.view import Camera, Tag, View
from reviewer.pictures.render import NOTHING
from reviewer.pictures.scene_pictures import ScenePictures

_NEAR = 0.1  # metres from the camera, where an edge is cut
_WIDTH = 320  # pixels; the scan is rendered no wider than this to find a silhouette
_SMALLEST_PATCH = 0.15  # of an object's largest; smaller ones are noise
_LEAST_SHARE_OF_BOX = 0.12  # where the scan shows less of an object, as with glass, its box is used instead
_SHADE = 150  # of 255


def segments_of(camera: Camera, corners: Array, edges: tuple[tuple[int, int], ...]) -> list[Array]:
    """Project edges to pixels, clipping them where they pass behind the camera."""
    pixels, depth = camera.project(corners)
    if depth.min() > _NEAR:
        return list(pixels[np.array(edges)])
    segments = []
    for first, second in edges:
        near, far = sorted((first, second), key=depth.__getitem__)
        if depth[far] > _NEAR:
            share_cut = max(0.0, (_NEAR - depth[near]) / (depth[far] - depth[near] + 1e-9))
            start = corners[near] + share_cut * (corners[far] - corners[near])
            segment, _ = camera.project(np.array([start, corners[far]]))
            segments.append(segment)
    return segments


def _smoothed(mask: Array) -> Array:
    """Remove specks, cracks and holes from a mask."""
    from scipy import ndimage

    closed = ndimage.binary_closing(np.pad(mask, 2, "edge"), iterations=2)[2:-2, 2:-2]
    patches, count = ndimage.label(closed)
    if not count:
        return closed
    sizes = np.bincount(patches.ravel())
    sizes[0] = 0  # the background
    return np.asarray(ndimage.binary_fill_holes(sizes[patches] >= _SMALLEST_PATCH * sizes.max()))


def _in_the_scan(pictures: ScenePictures, view: View, tag: Tag) -> Image.Image:
    camera = view.camera
    shown = pictures.shown_points(camera.resized(min(_WIDTH, camera.width)), pictures.ceiling_in(view))
    mask = pictures.points_of(tag.object_id, tag.box)[shown] & (shown != NOTHING)
    rough = Image.fromarray(_smoothed(mask).astype(np.uint8) * 255)
    return rough.resize((camera.width, camera.height), Image.Resampling.BILINEAR).filter(ImageFilter.GaussianBlur(1.5))


def _of_the_box(camera: Camera, box: Box) -> Image.Image:
    from scipy.spatial import ConvexHull

    image = Image.new("L", (camera.width, camera.height))
    segments = segments_of(camera, box.corners, EDGES)
    if len(segments) > 1:
        corners = np.concatenate(segments)
        hull = ConvexHull(corners, qhull_options="QJ")  # which also takes a flat box seen edge-on
        ImageDraw.Draw(image).polygon(corners[hull.vertices].ravel().tolist(), fill=255)
    return image


def _find_silhouette(pictures: ScenePictures, view: View, tag: Tag) -> Array:
    of_the_box: Array = np.array(_of_the_box(view.camera, tag.box)) > 0
    if pictures.geometry is None:
        return of_the_box
    in_the_scan: Array = np.array(_in_the_scan(pictures, view, tag)) > 255 // 2
    is_enough = in_the_scan.sum() > _LEAST_SHARE_OF_BOX * of_the_box.sum()
    return in_the_scan if is_enough else of_the_box


def silhouette_of(pictures: ScenePictures, view: View, tag: Tag) -> Array:
    """Return an object's mask, the size of the view. It is cached, as a room's samples need the same few."""
    key = (view.kind, view.camera, tag.object_id, tag.box)
    if key not in pictures.silhouettes:
        pictures.silhouettes[key] = np.packbits(_find_silhouette(pictures, view, tag), axis=1)
    return np.unpackbits(pictures.silhouettes[key], axis=1, count=view.camera.width).astype(bool)


def _ring(mask: Array, width: int) -> Array:
    from scipy import ndimage

    grown: Array = ndimage.maximum_filter(mask, 2 * width + 1)
    return grown & ~mask


def draw_outline(image: Image.Image, mask: Array, colour: str, width: int) -> None:
    """Outline a mask from outside, covering none of the object. A dark edge makes it show on a white wall."""
    image.paste("black", mask=Image.fromarray(_ring(mask, width + 1).astype(np.uint8) * _SHADE))
    image.paste(colour, mask=Image.fromarray(_ring(mask, width)))
