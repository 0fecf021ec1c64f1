"""Applies the view's options and a heat map to a scan's surface."""

from collections.abc import Sequence
from typing import TypeAlias

from reviewer.core.box import Array
from reviewer.core.scenes.scene import Geometry
from reviewer.gui.scene.loaded import LoadedScene
from reviewer.gui.scene.surface import Drawable, drawable, renumbered
from reviewer.gui.state.highlights import Shape
from reviewer.gui.state.view_options import ViewOption
from reviewer.pictures.colouring import heat_colours

Heat: TypeAlias = tuple[Array, Array]  # points, and how relevant each is

RESTYLING = frozenset({ViewOption.POINTS, ViewOption.INSTANCES, ViewOption.ISOLATE})


def restyled(
    loaded: LoadedScene, options: frozenset[ViewOption], isolated: Sequence[Shape], heat: Heat | None
) -> Drawable:
    """Return the surface to draw. If there are `isolated` shapes, keep only what lies inside them."""
    if not options & RESTYLING and heat is None:
        return loaded.surface
    wants_points = ViewOption.POINTS in options and loaded.display.full is not None
    display = loaded.cloud if wants_points and loaded.cloud else loaded.display
    points = display.geometry.points
    faces = None if wants_points else display.geometry.faces
    normals = display.normals
    owners = display.owners
    colours = display.colours(by_instance=ViewOption.INSTANCES in options)
    if heat:
        colours = heat_colours(points, colours, *heat)
    if isolated:
        object_ids = [shape.object_id for shape in isolated if shape.object_id is not None]
        inside = display.within([shape.box for shape in isolated], object_ids)
        points = points[inside]
        colours = colours[inside]
        owners = owners[inside]
        normals = None  # so that an object is seen whole, from any side
        if faces is not None:
            whole = inside[faces].all(axis=1)
            faces = renumbered(faces[whole], inside)
    return drawable(loaded.scene, Geometry(points, colours, faces, owners), normals)
