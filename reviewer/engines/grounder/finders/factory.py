"""Building the finder for each scene from a run's settings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import FinderName, FinderSettings
from reviewer.core.scenes.placing import placed
from reviewer.core.scenes.scene import Geometry, Scene, SceneObject
from reviewer.engines.grounder.finders.by_features import fused_finder, lerf_finder, openscene_finder
from reviewer.engines.grounder.finders.by_label import LabelFinder
from reviewer.engines.grounder.finders.encoder import DEFAULT_ENCODER, load_encoder
from reviewer.engines.grounder.finders.finder import Finder
from reviewer.engines.grounder.finders.scene_features import load_features
from reviewer.formats.results.finder_files import FEATURE_ENDINGS, FinderFiles
from reviewer.formats.results.masks import read_masks
from reviewer.formats.scenes.label_map import read_scannet200_names
from reviewer.formats.scenes.object_table import read_object_table
from reviewer.formats.scenes.preprocessed import NYU40
from reviewer.formats.torch_files import from_vision_extra
from reviewer.pictures.scene_pictures import ScenePictures

_USUAL_ENCODERS: dict[FinderName, str] = {
    "openscene": "openai/clip-vit-large-patch14-336 for OpenSeg features",
    "lerf": "laion/CLIP-ViT-B-16-laion2B-s34B-b88K",
}
_NEEDED_MODULES: dict[FinderName, tuple[str, ...]] = {
    "fused": ("torch", "transformers"),
    "openscene": ("torch", "transformers"),
    "lerf": ("torch", "transformers", "h5py"),
}
_FOLDER_OPTIONS: dict[FinderName, str] = {"proposals": "--proposals", "openscene": "--features", "lerf": "--features"}


def _geometry_of(pictures: ScenePictures) -> Geometry:
    if pictures.geometry is None:
        raise ReviewerError(f"{pictures.scene.id} has boxes only, and this finder needs its mesh.")
    return pictures.geometry


class FinderFactory:
    """Opens a run's finder for each scene.

    A mistake in the settings is raised at once. What only one scene lacks is raised when that scene is opened.
    """

    def __init__(self, settings: FinderSettings) -> None:
        self._settings = settings
        self._files = FinderFiles(settings)
        name = settings.finder
        for module in _NEEDED_MODULES.get(name, ()):
            from_vision_extra(module)
        if name in _FOLDER_OPTIONS and not self._files.are_there:
            raise ReviewerError(f"--finder {name} needs a folder: pass {_FOLDER_OPTIONS[name]} DIR.")
        if name in _USUAL_ENCODERS and not settings.encoder:
            raise ReviewerError(
                f"Features do not say which model made them. Pass --encoder NAME, usually {_USUAL_ENCODERS[name]}."
            )

    def fingerprint(self, scene_id: str) -> str | None:
        return self._files.fingerprint(scene_id)

    def reads_scan(self, scene: Scene) -> bool:
        """Return whether the finder's results depend on the scene's points or photos."""
        if self._settings.finder == "proposals":
            return self._files.table(scene.id) is None
        return self._settings.finder != "objects"

    def open(self, pictures: ScenePictures) -> Finder:
        scene = pictures.scene
        name = self._settings.finder
        if name == "objects":
            return LabelFinder(scene.distinct, has_true_objects=True)
        if name == "proposals":
            distinct = [item for item in self._proposals(pictures) if item.copy_of is None]
            return LabelFinder(distinct, has_true_objects=False)
        encoder = self._settings.encoder or DEFAULT_ENCODER
        if name == "openscene":
            return openscene_finder(self._features_of(scene), _geometry_of(pictures), load_encoder(encoder))
        if name == "lerf":
            return lerf_finder(self._features_of(scene)[0], scene, load_encoder(encoder))
        if features := load_features(pictures, encoder):
            return fused_finder(features, load_encoder(encoder))
        raise ReviewerError(f"{scene.id} has no features from {encoder}. Compute them with `reviewer features`.")

    def _proposals(self, pictures: ScenePictures) -> list[SceneObject]:
        scene_id = pictures.scene.id
        if table := self._files.table(scene_id):
            items = read_object_table(table)
            boxes = placed([item.box.corners for item in items], [pictures.scene] * len(items), table)
            return [replace(item, box=box) for item, box in zip(items, boxes.boxes, strict=True)]
        if index := self._files.mask_index(scene_id):
            return read_masks(index, _geometry_of(pictures), self._class_names)
        raise ReviewerError(f"{self._files.folder} has no proposals for {scene_id}.")

    @cached_property
    def _class_names(self) -> Mapping[int, str]:
        classes = self._settings.classes
        if classes is None:
            raise ReviewerError(
                "Mask files do not say how they number classes. Pass --classes nyu40, or, for ScanNet200, "
                "--classes with the path of scannetv2-labels.combined.tsv."
            )
        return dict(enumerate(NYU40)) if classes == "nyu40" else read_scannet200_names(Path(classes))

    def _features_of(self, scene: Scene) -> list[Path]:
        if paths := self._files.features(scene.id):
            return paths
        endings = " or ".join(FEATURE_ENDINGS[self._settings.finder])
        raise ReviewerError(f"{self._files.folder} has no {endings} file for {scene.id}.")
