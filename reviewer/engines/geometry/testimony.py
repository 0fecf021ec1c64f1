"""What a dataset's writers say of each object of a scene. Where two agree, that is evidence about the room.

Only a jury may have it, since it tells which object a description is about. It is taken from the descriptions as they
were imported, so that no edit, and no machine's words, can vouch for themselves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from statistics import mode
from typing import NamedTuple, TypeAlias

from reviewer.core.nouns import Words
from reviewer.core.sample import Described, wording_of
from reviewer.core.scenes.scene import STRUCTURE, Scene
from reviewer.engines.geometry.clause_names import DISTANT
from reviewer.engines.geometry.clauses import Clause, Parse
from reviewer.engines.geometry.name_match import NameMatch, kind_of, object_match, unknown_labels
from reviewer.engines.geometry.parse.description import parse

AGREED = 2  # descriptions of one object
_LEAST_SHARE = 0.25  # of its descriptions, for objects that have many

Claim: TypeAlias = str | Words  # a clause's name, or the kind of a neighbour


class AgreedName(NamedTuple):
    """What several writers call an object whose label is something else."""

    name: str
    writers: int

    def __str__(self) -> str:
        return f"{self.writers} writers call it “{self.name}”"


def claim_of(clause: Clause) -> Claim | None:
    """Return what a clause says that other writers could confirm, if anything."""
    if clause.negated or clause.name in DISTANT:
        return None
    if not clause.landmarks:
        return clause.name
    return kind_of(clause.landmarks[0].noun) or None


def _parses_by_object(scene: Scene, descriptions: Iterable[Described]) -> dict[int, dict[str, Parse]]:
    extra = unknown_labels(scene.distinct)
    parses: dict[int, dict[str, Parse]] = defaultdict(dict)
    seen = set()
    for key, targets, text in descriptions:
        if len(targets) == 1 and targets[0] in scene.by_id and (targets, wording_of(text)) not in seen:
            seen.add((targets, wording_of(text)))
            with suppress(Exception):  # that sample gets no opinion, with the reason
                parses[scene.original(targets[0])][key] = parse(text, extra)
    return dict(parses)


class Testimony:
    """The names and the claims on which the writers of each object agree. A repeated sentence counts once."""

    def __init__(self, scene: Scene, descriptions: Iterable[Described]) -> None:
        self._agreed: set[tuple[int, Claim]] = set()
        self._called: dict[Words, list[int]] = defaultdict(list)
        self.agreed_names: dict[int, AgreedName] = {}  # by id; only those that the label does not already imply
        self.parses = _parses_by_object(scene, descriptions)  # by object id, and then by key
        for target, by_key in self.parses.items():
            parses = by_key.values()
            least = max(AGREED, _LEAST_SHARE * len(parses))
            votes = Counter(claim for parsed in parses for claim in set(map(claim_of, parsed.target.clauses)) if claim)
            self._agreed.update((target, claim) for claim, writers in votes.items() if writers >= least)
            nouns = [parsed.target.noun for parsed in parses if parsed.names_its_target]
            for kind, writers in Counter(map(kind_of, nouns)).most_common():
                if writers >= least and kind[-1] not in STRUCTURE:
                    self._called[kind].append(target)
                    noun = mode(noun for noun in nouns if kind_of(noun) == kind)
                    if object_match(noun, scene.by_id[target]) < NameMatch.RELATED:
                        self.agreed_names.setdefault(target, AgreedName(" ".join(noun), writers))

    def objects_called(self, noun: Words) -> list[int]:
        """Return the ids of the objects that writers agree in calling by this noun or a synonym."""
        return self._called.get(kind_of(noun), [])

    def agrees(self, object_id: int, claim: Claim) -> bool:
        return (object_id, claim) in self._agreed


NO_TESTIMONY = Testimony(Scene("", ()), ())
