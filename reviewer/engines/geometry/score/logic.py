"""Finding the faults that show in a description's parse alone, whatever the room."""

from itertools import combinations

from reviewer.engines.geometry.check.relation_truths import SYMMETRIC
from reviewer.engines.geometry.clause_names import ATTRIBUTES, ClauseName
from reviewer.engines.geometry.clauses import Clause, Parse, Phrase
from reviewer.engines.geometry.name_match import same_kind

# A clause of these kinds that holds of one object usually holds of a similar object beside it too.
_SHARED_WITH_A_NEIGHBOUR: frozenset[ClauseName] = frozenset(
    {"at", "near", "on", "inside", "floor", "wall", "mention", "oblong", "against"}
)
_OPPOSITES: list[set[ClauseName]] = [
    {"on", "under"},
    {"above", "under"},
    {"left", "right"},
    {"front", "behind"},
    {"closest", "farthest"},
    {"near", "far"},
    {"biggest", "smallest"},
    {"tall", "short"},
    {"leftmost", "rightmost"},
]


def paradox(parsed: Parse) -> Clause | None:
    """Return a symmetric relation to an object of the same kind, if nothing else could tell the two apart."""
    if parsed.unchecked:
        return None
    for clause in parsed.target.clauses:
        if clause.name in SYMMETRIC and not clause.negated and _fits_its_landmark_too(parsed.target, clause):
            return clause
    return None


def _fits_its_landmark_too(target: Phrase, relation: Clause) -> bool:
    landmark = relation.landmarks[0]
    is_alike = landmark.noun == target.noun or (landmark.other and same_kind(landmark.noun, target.noun))
    if not is_alike or landmark.plural:
        return False
    # "A brown door next to another brown door": what is said of both tells neither apart.
    of_landmark = {clause.name for clause in landmark.clauses if clause.family in ATTRIBUTES}
    has_only_attributes = len(of_landmark) == len(landmark.clauses)
    if not has_only_attributes or not of_landmark <= {clause.name for clause in target.clauses}:
        return False
    rest = [clause for clause in target.clauses if clause is not relation and clause.name not in of_landmark]
    return all(map(_is_shared_with_a_neighbour, rest))


def _is_shared_with_a_neighbour(clause: Clause) -> bool:
    return clause.name in _SHARED_WITH_A_NEIGHBOUR and not any(landmark.definite for landmark in clause.landmarks)


def contradiction(parsed: Parse) -> tuple[Clause, Clause] | None:
    """Return two clauses that cannot both hold of one object and one landmark, if there are any."""
    if parsed.unchecked:  # one of the two may be about those words
        return None
    firm_clauses = filter(_is_firm, parsed.target.clauses)
    for first, second in combinations(firm_clauses, 2):
        if _exclude_each_other(first, second) and _have_the_same_landmarks(first, second):
            return first, second
    return None


def _is_firm(clause: Clause) -> bool:
    """Return whether a clause can contradict another. Sides and walls cannot: each may refer to something else."""
    return not clause.loose and clause.family != "side" and clause.name != "wall"


def _exclude_each_other(first: Clause, second: Clause) -> bool:
    if first.name == second.name:
        return first.negated != second.negated
    return {first.name, second.name} in _OPPOSITES and not first.negated and not second.negated


def _have_the_same_landmarks(first: Clause, second: Clause) -> bool:
    """Return whether the second refers back: "the desk", not "a desk", "the other desk" or "the white desk"."""
    if [landmark.noun for landmark in first.landmarks] != [landmark.noun for landmark in second.landmarks]:
        return False
    return all(landmark.definite and not landmark.other and not landmark.clauses for landmark in second.landmarks)
