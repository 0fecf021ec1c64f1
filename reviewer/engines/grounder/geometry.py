"""The geometry engine as the agent: it writes one match as the steps of a trace."""

import numpy as np

from reviewer.core.box import Array
from reviewer.core.results.trace import Link, Mark, Outcome, Step, Trace
from reviewer.core.sample import Query
from reviewer.core.words import counted, listed
from reviewer.engines.geometry.check.checker import ClauseCheck
from reviewer.engines.geometry.check.match import Match, chances_of, match
from reviewer.engines.geometry.clauses import Parse
from reviewer.engines.geometry.name_match import NameMatch
from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.geometry.score.assess import CLEAR_LEAD, HOLDS
from reviewer.engines.geometry.score.located import located_landmarks
from reviewer.engines.grounder.finders.finder import Finder, mark_of

MAX_CANDIDATES = 8  # shown in a step
_MAX_RANKED = 5  # in the trace's ranking
_MOST_NAMED = 4  # in a step's text, before "and 2 more"
_WORTH_SHOWING = 0.05  # the chance above which a candidate of another kind is shown


def _plan_step(parsed: Parse) -> Step:
    text = f"Find every {parsed.target.name}"
    if parsed.target.clauses:
        clauses = listed(f"“{parsed.wording(clause)}”" for clause in parsed.target.clauses)
        text += f", then test {clauses}"
    text += "."
    if parsed.unchecked:
        text += f" Unchecked: {listed(map(parsed.quote, parsed.unchecked))}."
    return Step("plan", text)


def _links(matched: Match, check: ClauseCheck, positions: list[int]) -> tuple[list[int], tuple[Link, ...]]:
    """Return the rows of the shown candidates' landmarks, and a link from each candidate to its own."""
    landmark_rows: list[int] = []
    links = []
    for index, position in enumerate(positions):
        for _, row in located_landmarks(matched, check, position):
            if row not in landmark_rows:
                landmark_rows.append(row)
            gap = float(matched.room.gap[matched.rows[position], row])
            links.append(Link(index, landmark_rows.index(row), round(gap, 2)))
    return landmark_rows, tuple(links)


def _clause_step(finder: Finder, matched: Match, check: ClauseCheck, shown: dict[int, Mark]) -> Step:
    """Return the trace step for one clause. `shown` maps the candidates' positions to their marks."""
    words = matched.parse.wording(check.clause)
    if check.missing:
        return Step("landmarks", f"“{words}”: no {check.missing.name} was found.")
    truth = check.truth
    if truth is None:
        return Step("relation", f"“{words}”: it cannot be checked.")
    passing = [candidate.name for position, candidate in shown.items() if truth[position] >= HOLDS]
    text = f"“{words}” holds of {listed(passing, _MOST_NAMED) or 'none of them'}."
    scored = tuple(
        Mark(candidate.name, candidate.box, candidate.object_id, score=round(float(truth[position]), 2))
        for position, candidate in shown.items()
    )
    if check.landmarks is None:
        return Step("relation", text, scored)
    landmark_rows, links = _links(matched, check, list(shown))
    landmarks = tuple(mark_of(finder, matched.room.objects[row]) for row in landmark_rows)
    return Step("landmarks", text, scored, landmarks=landmarks, links=links, phrase=check.clause.landmarks[0].name)


def _plausible(matched: Match, chances: Array) -> list[int]:
    """Return the positions of the best candidate and of others of the right kind or a fair chance, best first."""
    best, *rest = np.argsort(-matched.scores, kind="stable").tolist()
    is_plausible = (matched.name_matches >= NameMatch.SIBLING) | (chances > _WORTH_SHOWING)
    return [best, *(position for position in rest if is_plausible[position])]


def _choice(matched: Match, shown: dict[int, Mark]) -> tuple[Outcome, Step]:
    least_score = matched.scores.max() - CLEAR_LEAD
    leaders = tuple(candidate for position, candidate in shown.items() if matched.scores[position] > least_score)
    best = leaders[0].name
    target = matched.parse.target
    if target.noun and matched.name_matches.max() < NameMatch.RELATED:
        return "nothing_fits", Step("choice", f"No {target.name} was found. The best guess is {best}.", leaders)
    if len(leaders) > 1:
        names = listed(leader.name for leader in leaders)
        return "several_fit", Step("choice", f"{names} fit about equally. Chose {best}.", leaders)
    return "chosen", Step("choice", f"Chose {best}.", leaders)


def ground(query: Query, finder: Finder) -> Trace:
    parsed = parse(query.description)
    room = finder.room([phrase.name for phrase in [parsed.target, *parsed.mentions]])
    if not room.size:
        return Trace("nothing_fits", (Step("targets", "The finder found nothing."),))
    matched = match(room, query.description)  # which parses again, now knowing the room's labels
    chances = chances_of(matched.scores)
    plausible = _plausible(matched, chances)
    shown = {
        position: mark_of(finder, matched.candidate(position), round(float(chances[position]), 3))
        for position in plausible[:MAX_CANDIDATES]
    }
    ranking = tuple(shown.values())
    name = matched.parse.target.name
    outcome, choice_step = _choice(matched, shown)
    steps = (
        _plan_step(matched.parse),
        Step("targets", f"{counted(len(plausible), 'candidate')} for “{name}”.", ranking, phrase=name),
        *(_clause_step(finder, matched, check, shown) for check in matched.checks),
        choice_step,
    )
    return Trace(outcome, steps, ranking[:_MAX_RANKED])


def ground_without_agent(query: Query, finder: Finder) -> Trace:
    """Run the paper's baseline: give the whole sentence to the finder, and answer with its best box."""
    objects = finder.find(query.description, landmark=True)[:_MAX_RANKED]
    found = tuple(mark_of(finder, item, item.score) for item in objects)
    step = Step("targets", f"The whole sentence gave {counted(len(found), 'box')}.", found, phrase=query.description)
    return Trace("chosen" if found else "nothing_fits", (step,), found)
