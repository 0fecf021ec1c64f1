from dataclasses import replace

import pytest

from reviewer.core.sample import Sample
from reviewer.curation.cases.reasons import reason_for_edit
from tests.support.rooms import verdict_on

TEXT = "a red lamp that stnads on a table."


@pytest.mark.parametrize(
    ("changes", "cause", "reason"),
    [
        ({"targets": (3,)}, "several_fit", "wrong_target"),
        ({"targets": (2, 3)}, None, "several_fit"),
        ({"description": "a red lamp that stands on a table."}, "several_fit", "typo"),
        ({"description": f"{TEXT} it is by the window."}, None, "several_fit"),
        ({"description": f"facing the couch, {TEXT}"}, "depends_on_viewpoint", "depends_on_viewpoint"),
        ({"description": "a white lamp that stnads on a table."}, None, "false_attribute"),
        ({"description": "a red light that stnads on a table."}, None, "wrong_class"),
        ({"description": "a red lamp."}, "missing_landmark", "missing_object"),
    ],
)
def test_an_edit_gets_the_reason_for_what_it_changes(changes, cause, reason):
    source = Sample("key", "room", TEXT, (2,))
    assert reason_for_edit(source, replace(source, **changes), cause, verdict_on(TEXT, 2)) == reason
