"""Blind review: the curator clicks every object that fits, and only then sees the target.

All that blind review withholds is decided here. A hidden sample is stripped before any screen gets it, and
what could still give it away is listed in `Permissions`.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reviewer.core.decisions.decision import Edit, Visible
from reviewer.core.sample import Sample
from reviewer.core.selection import Selection
from reviewer.core.words import digest
from reviewer.store.tables.states import State


@dataclass(frozen=True)
class Permissions:
    """What a screen may show of a sample, and what it may let the curator do."""

    advice: bool  # the target, and what engines and colleagues say
    aimed_views: bool  # pictures and views chosen for this sample, which would point at its target
    deciding: bool  # accepting, editing and discarding, which all need the target


REVEALED = Permissions(advice=True, aimed_views=True, deciding=True)
HIDDEN = Permissions(advice=False, aimed_views=False, deciding=False)

ON_SCREEN: tuple[Visible, ...] = ("description", "scene")  # what a blind answer records as visible
FILTERS = ("scenes", "sources", "search")  # any other would tell the curator something about the samples


def concealed(state: State, read: Edit) -> State:
    """Strip a sample to its scene and its description with the edit `read`. The key goes too: it names the target."""
    sample = read.applied(state.source)
    return State(state.id, Sample(key="", scene_id=sample.scene_id, description=sample.description, targets=()))


def harmless_filters(selection: Selection) -> Selection:
    return Selection(**{name: getattr(selection, name) for name in FILTERS})


def shuffled_ids(states: Iterable[State]) -> list[int]:
    """Order ids by scene, to save loading, and within it by a hash, which reveals no score or file order."""
    lots = {state.id: (digest(state.source.scene_id), digest(state.source.key)) for state in states}
    return sorted(lots, key=lots.__getitem__)


def fault_in(clicked: Collection[int], targets: Collection[int]) -> str | None:
    """Return the discard reason that a blind answer implies, or None if the answer is the target."""
    if set(clicked) == set(targets):
        return None
    if set(clicked) > set(targets):
        return "several_fit"
    return "wrong_target" if clicked else "nothing_fits"
