import pytest

from reviewer.core.nouns import singular
from reviewer.engines.geometry.clause_names import CLAUSE_NAMES
from reviewer.engines.geometry.lexicon import corrected, lexicon


def test_every_clause_in_the_lexicon_is_one_that_the_engine_knows():
    kinds = ("relation", "own", "side", "place", "size", "shape", "colour")
    names = {sense.value for sense in lexicon().phrases.values() if sense.kind in kinds}
    assert "near" in names
    assert names <= set(CLAUSE_NAMES)


@pytest.mark.parametrize(
    ("word", "expected"),
    [("stools", "stool"), ("boxes", "box"), ("shelves", "shelf"), ("mattress", "mattress"), ("gas", "gas")],
)
def test_plurals_are_made_singular(word, expected):
    assert singular(word) == expected


@pytest.mark.parametrize(
    ("word", "expected"), [("windw", "window"), ("wnidow", "window"), ("indow", "indow"), ("chain", "chain")]
)
def test_one_slip_is_corrected_but_not_a_first_letter_or_a_known_word(word, expected):
    assert corrected(word) == expected
