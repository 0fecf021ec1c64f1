"""What an audit's blind answers say of the rows that it was drawn from, or of a release that holds them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from reviewer.core.decisions.audit import Answer, Audit, Group, Stratum, answer_in
from reviewer.core.decisions.decision import Decision
from reviewer.core.decisions.estimates import FEWEST, Count, Interval, Part, toxic_rows
from reviewer.curation.audits.audit import is_dropped_at, is_released
from reviewer.store.tables.states import Standing

OUT_OF_DATE = "No audit has been drawn from these rows as they are now."
_MOST_UNKNOWN = 0.02  # the share of the rows that may lie outside an audit, or have been removed since


@dataclass(frozen=True)
class Rate:
    """The toxic share of some rows, by an audit. Without enough answers it is None, and `lacks` says why."""

    population: int
    drawn: int = 0
    answered: int = 0
    toxic: int = 0  # the blind misses
    waiting: int = 0  # those that have had no second look
    overturned: int = 0  # those that a second look found sound
    models: dict[str, int] = field(default_factory=dict)  # the answers that each gave
    rate: float | None = None
    interval: Interval | None = None
    adjudicated: float | None = None  # the rate without the overturned misses
    adjudicated_interval: Interval | None = None
    lacks: str = ""


@dataclass
class _Slice:
    """A stratum's share of the rows in question."""

    group: Group
    drawn: int = 0
    unanswered: int = 0
    answers: list[Answer] = field(default_factory=list)  # that stand for the unanswered rows
    known: list[Answer] = field(default_factory=list)  # about rows that are themselves among those in question


def answers_to(audit: Audit, histories: Mapping[str, Sequence[Decision]]) -> dict[str, Answer]:
    answers = {
        key: answer_in(histories.get(key, ()), of_an_edit=stratum.group == "edited")
        for stratum in audit.strata
        for key in stratum.keys
    }
    return {key: answer for key, answer in answers.items() if answer}


def _parts(slices: Sequence[_Slice], is_toxic: Callable[[Answer], bool]) -> tuple[list[Part], int]:
    """Return the parts, and the rows that no answer stands for. A band without answers joins its nearest neighbour."""
    rows = {place: 0 for place, each in enumerate(slices) if each.answers}
    unknown = 0
    for place, each in enumerate(slices):
        by_distance = sorted((abs(other - place), other) for other in rows if slices[other].group == each.group)
        if by_distance:
            rows[by_distance[0][1]] += each.unanswered
        else:
            unknown += each.unanswered
    answers = {place: slices[place].answers for place in rows}
    return [Part(rows[place], sum(map(is_toxic, found)), len(found)) for place, found in answers.items()], unknown


def _counts(slices: Sequence[_Slice], population: int) -> Rate:
    answers = [answer for each in slices for answer in each.answers]
    models = [answer.model for answer in answers if answer.model]
    return Rate(
        population,
        drawn=sum(each.drawn for each in slices),
        answered=len(answers),
        toxic=sum(answer.is_miss for answer in answers),
        waiting=sum(answer.is_waiting for answer in answers),
        overturned=sum(answer.is_overturned for answer in answers),
        models={model: models.count(model) for model in sorted(set(models))},
    )


def _rate(slices: Sequence[_Slice], population: int, removed: int = 0) -> Rate:
    """Estimate the toxic share of `population` rows. `removed` counts others that curators have since taken out."""
    counts = _counts(slices, population)
    known = [answer for each in slices for answer in each.known]
    outside = population - len(known) - sum(each.unanswered for each in slices)
    _, unrepresented = _parts(slices, attrgetter("is_miss"))
    if not population:
        return replace(counts, lacks="There are no such rows.")
    if outside + removed > _MOST_UNKNOWN * population:
        return replace(counts, lacks=OUT_OF_DATE)
    if counts.answered < FEWEST and len(known) < population:
        return replace(counts, lacks=f"An estimate takes {FEWEST} blind answers, and there are {counts.answered}.")
    if outside + unrepresented > _MOST_UNKNOWN * population:
        unread = next(each.group for each in slices if each.unanswered and not each.answers)
        return replace(counts, lacks=f"No {unread} row has a blind answer yet.")

    def share(is_toxic: Callable[[Answer], bool]) -> Count:
        toxic = toxic_rows(_parts(slices, is_toxic)[0])
        return toxic.plus(sum(map(is_toxic, known)), outside + unrepresented).share_of(population)

    blind = share(attrgetter("is_miss"))
    adjudicated = share(attrgetter("is_upheld"))
    return replace(
        counts,
        rate=blind.value,
        interval=blind.interval,
        adjudicated=adjudicated.value,
        adjudicated_interval=adjudicated.interval,
    )


