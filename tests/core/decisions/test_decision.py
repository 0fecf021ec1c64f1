import pytest

from reviewer.core.decisions.decision import Decision, Edit, settle


def said(name, action, curator="a", **rest):
    return Decision(name, "key", action, curator, "", **rest)


@pytest.mark.parametrize(
    ("decisions", "status"),
    [
        ([said("1", "accept"), said("2", "discard", replaces=("1",))], "discarded"),
        ([said("1", "accept"), said("2", "discard", "b")], "conflict"),
        ([said("1", "accept"), said("2", "unsure", "b")], "accepted"),
        ([said("1", "edit", edit=Edit("x")), said("2", "edit", "b", edit=Edit("y"))], "conflict"),
        ([said("1", "discard", reason="typo"), said("2", "discard", "b", reason="nonsense")], "discarded"),
        ([said("1", "accept"), said("2", "discard", replaces=("1",)), said("3", "undo", undoes="2")], "accepted"),
        ([said("0", "accept"), *(said(str(n + 1), "undo", undoes=str(n)) for n in range(3001))], "pending"),
    ],
)
def test_a_status_follows_from_the_decisions_in_any_order(decisions, status):
    assert settle(decisions)[0] == settle(decisions[::-1])[0] == status
