"""PLY meshes and point clouds, ASCII or binary.

This reader is kept because it is faster than plyfile. On four real ScanNet meshes plyfile 1.1.5 took 1.4 to 2.3 times
as long when told that every face is a triangle, and over 100 times as long when not; on an ASCII copy, 3.5 times.
Importing open3d alone takes a second. This reader also checks the header against the file's size before it allocates.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import LimitError, ReviewerError
from reviewer.core.scenes.scene import Geometry
from reviewer.formats.scenes.points import colour_bytes, splat_colours, unpacked_colours

# An element's values by property: an array, or a list where the rows differ in length.
_Columns: TypeAlias = dict[str, Any]

MAX_VERTICES = 50_000_000
MAX_PLY_BYTES = 4 << 30
_MAX_HEADER_BYTES = 1 << 16
_LEAST_ASCII_VALUE_BYTES = 2  # a digit and a space
_UNWRITTEN_END = bytes(256)  # how an unfinished, preallocated download ends
_DEFAULT_GREY = 180

_NUMPY_TYPES = {
    "char": "i1",
    "int8": "i1",
    "uchar": "u1",
    "uint8": "u1",
    "short": "i2",
    "int16": "i2",
    "ushort": "u2",
    "uint16": "u2",
    "int": "i4",
    "int32": "i4",
    "uint": "u4",
    "uint32": "u4",
    "int64": "i8",
    "uint64": "u8",
    "float": "f4",
    "float32": "f4",
    "double": "f8",
    "float64": "f8",
}
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": ""}
_COLOUR_NAMES = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))
_CORNER_NAMES = ("vertex_indices", "vertex_index")
_SPLAT_NAMES = ("f_dc_0", "f_dc_1", "f_dc_2")
_PACKED_NAMES = ("rgb", "rgba")


@dataclass(frozen=True)
class _Property:
    """A column of an element. Types are numpy's."""

    name: str
    value_type: str
    length_type: str | None = None  # set for a list, whose length comes before its values

    @property
    def length_name(self) -> str:
        return f"{self.name} length"


@dataclass
class _Element:
    """A table in the file, such as the vertices or the faces."""

    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


@dataclass
class _Header:
    """A parsed PLY header."""

    body_start: int
    byte_order: str = ""  # empty for ASCII
    elements: list[_Element] = field(default_factory=list)


def _read_header(data: bytes) -> _Header:
    end = data.find(b"end_header", 0, _MAX_HEADER_BYTES)
    if end < 0 or not data.startswith((b"ply", b"\xef\xbb\xbfply")):
        raise ValueError("it has no PLY header")
    line_end = data.find(b"\n", end)
    header = _Header(body_start=len(data) if line_end < 0 else line_end + 1)
    for line in data[:end].decode("latin-1").splitlines():
        match line.split():
            case ["format", name, *_]:
                header.byte_order = _BYTE_ORDERS[name]
            case ["element", name, count]:
                header.elements.append(_Element(name, int(count)))
            case ["property", "list", length_type, value_type, name]:
                listed = _Property(name, _NUMPY_TYPES[value_type], _NUMPY_TYPES[length_type])
                header.elements[-1].properties.append(listed)
            case ["property", value_type, name]:
                header.elements[-1].properties.append(_Property(name, _NUMPY_TYPES[value_type]))
    return header


def _least_row_bytes(element: _Element, header: _Header) -> int:
    """Return the least size of a row: its lists are all empty, except for the three corners of a face."""
    if not header.byte_order:
        return _LEAST_ASCII_VALUE_BYTES * len(element.properties)
    corners = [column for column in element.properties if column.name in _CORNER_NAMES]
    triangle = sum(3 * np.dtype(column.value_type).itemsize for column in corners)
    return triangle + sum(np.dtype(column.length_type or column.value_type).itemsize for column in element.properties)


def _require_room_for_elements(header: _Header, file_size: int) -> None:
    room = file_size - header.body_start
    if not header.byte_order:
        room += 1  # the last line may lack its line end
    for element in header.elements:
        if element.name == "vertex" and element.count > MAX_VERTICES:
            raise LimitError(f"{element.count:,} vertices are past the limit of {MAX_VERTICES:,}")
        room -= element.count * max(_least_row_bytes(element, header), 1)
        if element.count < 0 or room < 0:
            raise ValueError(f"its header promises {element.count:,} of {element.name}, more than the file holds")


def _row_type(data: bytes, at: int, element: _Element, byte_order: str) -> np.dtype[Any]:
    """Return the dtype of the row at offset `at`, using the lengths that its lists have there."""
    parts: list[Any] = []
    for column in element.properties:
        value_type = byte_order + column.value_type
        if column.length_type:
            length_type = byte_order + column.length_type
            length = int(np.frombuffer(data, length_type, count=1, offset=at + np.dtype(parts).itemsize)[0])
            parts.append((column.length_name, length_type))
            parts.append((column.name, value_type, (length,)))
        else:
            parts.append((column.name, value_type))
    return np.dtype(parts)


