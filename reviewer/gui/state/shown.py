"""The current sample, as the screens show it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from reviewer.core.decisions.decision import NO_EDIT, Edit
from reviewer.core.results.run import Staleness
from reviewer.core.results.verdict import Fit, Verdict
from reviewer.core.sample import Sample
from reviewer.curation.cases.case import Case
from reviewer.engines.geometry.repair.repairs import MOST_REPAIRS, Repair
from reviewer.gui.state import colouring, highlights
from reviewer.gui.state.colouring import Words
from reviewer.gui.state.highlights import Drawing
from reviewer.gui.state.reasons import Tags
from reviewer.store.tables.decisions import Draft

_NUMBER_KEYS = 9


@dataclass(frozen=True)
class Headline:
    """The verdict that the decision bar shows."""

    verdict: Verdict | None
    engine: str
    stale: Staleness | None = None


class Offer(NamedTuple):
    """The repairs that name an object which was clicked in the editor."""

    landmark: int
    repairs: tuple[Repair, ...]


@dataclass(frozen=True, eq=False)
class Shown:
    """A stored case plus the curator's unsaved work on it. It is immutable, and computes slow properties lazily."""

    case: Case
    draft: Draft | None = None  # set while the sample is being edited
    clicked: tuple[int, ...] = ()  # the objects chosen so far in blind review
    numbered: tuple[int, ...] = ()  # the objects on the number keys
    offer: Offer | None = None
    chosen: int | None = None  # the index into `repairs` that the curator has moved the focus to

    @cached_property
    def sample(self) -> Sample:
        """The sample with the draft applied."""
        return self.draft.edit.applied(self.case.state.source) if self.draft else self.case.sample

    @cached_property
    def check(self) -> Verdict | None:
        """The geometry engine's live verdict on `sample`."""
        return self.case.check(self.sample)

    @property
    def is_editing(self) -> bool:
        return self.draft is not None

    @property
    def is_changed(self) -> bool:
        return self.draft is not None and self.draft.edit != self.case.state.edit

    @cached_property
    def words(self) -> list[Words]:
        """The description coloured by its parts or, once its text is edited, as a diff against the source."""
        source = self.case.state.source.description
        if self.sample.description == source:
            return colouring.coloured_words(self.case.scene, self.sample, self.check)
        return colouring.difference(source, self.sample.description)

    @property
    def ranked_fits(self) -> list[Fit]:
        """The candidates, likeliest first, wherever that puts the target."""
        return sorted(self.check.fits, key=lambda fit: (-fit.chance, fit.object_id)) if self.check else []

    @property
    def unfitting_targets(self) -> list[int]:
        """The targets that the description's noun cannot mean, and which are therefore no candidates."""
        scene = self.case.scene
        candidates = {fit.object_id for fit in self.ranked_fits}
        known = [scene.original(target) for target in self.sample.targets if target in scene.by_id] if scene else []
        return [target for target in known if target not in candidates]

    @property
    def repairs(self) -> list[Repair]:
        """The repairs to choose from: the engines' proposals or, in the editor, those offered for a clicked object."""
        if self.is_editing:
            return list(self.offer.repairs) if self.offer else []
        return self.case.repairs

    @property
    def focus(self) -> int:
        """The index of the repair that R takes, or -1. A new target has the focus only if the curator gives it that."""
        if self.chosen is not None and self.chosen < len(self.repairs):
            return self.chosen
        return 0 if self.repairs and self.repairs[0].text else -1

    @property
    def repair(self) -> Repair | None:
        """The focused repair."""
        return self.repairs[self.focus] if self.focus >= 0 else None

    @property
    def numbers(self) -> dict[int, str]:
        return {object_id: str(number) for number, object_id in enumerate(self.numbered, start=1)}

    def tags(self, numbers: Mapping[int, str]) -> Tags:
        rivals = [
            shape.object_id for shape in self.drawing.shapes if shape.role == "rival" and shape.object_id is not None
        ]
        return Tags(self.case.scene, numbers, self.sample.targets, rivals)

    @cached_property
    def drawing(self) -> Drawing:
        """The shapes that every screen draws for this sample."""
        if self.case.scene is None:
            return Drawing()
        if not self.case.may.advice:
            return highlights.chosen_drawing(self.case.scene, self.clicked)
        return highlights.sample_drawing(self.case, self.sample, self.check)

    @property
    def headline(self) -> Headline:
        """The stored verdict that gives the queue's score, or the live check if that is missing or stale."""
        stored = self.case.verdict
        if stored is None or (stored.stale and self.check):
            return Headline(self.check, "geometry, not stored")
        return Headline(stored.value, stored.run.name, stored.stale)

    @cached_property
    def cautions(self) -> list[str]:
        return self.case.cautions(self.sample)

    @cached_property
    def objection(self) -> str:
        """Why the edit should not be saved without a second thought, if so."""
        return self.case.objection(self.sample)

    # New versions

    def opened(self) -> "Shown":
        """Return the sample as it first appears. The number keys are assigned here, and stay put during an edit."""
        candidates = [fit.object_id for fit in self.check.fits] if self.check else []
        numbered = tuple([*candidates, *self.unfitting_targets][:_NUMBER_KEYS]) if self.check else ()
        return Shown(self.case, self.draft, self.clicked, numbered)

    def _keeping_repairs_of(self, earlier: "Shown") -> "Shown":
        """Drop the offer and the focus, unless they were made for this same version of the sample."""
        if (self.sample, self.is_editing) == (earlier.sample, earlier.is_editing):
            return self
        return replace(self, offer=None, chosen=None)

    def with_case(self, case: Case) -> "Shown":
        if case.verdicts != self.case.verdicts and not self.is_editing:
            return Shown(case).opened()  # a run may have brought a rewrite
        return replace(self, case=case)._keeping_repairs_of(self)

    def with_draft(self, draft: Draft | None) -> "Shown":
        return replace(self, draft=draft)._keeping_repairs_of(self)

    def edited_into(self, wanted: Sample, *, note: str | None = None, proposal: str | None = None) -> "Shown":
        """Begin or change the draft. Only `Review.keep_draft` puts it on disk."""
        earlier = self.draft or Draft(NO_EDIT)
        wanted = replace(wanted, description=wanted.description.strip())
        if set(wanted.targets) != set(self.sample.targets):
            wanted = replace(wanted, box=None)  # a box belongs to the object that it was drawn for
        edit = Edit.between(self.case.state.source, wanted)
        draft = Draft(
            edit=edit,
            proposed=edit if proposal else earlier.proposed,
            note=earlier.note if note is None else note,
            proposal=proposal or earlier.proposal,
        )
        return self.with_draft(draft)

    def with_click(self, object_id: int) -> "Shown":
        """Toggle an object in the blind answer."""
        return replace(self, clicked=tuple(sorted(set(self.clicked) ^ {object_id})))

    def with_offer(self, landmark: int) -> "Shown":
        repairs = self.case.repairs_naming(landmark, self.sample)[:MOST_REPAIRS]
        return replace(self, offer=Offer(landmark, tuple(repairs)), chosen=None)
