from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.choices import UP_AXES
from reviewer.core.scenes.frame import UNITS, Frame
from reviewer.core.scenes.frame_check import frame_faults
from reviewer.core.scenes.scene import STRUCTURE
from reviewer.formats.scenes.discovery import discover, is_scene
from reviewer.formats.scenes.reading import read_scene
from tests.support.rooms import WHITE, lounge, scene_of


def saved_in(frame, scene):
    return replace(scene, objects=tuple(replace(item, box=frame.from_standard(item.box)) for item in scene.objects))


def advice(scene):
    return [fault.detail.split()[-1] for fault in frame_faults(scene)]


@pytest.mark.parametrize("up", UP_AXES)
def test_every_up_axis_is_told_and_turned_without_mirroring(up):
    assert advice(saved_in(Frame(up), lounge())) == ([] if up == "z" else [up])
    assert np.linalg.det(Frame(up).matrix) == pytest.approx(1)


@pytest.mark.parametrize("unit", ["mm", "cm", "in", "ft"])
def test_every_unit_is_told(unit):
    assert advice(saved_in(Frame("y", UNITS[unit]), lounge())) == ["y", unit]


@pytest.mark.parametrize("metres", [0.5, 2.2, 8])
def test_a_scale_without_a_name_is_measured(metres):
    (said,) = advice(saved_in(Frame(unit=metres), lounge()))
    assert float(said) == pytest.approx(metres, rel=0.2)


def test_furniture_alone_tells_the_up_axis():
    bare = replace(lounge(), objects=tuple(item for item in lounge().objects if item.label not in STRUCTURE))
    assert advice(bare) == []
    assert advice(saved_in(Frame("y"), bare)) == ["y"]


def test_millimetres_are_told_without_labels():
    unnamed = replace(lounge(), objects=tuple(replace(item, label="object") for item in lounge().objects))
    assert advice(unnamed) == []
    assert [fault.kind for fault in frame_faults(saved_in(Frame(unit=0.001), unnamed))] == ["not in metres"]


def test_no_real_room_is_doubted_and_nearly_all_are_once_turned_or_scaled(real_data):
    folders = ("tables", "full/tables", "scans", "preprocessed", "more-scans", "proposals")
    indexes = [discover([real_data / name]) for name in folders if (real_data / name).is_dir()]
    rooms = [read_scene(name, parts) for index in indexes for name, parts in index.items() if is_scene(parts)]
    assert not [fault for room in rooms for fault in frame_faults(room)]
    some = [room for room in rooms if room.origin == "table"][::10]
    for frame in (Frame("y"), Frame("-y"), *(Frame(unit=UNITS[unit]) for unit in ("mm", "cm", "in", "ft"))):
        assert np.mean([bool(frame_faults(saved_in(frame, room))) for room in some]) > 0.95


@pytest.mark.parametrize(
    "sizes",
    [
        {"chair": 0.9, "window": 6, "whiteboard": 4, "tv": 1.9, "cabinet": 4, "conference table": 5},
        {"car": 4.5, "street lamp": 6, "tree": 8},
        {"table": 1.2, "box": 0.1, "bag": 0.15, "bottle": 0.16, "cup": 0.08, "towel": 0.2},
    ],
    ids=["hall", "street", "tabletop"],
)
def test_places_in_metres_that_are_no_ordinary_rooms_are_not_doubted(sizes):
    things = [(label, (0, 0, 0), (size, size / 2, size / 2), WHITE) for label, size in sizes.items()]
    assert advice(scene_of(*things)) == []
