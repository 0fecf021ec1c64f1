"""Making a furnished room look as a scanner would have seen it: fine triangles, soft shadows, noise and gaps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.box import Array
from reviewer.core.scenes.scene import Geometry
from reviewer.demo.furniture import PIECES, Colour, Part, block
from reviewer.demo.plan import RoomPlan

STEP = 0.04  # metres between vertices
HEIGHT = 2.4
_VOXEL = 0.06  # metres, of the grid on which light is worked out


@dataclass(frozen=True)
class Piece:
    """An object, made of parts and put in its place."""

    label: str
    parts: Sequence[Part]
    colour: Colour
    place: Sequence[float] = (0, 0, 0)
    turn: float = 0  # degrees, anticlockwise from having its back to +y
    front_only: bool = False


def turned(degrees: float) -> Array:
    cos = np.cos(np.radians(degrees))
    sin = np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def furnish(room: RoomPlan, colours: Mapping[str, Colour]) -> list[Piece]:
    """Return the room's pieces: the furniture in the order listed, then the floor and the walls."""
    pieces = []
    for item in room.objects.values():
        build = PIECES.get(item.label, block)
        pieces.append(Piece(item.label, build(*item.size), colours[item.colour], place=item.place, turn=item.turn))
    width, depth = room.size
    pieces.append(Piece("floor", [Part((0, 0, 0), (width, depth, 0))], colours[room.floor]))
    for turn in (0, 90, 180, 270):
        length, across = (width, depth) if turn in (0, 180) else (depth, width)
        wall = Part((0, across / 2, 0), (length, 0, HEIGHT))
        pieces.append(Piece("wall", [wall], colours[room.walls], turn=turn, front_only=True))
    return pieces


def _steps(length: float) -> Array:
    """Return evenly spaced values from 0 to 1, one for each vertex along this length, about STEP apart."""
    return np.linspace(0, 1, max(2, round(length / STEP) + 1))


def _cylinder_sheets(part: Part, taper: float) -> list[Array]:
    x, y, z = np.diag(part.size)
    around = 2 * np.pi * _steps(max(np.pi * part.size[0], 0.35))[None, :, None]
    rim = (np.cos(around) * x + np.sin(around) * y) / 2
    up = _steps(part.size[2])[:, None, None]
    inwards = np.flip(_steps(part.size[0] / 2))[:, None, None]
    side = part.base + rim * (1 + (taper - 1) * up) + up * z
    lid = part.base + (rim * taper * inwards + z)
    return [side, lid]


def _block_sheets(part: Part, *, front_only: bool) -> list[Array]:
    x, y, z = np.diag(part.size)
    corner = part.base - (x + y) / 2
    # Each side is a corner and the two edges that leave it.
    front = (corner, x, z)
    others = [(corner + z, x, y), (corner + x, y, z), (corner + x + y, -x, z), (corner + y, -y, z)]
    sheets = []
    for start, across, along in [front] if front_only else [front, *others]:
        if across.any() and along.any():  # a floor has no sides
            columns = _steps(float(np.abs(across).sum()))[None, :, None] * across
            rows = _steps(float(np.abs(along).sum()))[:, None, None] * along
            sheets.append(start + columns + rows)
    return sheets


def _sheets(piece: Piece) -> Iterator[tuple[Array, Colour]]:
    """Yield a piece's surfaces as outward-facing grids of points, without undersides, which scanners never see."""
    for part in piece.parts:
        if part.taper is None:
            sheets = _block_sheets(part, front_only=piece.front_only)
        else:
            sheets = _cylinder_sheets(part, part.taper)
        for sheet in sheets:
            yield sheet @ turned(piece.turn).T + piece.place, part.colour or piece.colour


