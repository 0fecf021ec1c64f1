"""The sample in hand as a screen shows it at one moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reviewer.core.run import Staleness
from reviewer.core.sample import Sample
from reviewer.core.verdict import Fit, Verdict
from reviewer.curation.case import Case
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state import colouring, highlights
from reviewer.gui.state.colouring import Words
from reviewer.gui.state.highlights import Drawing

_NUMBER_KEYS = 9


@dataclass(frozen=True)
class Headline:
    """The one verdict that stands in the bar."""

    verdict: Verdict | None
    engine: str
    stale: Staleness | None = None


class Offer(NamedTuple):
    """The repairs that name an object which was clicked in the editor."""

    landmark: int
    repairs: tuple[Repair, ...]


@dataclass(frozen=True, eq=False)
class Shown:
    """Never changed: an edit makes a new one. What takes time is worked out when a panel first asks for it."""

    case: Case
    sample: Sample  # with the unfinished edit
    check: Verdict | None  # the geometry engine's word on that
    numbered: tuple[int, ...] = ()  # the objects on the number keys
    clicked: tuple[int, ...] = ()  # in blind review
    is_editing: bool = False
    offer: Offer | None = None
    focus: int = 0  # among the repairs

    @cached_property
    def words(self) -> list[Words]:
        """The description coloured by its parts or, once its text is edited, as a difference from the source."""
        source = self.case.state.source.description
        if self.sample.description == source:
            return colouring.coloured_words(self.case.scene, self.sample, self.check)
        return colouring.difference(source, self.sample.description)

    @property
    def ranked_fits(self) -> list[Fit]:
        """Likeliest first, whichever is the target."""
        return sorted(self.check.fits, key=lambda fit: (-fit.chance, fit.object_id)) if self.check else []

    @property
    def repairs(self) -> list[Repair]:
        """Those to choose from: the engines' proposals or, in the editor, what a click has offered."""
        if self.is_editing:
            return list(self.offer.repairs) if self.offer else []
        return self.case.repairs

    @property
    def repair(self) -> Repair | None:
        """The one in focus."""
        return self.repairs[self.focus] if self.focus < len(self.repairs) else None

    def in_brief(self, repair: Repair) -> list[Words]:
        return colouring.repair_in_brief(repair, self.sample)

    @cached_property
    def drawing(self) -> Drawing:
        """What every screen draws of it."""
        if self.case.scene is None:
            return Drawing()
        if not self.case.may.advice:
            return highlights.chosen_drawing(self.case.scene, self.clicked)
        return highlights.sample_drawing(self.case, self.sample, self.check)

    @property
    def headline(self) -> Headline:
        """The stored verdict that the queue goes by. The live check stands in where that is missing or stale."""
        stored = self.case.verdict
        if stored is None or (stored.stale and self.check):
            return Headline(self.check, "geometry, not stored")
        return Headline(stored.value, stored.run.name, stored.stale)

    @cached_property
    def cautions(self) -> list[str]:
        return self.case.cautions(self.sample)


def first_look(case: Case, sample: Sample, *, is_editing: bool = False) -> Shown:
    """On arriving at a sample. The number keys that are chosen here stay the same while it is edited."""
    check = case.check(sample)
    numbered = tuple(fit.object_id for fit in check.fits[:_NUMBER_KEYS]) if check else ()
    return Shown(case, sample, check, numbered=numbered, is_editing=is_editing)
