import struct

import pytest

from reviewer.core.errors import ReviewerError
from reviewer.formats.scenes.ply import parse_ply

HEADER = (
    "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nelement face "
    "2\nproperty list uchar int vertex_indices\nend_header\n"
)


SQUARE = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    "data",
    [
        (HEADER.format("ascii", 4) + "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n3 0 1 2\n").replace("\n", "\r\n").encode(),
        HEADER.format("binary_big_endian", 4).encode() + struct.pack(">12fB4iB3i", *SQUARE, 4, 0, 1, 2, 3, 3, 0, 1, 2),
    ],
    ids=["ascii", "big-endian"],
)
def test_ply_files_with_mixed_polygons(data):
    geometry = parse_ply(data, "x.ply")
    assert geometry.points.ravel().tolist() == SQUARE
    assert geometry.faces.tolist() == [[0, 1, 2], [0, 2, 3], [0, 1, 2]]


@pytest.mark.parametrize(("count", "message"), [(40_000_000, "more than the file holds"), (10**12, "past the limit")])
def test_a_ply_header_that_lies_is_refused(count, message):
    with pytest.raises(ReviewerError, match=message):
        parse_ply(HEADER.format("binary_little_endian", count).encode() + bytes(100), "x.ply")


@pytest.mark.parametrize(
    ("kind", "names", "values"),
    [
        ("float", "red green blue", (1, 0.2, 0)),
        ("float", "red green blue", (1.02, 0.2, 0)),
        ("float", "red green blue", (255, 51, 0)),
        ("float", "f_dc_0 f_dc_1 f_dc_2", (1.7725, -1.0635, -1.7725)),
        ("uint", "rgb", (0xFF3300,)),
        ("float", "rgb", struct.unpack("<f", struct.pack("<I", 0xFF3300))),
    ],
    ids=["fractions", "one past 1", "bytes as floats", "splats", "packed", "packed in a float"],
)
def test_colours_in_every_form_are_the_same_orange(kind, names, values):
    properties = [f"float {axis}" for axis in "xyz"] + [f"{kind} {name}" for name in names.split()]
    header = "".join(f"property {each}\n" for each in properties)
    data = f"ply\nformat binary_little_endian 1.0\nelement vertex 1\n{header}end_header\n".encode()
    data += struct.pack(f"<3f{len(values)}{'f' if kind == 'float' else 'I'}", 0, 0, 0, *values)
    assert parse_ply(data, "x.ply").colours.tolist() == [[255, 51, 0]]