def _triangles(rows: int, columns: int) -> Array:
    """Return two triangles for each square of a grid whose points are numbered row by row."""
    number = np.arange(rows * columns).reshape(rows, columns)
    low_left = number[:-1, :-1].ravel()
    low_right = number[:-1, 1:].ravel()
    high_right = number[1:, 1:].ravel()
    high_left = number[1:, :-1].ravel()
    lower = np.column_stack([low_left, low_right, high_right])
    upper = np.column_stack([low_left, high_right, high_left])
    return np.concatenate([lower, upper])


def _shaded(points: Array, normals: Array, colours: Array, rng: np.random.Generator) -> Array:
    """Shade the colours with light from above, ambient occlusion, shadows under overhangs, and camera noise.

    The figures were chosen by eye.
    """
    from scipy.ndimage import gaussian_filter, map_coordinates

    origin = points.min(axis=0) - 10 * _VOXEL
    voxels = ((points - origin) / _VOXEL).astype(int)
    x, y, z = voxels.T
    solid = np.zeros(voxels.max(axis=0) + 11)
    solid[x, y, z] = 1

    just_outside = (points + 0.2 * normals - origin) / _VOXEL - 0.5
    crowding = map_coordinates(gaussian_filter(solid, 1.7), just_outside.T, order=1)
    solid_above = np.flip(np.cumsum(np.flip(solid, axis=2), axis=2), axis=2) > 0
    overhead = gaussian_filter(solid_above.astype(float), (1.5, 1.5, 0))
    shadow = overhead[x, y, z + 2] * np.maximum(normals[:, 2], 0)
    blotches = gaussian_filter(rng.normal(size=solid.shape), 2.5)[x, y, z]
    daylight = 0.9 + normals @ (0.07, -0.11, 0.17)

    light = daylight * (1.04 - 1.1 * crowding.clip(0, 0.4)) * (1 - 0.26 * shadow) * (1 + 0.9 * blotches)
    grain = rng.normal(0, 2.2, (len(points), 1))
    return np.asarray((colours * light[:, None] + grain).clip(0, 255), np.uint8)


def _is_reached(points: Array) -> Array:
    """Return a mask of the points below the ragged edge at which a scan's walls end."""
    x, y, z = points.T
    return np.asarray(z < HEIGHT - 0.13 + 0.09 * np.sin(2.3 * x + 1.7 * y) + 0.04 * np.sin(7 * x - 5 * y))


def _errors(points: Array, rng: np.random.Generator) -> Array:
    """Return a scanner's position errors, in metres: slow waves and fine noise."""
    waves = 0.004 * np.sin(points[:, [1, 2, 0]] * 9 + points[:, [2, 0, 1]] * 5)
    return np.asarray(waves + rng.normal(0, 0.0012, points.shape))


def scan(pieces: Sequence[Piece], seed: int) -> tuple[Geometry, Array]:
    """Return the mesh, whose instance ids are the pieces' indices, and a segment number for each vertex."""
    grids = []
    colours = []
    object_ids = []
    for object_id, piece in enumerate(pieces):
        for grid, colour in _sheets(piece):
            grids.append(grid)
            colours.append(colour)
            object_ids.append(object_id)
    sizes = [grid.shape[0] * grid.shape[1] for grid in grids]
    segments = np.repeat(np.arange(len(grids)), sizes)  # one for each grid
    firsts = np.cumsum([0, *sizes[:-1]])

    points = np.concatenate([grid.reshape(-1, 3) for grid in grids])
    faces = np.concatenate([_triangles(*grid.shape[:2]) + first for grid, first in zip(grids, firsts, strict=True)])
    normals = np.concatenate(
        [np.cross(np.gradient(grid, axis=1), np.gradient(grid, axis=0)).reshape(-1, 3) for grid in grids]
    )
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12

    rng = np.random.default_rng(seed)
    shaded = _shaded(points, normals, np.array(colours)[segments], rng)
    faces = faces[_is_reached(points)[faces].all(axis=1)]
    geometry = Geometry(points + _errors(points, rng), shaded, faces, instances=np.array(object_ids)[segments])
    return geometry, segments
