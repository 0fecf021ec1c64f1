import json

import pytest

from reviewer.core.errors import ReviewerError
from reviewer.core.resources import ASSETS
from reviewer.engines.geometry.cues import Context, Cue, Group, in_context
from reviewer.engines.geometry.weights import prior, read_weights, write_weights

SHIPPED = ASSETS / "weights.json"


def test_the_shipped_weights_are_written_back_as_they_were_read(tmp_path):
    write_weights(read_weights(SHIPPED), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == SHIPPED.read_text()


def test_every_cue_and_group_has_a_shipped_weight():
    weights = read_weights(SHIPPED)
    assert {cue for cues in weights.values() for cue in cues} == set(Cue) - {Cue.CONFIDENCE}  # true objects have none
    assert all(group in weights or in_context(group, Context.IN_A_VIEW) in weights for group in Group)


@pytest.mark.parametrize(("weights", "name"), [({"naer": {"truth": 1}}, "naer"), ({"near": {"turth": 1}}, "turth")])
def test_a_misspelt_weight_is_refused_by_name(tmp_path, weights, name):
    (tmp_path / "own.json").write_text(json.dumps(weights))
    with pytest.raises(ReviewerError, match=f"own.json: no weight is named '{name}'"):
        read_weights(tmp_path / "own.json")


def test_unfitted_a_true_clause_counts_for_a_candidate_and_a_denied_one_against():
    assert prior("near", Cue.TRUTH) == -prior(Group.NOT_RELATION, Cue.TRUTH) > 0
    assert prior(in_context("near", Context.FOR_A_SEAT), Cue.TRUTH) == 0