def _read_binary(data: bytes, at: int, element: _Element, byte_order: str) -> tuple[_Columns, int]:
    """Return one element's columns, and the offset after it."""
    names = [column.name for column in element.properties]

    # Nearly always every row is laid out like the first, and all can be taken at once.
    first_row = _row_type(data, at, element, byte_order)
    end = at + first_row.itemsize * element.count
    if end <= len(data):
        table = np.frombuffer(data, first_row, count=element.count, offset=at)
        list_lengths = [table[column.length_name] for column in element.properties if column.length_type]
        if all((lengths == lengths[0]).all() for lengths in list_lengths):
            return {name: table[name] for name in names}, end

    rows = []
    for _ in range(element.count):
        row = np.frombuffer(data, _row_type(data, at, element, byte_order), count=1, offset=at)[0]
        rows.append(row)
        at += row.nbytes
    return {name: [row[name] for row in rows] for name in names}, at


def _read_ascii(lines: list[bytes], element: _Element) -> _Columns:
    properties = element.properties
    if not any(column.length_type for column in properties):
        table = np.array(b" ".join(lines).split(), float).reshape(element.count, len(properties))
        return {column.name: table[:, index].astype(column.value_type) for index, column in enumerate(properties)}
    columns: _Columns = {column.name: [] for column in properties}
    for line in lines:
        values = list(map(float, line.split()))
        for column in properties:
            length = int(values.pop(0)) if column.length_type else 1
            columns[column.name].append(values[:length])
            del values[:length]
    return columns


def _read_elements(data: bytes, wanted: set[str]) -> dict[str, _Columns]:
    """Return the file's elements by name, stopping after the last one in `wanted`."""
    header = _read_header(data)
    _require_room_for_elements(header, len(data))
    at = header.body_start
    lines = [] if header.byte_order else [line for line in data[at:].splitlines() if line.strip()]
    if not header.byte_order and len(lines) < sum(element.count for element in header.elements):
        raise ValueError("it has fewer lines than its header promises")
    if any(element.name == "face" and element.count for element in header.elements) and data.endswith(_UNWRITTEN_END):
        raise ValueError("it ends in zeros where its faces should be")
    found: dict[str, _Columns] = {}
    for element in header.elements:
        if element.count == 0:
            continue
        if header.byte_order:
            found[element.name], at = _read_binary(data, at, element, header.byte_order)
        else:
            found[element.name] = _read_ascii(lines[: element.count], element)
            lines = lines[element.count :]
        if wanted.issubset(found):
            break
    return found


def _triangles(face: _Columns, vertex_count: int) -> Array | None:
    polygons = face.get("vertex_indices", face.get("vertex_index"))
    if polygons is None:
        return None
    are_triangles = isinstance(polygons, np.ndarray) and polygons.shape[1] == 3
    if not are_triangles:  # each is cut into a fan around its first corner
        polygons = [
            (corners[0], corners[index], corners[index + 1])
            for corners in polygons
            for index in range(1, len(corners) - 1)
        ]
    triangles = np.array(polygons, np.int32).reshape(-1, 3)
    if triangles.size and (triangles.min() < 0 or triangles.max() >= vertex_count):
        raise ValueError("a face names a vertex that does not exist")
    return triangles


def _colours(vertex: _Columns) -> Array | None:
    for names in _COLOUR_NAMES:
        if all(name in vertex for name in names):
            return colour_bytes(np.stack([vertex[name] for name in names]).T)
    if all(name in vertex for name in _SPLAT_NAMES):
        return splat_colours(np.stack([vertex[name] for name in _SPLAT_NAMES]).T)
    for name in _PACKED_NAMES:
        if name in vertex:
            packed = np.asarray(vertex[name])
            return unpacked_colours(packed.astype(packed.dtype.newbyteorder("=")))
    return None


def parse_ply(data: bytes, path: Path, *, with_faces: bool = True) -> Geometry:
    """Return the file's geometry in the frame that it was saved in. Non-finite points are not removed."""
    try:
        elements = _read_elements(data, {"vertex", "face"} if with_faces else {"vertex"})
        vertex = elements["vertex"]
        points = np.array([vertex[axis] for axis in "xyz"], np.float64).T
        if not np.isfinite(points).all(axis=1).any():
            raise ValueError("no vertex has finite numbers")
        return Geometry(points, _colours(vertex), _triangles(elements.get("face", {}), len(points)))
    except LimitError as error:
        raise LimitError(f"{path}: {error}. Thin the scan out.") from None
    except (ValueError, TypeError, IndexError, KeyError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise ReviewerError(f"{path}: not a readable PLY file: {cause}. Copy or export it again.") from None


def ply_bytes(geometry: Geometry) -> bytes:
    """Serialise geometry as a binary PLY file in ScanNet's layout."""
    vertices = np.zeros(len(geometry.points), [("xyz", "<f4", 3), ("rgb", "u1", 3), ("alpha", "u1")])
    vertices["xyz"] = geometry.points
    vertices["rgb"] = _DEFAULT_GREY if geometry.colours is None else geometry.colours
    vertices["alpha"] = 255
    triangles = np.zeros((0, 3)) if geometry.faces is None else geometry.faces
    faces = np.zeros(len(triangles), [("length", "u1"), ("vertices", "<i4", 3)])
    faces["length"] = 3
    faces["vertices"] = triangles
    header = (
        "ply\n"
        "format binary_little_endian 1.0\n"
        f"element vertex {len(vertices)}\n"
        "property float x\n"
        "property float y\n"
        "property float z\n"
        "property uchar red\n"
        "property uchar green\n"
        "property uchar blue\n"
        "property uchar alpha\n"
        f"element face {len(faces)}\n"
        "property list uchar int vertex_indices\n"
        "end_header\n"
    )
    return header.encode() + vertices.tobytes() + faces.tobytes()
