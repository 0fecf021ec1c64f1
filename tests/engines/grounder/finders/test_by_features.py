from pathlib import Path

import h5py
import numpy as np
import pytest

from reviewer.core.box import transformed
from reviewer.core.errors import ReviewerError
from reviewer.engines.grounder.finders.encoder import DEFAULT_ENCODER, load_encoder
from reviewer.formats.results.features import read_openscene
from tests.support.models import DEMO_ROOM, picked_box, with_real_models


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pt_file_is_never_run(tmp_path):
    torch = pytest.importorskip("torch")
    torch.save({"feat": Touch(tmp_path / "ran")}, tmp_path / "a.pt")
    with pytest.raises(ReviewerError, match="plain tensors"):
        read_openscene([tmp_path / "a.pt"], 1)
    assert not (tmp_path / "ran").exists()


def test_the_five_files_of_a_training_scene_cover_it_together(tmp_path):
    torch = pytest.importorskip("torch")
    features = np.arange(20.0).reshape(10, 2)
    paths = [tmp_path / f"room_{part}.pt" for part in range(5)]
    for part, path in enumerate(paths):
        seen = np.isin(np.arange(10) % 5, (part, 0))
        torch.save({"feat": torch.from_numpy(features[seen]), "mask_full": torch.from_numpy(seen)}, path)
    vertices, rows = read_openscene(paths, 10)
    assert np.array_equal(rows, features[vertices])
    assert len(vertices) == 10


@with_real_models
@pytest.mark.parametrize("layout", ["npy", "pt", "lerf"])
def test_siglip_features_in_the_published_layouts(cli, demo, scan, tmp_path, layout):
    import torch

    scene, geometry = scan
    folder = tmp_path / "features"
    folder.mkdir()
    by_object = load_encoder(DEFAULT_ENCODER).texts([item.label for item in scene.objects])
    features = by_object.astype(np.float16)[geometry.instances]
    if layout == "npy":
        np.save(folder / f"{DEMO_ROOM}_vh_clean_2_openscene_feat_distill.npy", features)
    elif layout == "pt":
        seen = np.arange(len(features)) % 5 > 0
        torch.save({"feat": torch.from_numpy(features[seen]), "mask_full": seen}, folder / f"{DEMO_ROOM}_0.pt")
    else:
        with h5py.File(folder / f"{DEMO_ROOM}.h5", "w") as file:
            file["points_scannet/points_scannet"] = transformed(geometry.points, np.linalg.inv(scene.files.to_aligned))
            file["clip/scale_0"] = np.zeros_like(features)
            file["clip/scale_1"] = features
    options = ("--finder", "lerf" if layout == "lerf" else "openscene", "--features", folder)
    assert "--encoder" in cli.refusal("query", demo, DEMO_ROOM, "bowl", *options)
    text, object_id = ("the bowl", 6) if layout == "lerf" else ("the bookshelf", 11)
    assert picked_box(cli, demo, text, *options, "--encoder", DEFAULT_ENCODER).iou(scene.by_id[object_id].box) > 0.5
