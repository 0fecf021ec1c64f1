import pytest


def test_a_jury_is_measured_against_labels_or_decisions(cli, path, tmp_path):
    keys = list(cli.rows(path))[:5]
    (tmp_path / "scores.csv").write_text(
        "key;score\n" + "".join(f"{k};{s}\n" for k, s in zip(keys, ["1", "2,5", "6", "9", ""], strict=True))
    )
    (tmp_path / "labels.csv").write_text(
        "key,toxic\n" + "".join(f"{k},{t}\n" for k, t in zip(keys, ["TRUE", "False", "1", "no", "yes"], strict=True))
    )
    cli("import-run", path, tmp_path / "scores.csv", "--name", "elsewhere")
    found = cli.json("evaluate-jury", path, "--labels", tmp_path / "labels.csv")
    assert (found["run"], found["n"], found["without_score"]) == ("elsewhere", 4, 1)
    values = [found["agreement"], *found["toxic"].values(), found["auc"], found["mae"]]
    assert [figure["value"] for figure in values] == pytest.approx([0.5, 0.5, 0.5, 0.5, 0.75, 15.5 / 4])
    cli("decide", path, keys[0], "discard")
    cli("decide", path, keys[3], "edit", "--text", "spelt right", "--reason", "typo")
    assert cli.json("evaluate-jury", path)["agreement"]["value"] is None  # two of the four are undecided
    cli("decide", path, keys[1], "discard")
    cli("decide", path, keys[2], "accept")
    assert cli.json("evaluate-jury", path)["agreement"]["value"] == 1


def test_graded_labels_from_0_to_1_are_refused(cli, path, tmp_path):
    cli("judge", path)
    (tmp_path / "labels.csv").write_text("key,score\nroom0/2/0,0.1\nroom0/3/0,0.9\n")
    assert "no score is above 1" in cli.refusal("evaluate-jury", path, "--labels", tmp_path / "labels.csv")
