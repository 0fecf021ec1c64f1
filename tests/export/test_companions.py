import json

import numpy as np
import pytest


@pytest.fixture
def spans(lounges, tmp_path):
    """As BUTD-DETR's: an entry for each row, with its text."""
    rows = json.loads(lounges[0].read_text())
    entries = [{"utterance": row["description"], "span": [number]} for number, row in enumerate(rows)]
    (tmp_path / "spans.json").write_text(json.dumps(entries))
    return tmp_path / "spans.json"


def test_companions_lose_the_same_rows_and_edited_ones_are_named(cli, path, spans, tmp_path):
    np.save(tmp_path / "features.npy", np.arange(12))
    cli("decide", path, "room0/3/0", "discard")
    cli("decide", path, "room0/4/0", "edit", "--text", "the only couch.")
    cli("export", path, tmp_path / "out", "--companion", spans, "--companion", tmp_path / "features.npy")
    kept = [0, *range(2, 12)]
    assert [entry["span"][0] for entry in json.loads((tmp_path / "out/spans.json").read_text())] == kept
    assert np.load(tmp_path / "out/features.npy").tolist() == kept
    warnings = json.loads((tmp_path / "out/manifest.json").read_text())["warnings"]
    assert [keys for warning, keys in warnings.items() if "spans.json" in warning] == [["room0/4/0"]]


def test_a_reader_of_the_patch_can_cut_their_own_companion(cli, path, lounges, spans, tmp_path):
    cli("decide", path, "room0/3/0", "discard")
    cli("export", path, tmp_path / "out", "--companion", spans)
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "again", lounges[0], "--companion", spans)
    assert (tmp_path / "again/spans.json").read_bytes() == (tmp_path / "out/spans.json").read_bytes()


@pytest.mark.parametrize("part", [slice(1, None), slice(None, None, -1)], ids=["too short", "in another order"])
def test_a_companion_of_other_rows_is_refused(cli, path, spans, tmp_path, part):
    spans.write_text(json.dumps(json.loads(spans.read_text())[part]))
    assert "match no source file" in cli.refusal("export", path, tmp_path / "out", "--companion", spans)
    assert not (tmp_path / "out").exists()
