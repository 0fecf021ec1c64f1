from reviewer.core.selection import EVERYTHING
from reviewer.curation.calibration import examples_of


def test_an_example_has_the_weight_of_its_dataset(cli, path, project, tmp_path):
    (tmp_path / "sr.csv").write_text("scan_id,target_id,utterance,reference_type\nroom0,2,the lamp,closest\n")
    cli("import", path, tmp_path / "sr.csv")
    cli("decide", path, "room0/3/0", "discard")
    weights = {example.key: example.weight for example in examples_of(project, EVERYTHING)}
    assert weights["sr/room0/2/0"] == 0.3
    assert weights["room0/2/0"] == 1
    assert "room0/3/0" not in weights
