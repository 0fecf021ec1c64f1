"""The real descriptions and their rooms, read without a project."""

import json
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from reviewer.core.sample import Described, Wordings
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import room_for_a_jury
from reviewer.formats.descriptions.annotations import dataset_of, read_annotations
from reviewer.formats.scenes.discovery import discover
from reviewer.formats.scenes.object_table import read_object_table
from reviewer.formats.scenes.reading import read_scene
from reviewer.formats.tables.records import fields_of
from reviewer.reports.statistics import bootstrap
from reviewer.reports.table import percent

FOLDS = 5

SCANREFER_TRAIN = "full/ScanRefer_filtered_train.json"
SCANREFER = "annotations/ScanRefer_filtered_val.json"
SCANENTS = "full/scanents_val.json"
NR3D = "annotations/nr3d_val.csv"
SR3D = "annotations/sr3d_val.csv"
BEACON3D = "annotations/beacon3d_val.json"
FITTED = (SCANREFER_TRAIN, "full/nr3d_train.csv", "full/sr3d_train.csv", SCANREFER, NR3D, SR3D)


class Setting(NamedTuple):
    """What a jury has of a room."""

    files: tuple[str, ...] = ()  # the first that describes the room gives the other writers
    with_points: bool = False


def real_room(scene_id):
    """Rescans of one room share all but their last digits."""
    return scene_id.split("_")[0]


def fold_of(scene_id):
    return zlib.crc32(real_room(scene_id).encode()) % FOLDS


def rooms_of(samples):
    return [real_room(sample.scene_id) for sample in samples]


def share_of(samples, hits):
    hits = np.array(hits)
    return percent(hits.mean(), bootstrap(lambda rows: hits[rows].mean(), rooms_of(samples)))


class Corpus:
    """The folder of real data."""

    def __init__(self, folder):
        self.folder = folder
        self.file = cache(lambda name: read_annotations(folder / name))
        self.samples = cache(self._samples)
        self.scene = cache(self._scene)
        self.room = lru_cache(maxsize=4)(lambda *which: Room(self.scene(*which).distinct))
        self.scanned = cache(self._scanned)
        self.jury_room = lru_cache(maxsize=4)(self._jury_room)
        self._described = cache(self._described_by_scene)

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def fields(self, name):
        """By key."""
        file = self.file(name)
        pairs = zip(file.samples, file.records, strict=True)
        return {sample.key: fields_of(file.source.layout, record) for sample, record in pairs}

    def stimuli(self, name):
        """By key; empty for a dataset that has none."""
        stimulus_of = dataset_of(self.file(name).source).stimulus
        return {key: stimulus_of(fields) for key, fields in self.fields(name).items()} if stimulus_of else {}

    def _samples(self, name):
        """Scene by scene, with their twins and candidates, as a project gives them to a jury."""
        stimuli = self.stimuli(name)
        by_scene = defaultdict(list)
        for sample in self.file(name).samples:
            candidates = stimuli[sample.key].candidates if stimuli else ()
            by_scene[sample.scene_id].append(replace(sample, candidates=candidates))
        samples = []
        for _, of_scene in sorted(by_scene.items()):
            samples += map(Wordings.of(of_scene).with_twins, of_scene)
        return samples

    def _scene(self, scene_id, objects_from="tables"):
        path = self.folder / objects_from / f"{scene_id}.objects.json"
        if not path.exists():
            path = self.folder / "full" / objects_from / path.name
        return Scene(scene_id, tuple(read_object_table(path)))

    def _scanned(self, scene_id):
        """With all that its points show."""
        folders = [self.folder / name for name in ("scans", "more-scans", "preprocessed", "tables", "full/tables")]
        return read_scene(scene_id, discover(folders)[scene_id])

    def _described_by_scene(self, name):
        by_scene = defaultdict(list)
        for sample in self.file(name).samples:
            by_scene[sample.scene_id].append(Described(sample.key, sample.targets, sample.description))
        return by_scene

    def _jury_room(self, scene_id, setting):
        scene = self.scanned(scene_id) if setting.with_points else self.scene(scene_id)
        for name in setting.files:
            if scene_id in self._described(name):
                return room_for_a_jury(scene, self._described(name)[scene_id])
        return Room(scene.distinct)

    def target(self, sample):
        scene = self.scene(sample.scene_id)
        return scene.by_id[scene.original(sample.targets[0])]