def _slice(stratum: Stratum, answers: Mapping[str, Answer], population: int, drawn: Iterable[str]) -> _Slice:
    drawn = list(drawn)
    found = [answers[key] for key in drawn if key in answers]
    return _Slice(stratum.group, len(drawn), population - len(found), answers=found, known=found)


def rate_as_drawn(audit: Audit, answers: Mapping[str, Answer]) -> Rate:
    slices = [_slice(stratum, answers, stratum.population, stratum.keys) for stratum in audit.strata]
    return _rate(slices, sum(stratum.population for stratum in audit.strata))


def source_rate(audit: Audit, answers: Mapping[str, Answer], rows: Mapping[str, Standing]) -> Rate:
    """Estimate for the rows as they were imported. A random sample of the whole is one of any part, too."""
    slices = [
        _slice(stratum, answers, sum(key in rows for key in stratum.members), filter(rows.__contains__, stratum.keys))
        for stratum in audit.strata
        if stratum.group != "edited"
    ]
    return _rate(slices, len(rows))


def _is_under(stratum: Stratum, row: Standing, threshold: float | None) -> bool:
    """Return whether the threshold would drop a row but for the decisions since the draw. An edit changes its score."""
    if row.is_edited:
        return threshold is not None and 0 < stratum.high <= threshold
    return is_dropped_at(row, threshold)


def _in_the_release(
    stratum: Stratum, answers: Mapping[str, Answer], rows: Mapping[str, Standing], threshold: float | None
) -> tuple[_Slice, int]:
    """Return a stratum's slice of a release, and how many of its unanswered rows have been discarded since.

    An answered row counts as it was read, even if a second look has mended it.
    """
    drawn = set(stratum.keys)
    own = _Slice(stratum.group)
    discarded = 0
    for row in (rows[key] for key in stratum.members if key in rows):
        was_undecided = stratum.group in ("source", "unreviewed")
        is_under = was_undecided and _is_under(stratum, row, threshold)
        answer = answers.get(row.key) if row.key in drawn else None
        own.drawn += row.key in drawn and not is_under
        if answer and not is_under:
            own.answers.append(answer)
        if answer and is_released(row, threshold):
            own.known.append(answer)
        elif not answer and not is_under and row.status == "discarded":
            discarded += 1
        elif not answer and not is_under and row.is_edited == (stratum.group == "edited"):
            own.unanswered += is_released(row, threshold)
    return own, discarded


def release_rates(
    audit: Audit, answers: Mapping[str, Answer], rows: Mapping[str, Standing], threshold: float | None
) -> tuple[Rate, Rate]:
    """Estimate for the rows that an export with `threshold` holds, and for the edited ones among them."""
    released = [row for row in rows.values() if is_released(row, threshold)]
    slices, discarded = zip(*(_in_the_release(each, answers, rows, threshold) for each in audit.strata), strict=True)
    of_edits = [each for each in slices if each.group == "edited"]
    read_unedited = answers.keys() & audit.keys_as_imported
    mended = sum(row.is_edited for row in released if row.key in read_unedited)
    edited = sum(row.is_edited for row in released) - mended
    return _rate(slices, len(released), sum(discarded)), _rate(of_edits, edited)
