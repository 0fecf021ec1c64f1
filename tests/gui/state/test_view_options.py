from reviewer.curation.cases import blind
from reviewer.gui.state.view_options import ViewOption, ViewOptions


def test_what_would_give_a_hidden_sample_away_is_switched_off():
    options = ViewOptions()
    options.on = frozenset(ViewOption)
    options.restrict_to(blind.REVEALED)
    assert options.on == set(ViewOption)
    options.restrict_to(blind.HIDDEN)
    assert options.on == {ViewOption.CUT, ViewOption.POINTS, ViewOption.INSTANCES, ViewOption.LABELS, ViewOption.BOXES}
