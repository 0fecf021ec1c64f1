"""What the two visual jurors are shown of one sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from reviewer.core.nouns import noun_words
from reviewer.core.results.verdict import Verdict
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import STRUCTURE, SceneObject
from reviewer.core.scenes.view import Tag, View
from reviewer.engines.geometry.check.candidates import could_be_called
from reviewer.engines.geometry.parse.description import parse
from reviewer.pictures.crops import MOST_ON_A_SHEET, sheet_view
from reviewer.pictures.floor_plan import plan_view
from reviewer.pictures.view_chooser import ChosenView, ViewChooser

MAX_LANDMARKS = 10
_LANDMARKS_OF_A_KIND = 6
_HINTED_RIVALS = 6  # of the geometry engine's rivals, which are candidates whatever their label
_HINTED_FITS = 3  # of the geometry engine's best fits, which get their views before the other candidates
_RIVALS_BESIDE_THE_TARGET = 11  # the nearest, for the existence juror
_TARGET_VIEWS = 2  # shared among the targets
_LANDMARK_VIEWS = 2
_MAX_UNMARKED = 150  # objects that are listed in place of pictures
_NEAR = 1.0  # metres; a landmark farther from every candidate is left to the plan


def _each_view_once(chosen: Iterable[ChosenView]) -> list[ChosenView]:
    return list({one.view: one for one in chosen}.values())


def _any_shows(chosen: Iterable[ChosenView], object_id: int) -> bool:
    return any(one.shows(object_id) for one in chosen)


@dataclass(frozen=True)
class JurorViews:
    """One juror's pictures, with the objects that are marked in them or listed beside them."""

    tags: tuple[Tag, ...]
    close: tuple[ChosenView, ...] = ()  # photos and renderings
    overall: tuple[View, ...] = ()  # the contact sheet and the plan

    @property
    def views(self) -> list[View]:
        return [*(one.tagged(self.tags) for one in self.close), *self.overall]

    def seen_only_from_above(self) -> list[int]:
        """The candidates that neither a closer view nor the sheet shows, if there are closer views."""
        if not self.close:
            return []
        cropped = {tag.object_id for view in self.overall if view.kind == "sheet" for tag in view.tags}
        candidates = [tag.object_id for tag in self.tags if tag.role == "candidate" and tag.object_id not in cropped]
        return [object_id for object_id in candidates if not _any_shows(self.close, object_id)]


