"""From a run's settings to the finder for one scene."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.scene import Geometry, Scene
from reviewer.formats.discovery import SceneParts, discover
from reviewer.formats.features import from_vision_extra
from reviewer.formats.label_map import read_scannet200_names
from reviewer.formats.masks import read_masks
from reviewer.formats.object_table import read_object_table
from reviewer.formats.preprocessed import NYU40
from reviewer.grounder.finders.base import Finder, FinderSettings
from reviewer.grounder.finders.encoder import DEFAULT_ENCODER, load_encoder
from reviewer.grounder.finders.fused import fused_finder
from reviewer.grounder.finders.fusing import load_features
from reviewer.grounder.finders.objects import LabelFinder
from reviewer.grounder.finders.published import lerf_finder, openscene_finder
from reviewer.views.stage import Stage

_PUBLISHED = {
    "openscene": ((".npy", ".pt"), "openai/clip-vit-large-patch14-336 for OpenSeg features"),
    "lerf": ((".h5", ".hdf5"), "laion/CLIP-ViT-B-16-laion2B-s34B-b88K"),
}


class Finders:
    """A mistake in the settings is raised at once; what only one scene lacks, when that scene is opened."""

    def __init__(self, settings: FinderSettings) -> None:
        self.settings, name = settings, settings.finder
        if name in ("fused", *_PUBLISHED):
            for module in ("torch", "transformers", *["h5py"] * (name == "lerf")):
                from_vision_extra(module)
        if name in ("proposals", *_PUBLISHED) and not (settings.folder and Path(settings.folder).is_dir()):
            raise ReviewerError(
                f"--finder {name} needs a folder: pass --{'features' if name in _PUBLISHED else name} DIR."
            )
        if name in _PUBLISHED and not settings.encoder:
            raise ReviewerError(
                f"Features do not say which model made them. Pass --encoder NAME, usually {_PUBLISHED[name][1]}."
            )
        self._folder = Path(settings.folder or "")

    @cached_property
    def _index(self) -> dict[str, SceneParts]:
        return discover([self._folder])

    @cached_property
    def _class_names(self) -> Mapping[int, str]:
        if self.settings.classes is None:
            raise ReviewerError(
                "Mask files do not say how they number classes. Pass --classes nyu40, or, for ScanNet200, "
                "--classes with the path of scannetv2-labels.combined.tsv."
            )
        return (
            dict(enumerate(NYU40))
            if self.settings.classes == "nyu40"
            else read_scannet200_names(Path(self.settings.classes))
        )

    def _geometry(self, stage: Stage) -> Geometry:
        if stage.geometry is None:
            raise ReviewerError(f"{stage.scene.id} has boxes only, and this finder needs its mesh.")
        return stage.geometry

    def _features_of(self, scene: Scene) -> Path:
        endings = _PUBLISHED[self.settings.finder][0]
        for path in sorted([*self._folder.glob("*"), *self._folder.glob("*/*")]):
            is_its = scene.id in (path.parent.name, path.stem) or path.name.startswith(f"{scene.id}_")
            if is_its and path.suffix in endings:
                return path
        raise ReviewerError(f"{self._folder} has no {' or '.join(endings)} file for {scene.id}.")

    def open(self, stage: Stage) -> Finder:
        scene, name = stage.scene, self.settings.finder
        if name == "objects":
            return LabelFinder(scene.distinct, has_true_objects=True)
        if name == "proposals":
            parts = self._index.get(scene.id, {})
            if "table" in parts:
                proposals = read_object_table(parts["table"][0])
            elif "info" in parts:
                proposals = read_masks(parts["info"][0], self._geometry(stage), self._class_names)
            else:
                raise ReviewerError(f"{self._folder} has no proposals for {scene.id}.")
            return LabelFinder([item for item in proposals if item.copy_of is None], has_true_objects=False)
        encoder = self.settings.encoder or DEFAULT_ENCODER
        if name == "openscene":
            return openscene_finder(self._features_of(scene), self._geometry(stage), load_encoder(encoder))
        if name == "lerf":
            return lerf_finder(self._features_of(scene), scene, load_encoder(encoder))
        if features := load_features(stage, encoder):
            return fused_finder(features, load_encoder(encoder))
        raise ReviewerError(f"{scene.id} has no features from {encoder}. Compute them with `reviewer features`.")
