"""Small made-up scenes and files."""

import json
from dataclasses import replace

from reviewer.core.box import Box
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene, SceneObject
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import judge
from reviewer.formats.descriptions.scanrefer import tokenize
from reviewer.formats.scenes.object_table import object_table_bytes

WHITE = (225, 222, 215)
BROWN = (110, 75, 45)
BLACK = (25, 25, 28)
RED = (160, 45, 40)


def scene_of(*things, scene_id="room"):
    """Each thing is a label, the middle of its underside, a size and a colour. The room is 6 m square."""
    walls = [
        ((0, 3, 0), (6, 0.05, 2.4)),
        ((0, -3, 0), (6, 0.05, 2.4)),
        ((3, 0, 0), (0.05, 6, 2.4)),
        ((-3, 0, 0), (0.05, 6, 2.4)),
    ]
    every = [*things, ("floor", (0, 0, 0), (6, 6, 0.01), BROWN), *(("wall", *wall, WHITE) for wall in walls)]
    objects = (
        SceneObject(n, label, Box((x, y, z + size[2] / 2), size), rgb)
        for n, (label, (x, y, z), size, rgb) in enumerate(every)
    )
    return Scene(scene_id, tuple(objects))


def lounge(scene_id="room"):
    return scene_of(
        ("table", (-2, 2.6, 0), (0.6, 0.6, 0.6), BROWN),  # 0
        ("table", (2, 2.6, 0), (0.6, 0.6, 0.6), BROWN),
        ("lamp", (-2, 2.6, 0.6), (0.3, 0.3, 0.5), WHITE),  # 2
        ("lamp", (2, 2.6, 0.6), (0.3, 0.3, 0.5), WHITE),
        ("couch", (0, 2.5, 0), (2, 0.9, 0.8), RED),  # 4
        ("door", (2.95, 1, 0), (0.08, 0.9, 2), WHITE),
        ("window", (-2.95, 1, 1), (0.08, 1.2, 1), WHITE),  # 6
        ("desk", (0, -2.6, 0), (2, 0.7, 0.75), BROWN),
        ("chair", (-0.4, -2, 0), (0.5, 0.5, 0.9), BLACK),  # 8
        ("chair", (0.4, -2, 0), (0.5, 0.5, 0.9), BLACK),
        scene_id=scene_id,
    )


def y_up_in_millimetres(scene):
    def saved(box):
        (x, y, z), (width, depth, height) = box.center, box.size
        return Box.of([1000 * value for value in (x, z, -y, width, height, depth)])

    return replace(scene, objects=tuple(replace(item, box=saved(item.box)) for item in scene.objects))


def verdict_on(text, *targets, scene=None):
    scene = scene or lounge()
    return judge(Sample("key", scene.id, text, targets), scene, Room(scene.distinct))


DESCRIPTIONS = [
    (2, "a white lamp that stands on a brown table."),
    (3, "the lamp closest to the door."),
    (4, "a red couch between two tables."),
    (8, "a chair next to another chair."),
    (0, "the table closest to the door."),
    (7, "it's a brown desk."),
]


def record(scene, target, ann_id, text):
    name = scene.by_id[target].label.replace(" ", "_")
    fields = {"scene_id": scene.id, "object_id": str(target), "object_name": name, "ann_id": str(ann_id)}
    return fields | {"description": text, "token": tokenize(text), "extra": {"kept": [1.50, None]}}


def write_table(folder, scene):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{scene.id}.objects.json").write_bytes(object_table_bytes(scene.id, scene.objects))


def write_lounges(folder, count=2):
    """Returns a ScanRefer file and a folder of object tables."""
    scenes = [lounge(f"room{n}") for n in range(count)]
    for scene in scenes:
        write_table(folder / "tables", scene)
    records = [record(scene, target, 0, text) for scene in scenes for target, text in DESCRIPTIONS]
    (folder / "split.json").write_text(json.dumps(records, indent=4))
    return folder / "split.json", folder / "tables"


def judged_project(cli, folder, scene, rows):
    """A project of one room, from (target, text) pairs. A key ends in the row's place among them."""
    write_table(folder / "tables", scene)
    records = [record(scene, target, number, text) for number, (target, text) in enumerate(rows)]
    (folder / "own.json").write_text(json.dumps(records))
    cli("import", folder / "own.reviewer", folder / "own.json", "--scans", folder / "tables")
    cli("judge", folder / "own.reviewer")
    return folder / "own.reviewer"