class Evidence:
    """Chooses the candidates, landmarks and views for one sample.

    `hint` is the geometry engine's verdict, which says what to show first where not all can be shown.
    """

    def __init__(self, sample: Sample, chooser: ViewChooser, hint: Verdict, max_views: int) -> None:
        self.description = sample.description
        self.scene_pictures = chooser.scene_pictures
        self.scene = chooser.scene_pictures.scene
        self.has_pictures = chooser.scene_pictures.has_pictures and max_views > 0
        self.targets = list(dict.fromkeys(map(self.scene.original, sample.targets)))
        self._chooser = chooser
        self._max_views = max_views
        self._max_close_views = max(0, max_views - 2)  # the last two are the sheet and the plan
        self._hint = hint
        self._parse = parse(sample.description)

    @cached_property
    def candidates(self) -> list[SceneObject]:
        """The targets, and all of their kind or the kind described, in the order of their ids."""
        wanted = {*self.targets, *self._hint.rivals[:_HINTED_RIVALS]}
        nouns = [noun_words(self.scene.by_id[target].label) for target in self.targets]
        for noun in [*nouns, self._parse.target.noun]:
            wanted.update(item.id for item in could_be_called(self.scene, noun))
        return sorted((item for item in self.scene.distinct if item.id in wanted), key=lambda item: item.id)

    def rivals_among(self, object_ids: Iterable[int]) -> list[int]:
        """Filter ids down to rivals, leaving out the targets and any id that a model made up."""
        known = {item.id for item in self.candidates}.difference(self.targets)
        return [object_id for object_id in dict.fromkeys(object_ids) if object_id in known]

    def _gap_to_candidates(self, item: SceneObject) -> float:
        return min((item.box.gap(candidate.box) for candidate in self.candidates), default=0)

    @cached_property
    def landmarks(self) -> list[SceneObject]:
        """Every instance of what the description names, where there is room; never just the one by the target."""
        found: list[SceneObject] = []
        for phrase in self._parse.mentions:
            named = could_be_called(self.scene, phrase.noun)
            usable = [item for item in named if item not in self.candidates and item.label not in STRUCTURE]
            found += sorted(usable, key=self._gap_to_candidates)[:_LANDMARKS_OF_A_KIND]
        return list(dict.fromkeys(found))[:MAX_LANDMARKS]

    def _tag(self, item: SceneObject, role: str) -> Tag:
        name = self.scene.name(item.id)
        return Tag(item.id, f"target: {name}" if role == "target" else name, item.box, role)

    def _juror_views(self, close_views: Sequence[ChosenView], subjects: Sequence[Tag]) -> JurorViews:
        """Complete a juror's views with landmark tags, a contact sheet and the plan. The plan is dropped last."""
        by_id = attrgetter("object_id")  # an order that gives nothing away
        tags = (*sorted(subjects, key=by_id), *(self._tag(item, "landmark") for item in self.landmarks))
        if not self.has_pictures:
            return JurorViews(tags)
        overall = [plan_view(self.scene, tags)]
        if subjects and self._max_views > 1:
            overall.insert(0, sheet_view(sorted(subjects[:MOST_ON_A_SHEET], key=by_id)))
        return JurorViews(tags, tuple(_each_view_once(close_views)[: self._max_close_views]), tuple(overall))

    def _views_with_landmarks(self, object_id: int) -> list[ChosenView]:
        """Choose views of the object with the nearest landmark of each kind, or else of the landmark alone."""
        box = self.scene.by_id[object_id].box
        nearest_by_label: dict[str, int] = {}
        for item in sorted(self.landmarks, key=lambda item: item.box.gap(box)):
            nearest_by_label.setdefault(item.label, item.id)
        best_views = []
        for landmark in list(nearest_by_label.values())[:_LANDMARK_VIEWS]:
            if views := self._chooser.views_of(object_id, landmark) or self._chooser.views_of(landmark):
                best_views.append(views[0])
        return best_views

    def _rivals_beside_the_target(self) -> list[SceneObject]:
        """Return the rivals that "closest" and "left" compare the target with."""
        if not self.targets:
            return self.candidates
        box = self.scene.by_id[self.targets[0]].box
        others = [item for item in self.candidates if item.id not in self.targets]
        return sorted(others, key=lambda item: item.box.gap(box))[:_RIVALS_BESIDE_THE_TARGET]

    def existence(self, keep: Sequence[ChosenView] = (), used: Sequence[ChosenView] = ()) -> JurorViews:
        """Choose views of the target among its rivals. A second question may `keep` some of the `used` views."""
        tags = [self._tag(self.scene.by_id[target], "target") for target in self.targets]
        tags += [self._tag(item, "rival") for item in self._rivals_beside_the_target()]
        if not self.has_pictures or not self.targets:
            return self._juror_views([], tags)
        with_landmarks = [one for one in self._views_with_landmarks(self.targets[0]) if one not in used]
        for_each_target = max(1, _TARGET_VIEWS // len(self.targets))
        alone = []
        for target in self.targets:
            unused = [one for one in self._chooser.views_of(target) if one not in used]
            alone += unused[:for_each_target]
        return self._juror_views([*keep, *with_landmarks, *alone], tags)

    def uniqueness(
        self, keep: Sequence[ChosenView] = (), used: Sequence[ChosenView] = (), first: Sequence[int] = ()
    ) -> JurorViews:
        """Choose views with all candidates marked alike, in which the target gets no more pictures than a rival.

        `keep` and `used` are as for `existence`. The `first` candidates get their views before the others.
        """
        likely = {*self.targets, *(fit.object_id for fit in self._hint.fits[:_HINTED_FITS])}
        ordered = sorted(self.candidates, key=lambda item: (item.id not in first, item.id not in likely))
        tags = [self._tag(item, "candidate") for item in ordered]
        fresh = []
        if self.has_pictures:
            places = self._max_close_views - len(keep)
            fresh = self._views_of_candidates([item.id for item in ordered], places, used)
            unseen = [item.id for item in self._near_landmarks() if not _any_shows(fresh, item.id)]
            fresh += self._chooser.covering(unseen, min(_LANDMARK_VIEWS, places - len(fresh)), besides=[*used, *fresh])
        return self._juror_views([*keep, *fresh], tags)

    def _views_of_candidates(self, order: Sequence[int], places: int, used: Sequence[ChosenView]) -> list[ChosenView]:
        if len(order) > places:
            return self._chooser.covering(order, places, besides=used)
        # There is room for a view of each: with its landmark where one shows both, since the sheet has its close-up.
        own_views = []
        for object_id in sorted(order):
            together = [
                one for one in self._views_with_landmarks(object_id) if one.shows(object_id) and one not in used
            ]
            own_views += together[:1] or self._chooser.covering([object_id], 1, besides=used)
        return _each_view_once(own_views)

    def _near_landmarks(self) -> list[SceneObject]:
        if not self.candidates:
            return []
        return [item for item in self.landmarks if self._gap_to_candidates(item) < _NEAR]

    def table(self, shown: JurorViews) -> list[dict[str, object]]:
        """Describe the marked objects for a prompt. Without pictures, list the other objects too, with colours."""
        roles = {tag.object_id: tag.role for tag in shown.tags}
        items = [self.scene.by_id[object_id] for object_id in roles]
        if not self.has_pictures:
            unmarked = [item for item in self.scene.distinct if item.id not in roles]
            items += unmarked[:_MAX_UNMARKED]
        rows = []
        for item in items:
            rgb = None if self.has_pictures or item.rgb is None else list(item.rgb)
            rows.append({"name": f"#{item.id}", "role": roles.get(item.id, "other"), **item.in_words(), "rgb": rgb})
        return rows
