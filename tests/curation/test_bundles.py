import json
import shutil

import pytest

from reviewer.curation.bundles import deal
from reviewer.curation.decisions.signing import default_curator
from reviewer.curation.queues import build_queue, last_place
from reviewer.formats.scenes.reading import load_geometry
from reviewer.gui.state.queue_search import next_open
from reviewer.gui.state.review import Review
from reviewer.store.project import Project


def test_three_curators_from_assign_to_export(cli, demo, tmp_path):
    names = ("first", "second", "third")
    work = tmp_path / "laptops"
    cli(
        "assign",
        demo,
        tmp_path / "bundles",
        *(f"--curator={name}" for name in names),
        "--max-score",
        3,
        "--overlap",
        0.3,
    )
    shutil.move(tmp_path / "bundles", work)
    shutil.rmtree(demo.parent / "scans")
    bundles = {name: work / name / f"{name}.reviewer" for name in names}
    hands = {name: list(cli.rows(bundle)) for name, bundle in bundles.items()}
    assert {key for hand in hands.values() for key in hand} == set(cli.rows(demo, "--max-score", 3))
    disputed, undone, *agreed = [key for key in cli.rows(demo) if sum(key in hand for hand in hands.values()) == 2]
    dissenter = next(name for name in names if disputed in hands[name])
    for name, bundle in bundles.items():
        with Project(bundle) as project:
            review = Review(project, default_curator(project))
            review.use(build_queue(project, last_place(project, review.curator).spec, review.curator))
            assert load_geometry(review.case.scene)
            assert review.case.verdicts
            assert review.case.traces
            while review.queue.open:
                review.go(next_open(review.queue, 0))
                if name == dissenter and review.key == undone:
                    review.decide("accept")
                    review.undo()
                review.decide("accept" if name == dissenter and review.key == disputed else "discard")
                assert not review.problem
    assert "is a bundle" in cli.refusal("export", bundles["first"], tmp_path / "out")

    cli("merge", demo, *reversed(bundles.values()))
    assert cli("merge", demo, work).stdout.count("0 decisions, 0 verdicts") == 3
    assert list(cli.rows(demo, "--status", "conflict")) == [disputed]
    assert "conflict over 1 sample" in cli.refusal("export", demo, tmp_path / "out")
    for policy, outcome in (("keep", "1 conflict kept"), ("drop", "1 conflict dropped")):
        assert outcome in cli("export", demo, tmp_path / "out", "--conflicts", policy).stdout
    cli("decide", demo, disputed, "accept", "--ruling", "--curator", "lead")
    cli("merge", demo, work)
    cli("export", demo, tmp_path / "out")
    assert len(json.loads((tmp_path / "out/ScanRefer_filtered_demo.json").read_text())) == 151 - len(
        cli.rows(demo, "--max-score", 3)
    )
    first = cli.json("stats", demo)["agreement"][0]
    assert (first["samples"], first["raw"]) == (len(agreed) + 2, pytest.approx(1 - 1 / (len(agreed) + 2)))


def test_dealing_is_even_seeded_and_overlaps_as_asked():
    sizes = {f"scene{n}": 5 + n % 30 for n in range(200)}
    hands = deal(sizes, ["a", "b", "c"], 0.15, 1)
    loads = [sum(sizes[scene] for scene in hand) for hand in hands.values()]
    assert max(loads) - min(loads) < 20
    assert sum(loads) / sum(sizes.values()) == pytest.approx(1.15, abs=0.01)
    assert hands == deal(sizes, ["a", "b", "c"], 0.15, 1) != deal(sizes, ["a", "b", "c"], 0.15, 2)
