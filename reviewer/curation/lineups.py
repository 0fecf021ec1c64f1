"""Sorting samples into line-ups, and line-ups into the order in which they are best reviewed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reviewer.core.nouns import noun_words
from reviewer.engines.geometry.lexicon import lexicon, plural
from reviewer.engines.geometry.name_match import kind_of
from reviewer.engines.geometry.score.scoring import chance_of
from reviewer.store.project import Project
from reviewer.store.tables.scenes import ObjectLabel
from reviewer.store.tables.states import Outline

ONE_OF_A_KIND = "one of a kind"
_CHANCE_WITHOUT_A_SCORE = 0.3  # that a sample is toxic
_ROOMS_AT_ONCE = 20  # a decision cannot be saved while a query reads, so each is kept short


@dataclass(frozen=True)
class Lineup:
    """A room's look-alikes, with every sample about one of them. The objects that have none share one line-up."""

    scene_id: str
    name: str
    object_ids: tuple[int, ...]
    ids: tuple[int, ...]  # by target, and for each target the worst first
    expected: float  # how many of the samples that were asked for are toxic


@cache
def _family_of(label: str) -> str:
    """Return a label's general noun: an office chair and a dining chair are chairs, and a sofa is a couch."""
    return "".join(kind_of(noun_words(label))[-1:])


def _families(labels: Mapping[int, ObjectLabel]) -> dict[int, str]:
    """Return each object's family. A kind joins a more general one in the room, as armchairs join chairs."""
    present = {_family_of(item.label) for item in labels.values()}
    joins: dict[str, str] = {}
    for general, special in sorted(lexicon().general):
        can_join = special[-1] != general[-1] and special[-1] not in joins.values()
        if can_join and len(general) == len(special) == 1 and general[-1] in present:
            joins.setdefault(special[-1], joins.get(general[-1], general[-1]))
    families = {object_id: _family_of(item.label) for object_id, item in labels.items()}
    return {object_id: joins.get(family, family) for object_id, family in families.items()}


def _name_of(labels: Iterable[str]) -> str:
    """Name a line-up in the plural, by its objects' shared label or else their two commonest last words."""
    names = [noun_words(label) for label in labels]
    if len(set(names)) == 1:
        return plural(" ".join(names[0]))
    last_words = Counter("".join(name[-1:]) for name in names)
    return " and ".join(plural(word) for word, _ in last_words.most_common(2))


def _in_order(samples: Iterable[Outline], object_ids: Sequence[int]) -> tuple[int, ...]:
    """Sort sample ids by target, then worst score first. Samples about other objects, or none, come last."""
    places: dict[tuple[int, ...], int] = {(object_id,): place for place, object_id in enumerate(object_ids)}

    def rank(sample: Outline) -> tuple[int, tuple[int, ...], bool, float, int]:
        place = places.get(sample.targets, len(places))
        return place, sample.targets, sample.score is None, sample.score or 0, sample.id

    return tuple(sample.id for sample in sorted(samples, key=rank))


def _chance(score: float | None) -> float:
    return _CHANCE_WITHOUT_A_SCORE if score is None else chance_of(score)


def _of_room(samples: Sequence[Outline], labels: Mapping[int, ObjectLabel], chosen: Collection[int]) -> list[Lineup]:
    """Return a room's line-ups that hold a chosen sample, with the most expected toxic samples first."""
    families = _families(labels)
    members = defaultdict(list)
    for object_id, item in labels.items():
        if item.copy_of is None:
            members[families[object_id]].append(object_id)
    by_family: dict[str | None, list[Outline]] = defaultdict(list)
    for sample in samples:
        family = families.get(sample.targets[0]) if sample.targets else None
        has_look_alikes = family is not None and len(members[family]) > 1
        by_family[family if has_look_alikes else None].append(sample)

    lineups = []
    for family, rows in by_family.items():
        wanted = [row for row in rows if row.id in chosen]
        if not wanted:
            continue
        if family is None:
            name = ONE_OF_A_KIND
            object_ids = sorted({target for row in rows for target in row.targets if target in labels})
        else:
            name = _name_of(labels[object_id].label for object_id in members[family])
            object_ids = sorted(members[family])
        lineup = Lineup(
            scene_id=rows[0].scene_id,
            name=name,
            object_ids=tuple(object_ids),
            ids=_in_order(rows, object_ids),
            expected=sum(_chance(row.score) for row in wanted),
        )
        lineups.append(lineup)
    return sorted(lineups, key=lambda lineup: -lineup.expected)


def _of_rooms(project: Project, scene_ids: list[str], chosen: Collection[int], run: str | None) -> list[list[Lineup]]:
    by_scene: dict[str, list[Outline]] = defaultdict(list)
    for sample in project.states.outlines(scene_ids, run):
        by_scene[sample.scene_id].append(sample)
    labels = project.scenes.labels(scene_ids)
    return [_of_room(by_scene[scene_id], labels.get(scene_id, {}), chosen) for scene_id in scene_ids]


def lineups_holding(project: Project, chosen: Collection[int], run: str | None) -> list[Lineup]:
    """Return the line-ups that hold `chosen` samples, the most toxic room first. `run`, if set, gives the scores."""
    scene_ids = project.states.scenes_of(chosen)
    rooms = []
    for start in range(0, len(scene_ids), _ROOMS_AT_ONCE):
        rooms += _of_rooms(project, scene_ids[start : start + _ROOMS_AT_ONCE], chosen, run)
    rooms.sort(key=lambda lineups: -sum(lineup.expected for lineup in lineups))
    return [lineup for lineups in rooms for lineup in lineups]


def worst_room(project: Project, chosen: Collection[int], run: str | None) -> str:
    """Return the scene that is expected to have the most toxic samples among `chosen`."""
    scores = project.states.scores_by_scene(chosen, run)
    return max(scores, key=lambda scene_id: sum(map(_chance, scores[scene_id])))


def in_their_order(lineup: Lineup, earlier: Sequence[int], targets: Mapping[int, tuple[int, ...]]) -> Lineup:
    """Keep a line-up's rows in their `earlier` order as far as their targets allow. New rows go last in a group."""
    groups = {target: place for place, target in enumerate(dict.fromkeys(map(targets.__getitem__, lineup.ids)))}
    places = {sample_id: place for place, sample_id in enumerate(earlier)}
    ids = sorted(lineup.ids, key=lambda sample_id: (groups[targets[sample_id]], places.get(sample_id, len(places))))
    return replace(lineup, ids=tuple(ids))


def regrouped(project: Project, lineup: Lineup, run: str | None) -> Lineup:
    """Move the rows whose targets have changed. All stay in the line-up, and the others keep their places."""
    samples = [sample for sample in project.states.outlines([lineup.scene_id], run) if sample.id in lineup.ids]
    by_target = replace(lineup, ids=_in_order(samples, lineup.object_ids))
    return in_their_order(by_target, lineup.ids, {sample.id: sample.targets for sample in samples})
