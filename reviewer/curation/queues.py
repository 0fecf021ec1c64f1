"""Queues of samples for a curator to go through, and where the curator left off."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.decisions.audit import Audit
from reviewer.core.decisions.decision import NO_EDIT, Edit
from reviewer.core.errors import ReviewerError
from reviewer.core.selection import Selection
from reviewer.core.system.files import write_file
from reviewer.core.words import digest, in_ten
from reviewer.curation.audits.forecast import forecast_of
from reviewer.curation.cases import blind
from reviewer.curation.lineups import Lineup, in_their_order, lineups_holding, regrouped, worst_room
from reviewer.store import codec
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.states import State

Mode: TypeAlias = Literal["review", "blind", "audit", "adjudicate", "second look"]

_WORST_FIRST = Selection(order="score")
MOST_SORTED_AT_ONCE = 20_000  # samples. A longer queue of line-ups begins with one room, and the others follow


@dataclass(frozen=True)
class QueueSpec:
    """What a curator chooses in the bar of filters."""

    mode: Mode = "review"
    selection: Selection = _WORST_FIRST
    threshold: float = DEFAULT_THRESHOLD
    flagged_only: bool = True
    by_lineup: bool = False  # in place of the selection's order
    audit: str | None = None  # the id of the one to answer; by default the newest

    @property
    def lists_lineups(self) -> bool:
        return self.by_lineup and self.mode == "review"

    @property
    def is_blind(self) -> bool:
        return self.mode in ("blind", "audit")

    def takes_filter(self, name: str) -> bool:
        """Return whether the field of `selection` with this name narrows the queue."""
        if self.mode == "blind":
            return name in blind.FILTERS
        return self.mode == "review"


class Rest(NamedTuple):
    """The line-ups and the forecast of a long queue, which are computed after it opens."""

    lineups: list[Lineup]
    forecast: str


@dataclass(frozen=True)
class Queue:
    """The samples that a spec selects, as they were when the queue was built."""

    spec: QueueSpec
    ids: list[int]
    open: set[int]  # those that still want this curator's decision
    forecast: str = ""  # of those that were open when it was built
    lineups: list[Lineup] = field(default_factory=list)  # where it lists them, `ids` are theirs, one after another
    extras: frozenset[int] = frozenset()  # those of `ids` that the spec does not ask for, and which are never open
    unsorted: frozenset[int] = frozenset()  # asked for, and not among `ids` until their rooms are sorted into line-ups
    as_imported: frozenset[int] = frozenset()  # those that a blind reader gets without their edits
    withheld: int = 0  # rows that a blind queue leaves out, because the curator has seen their targets

    def edit_to_read(self, state: State) -> Edit:
        """Return the edit with which a blind reader gets a sample."""
        return NO_EDIT if state.id in self.as_imported else state.edit

    def hides(self, sample_id: int) -> bool:
        return self.spec.is_blind and sample_id in self.open

    @property
    def total(self) -> int:
        """How many samples were asked for."""
        return len(self.ids) - len(self.extras) + len(self.unsorted)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(lineup.ids) for lineup in self.lineups)]

    def lineup_index(self, position: int) -> int | None:
        """Return the index of the line-up that holds a position, or None if the queue lists no line-ups."""
        return bisect_right(self._starts, position) - 1 if self.lineups else None

    def positions_of(self, lineup_index: int) -> range:
        return range(self._starts[lineup_index], self._starts[lineup_index + 1])

    def with_lineups(self, lineups: list[Lineup]) -> "Queue":
        return replace(self, lineups=lineups, ids=[sample_id for lineup in lineups for sample_id in lineup.ids])

    def with_the_rest(self, rest: Rest) -> "Queue":
        """Return the queue with the line-ups of `unsorted` appended, so that no position changes."""
        lacking = [lineup for lineup in rest.lineups if not self.unsorted.isdisjoint(lineup.ids)]
        queue = self.with_lineups([*self.lineups, *lacking])
        extras = set(queue.ids[len(self.ids) :]) - self.unsorted
        return replace(queue, extras=self.extras | extras, unsorted=frozenset(), forecast=rest.forecast)


def default_spec(project: Project) -> QueueSpec:
    """Return the queue to start with: the flagged samples, or all in a bundle or a project without scores."""
    bundle = project.meta.get(meta.BUNDLE)
    if bundle is None:
        return QueueSpec(flagged_only=bool(project.runs.all("jury")), by_lineup=True)
    mode: Mode = "review"
    if bundle.blind:
        mode = "audit" if bundle.of_an_audit else "blind"
    return QueueSpec(mode, Selection(order="scene"), flagged_only=False, by_lineup=True)


def newest_audit(project: Project) -> Audit:
    audits = project.audits.all()
    if not audits:
        raise ReviewerError("No audit has been drawn. Draw one in the overview, or with `reviewer audit --draw N`.")
    return audits[0]


def audit_or_newest(project: Project, audit_id: str | None) -> Audit:
    """Return the audit with this id, or the newest if there is no such audit."""
    found = next((audit for audit in project.audits.all() if audit.id == audit_id), None)
    return found or newest_audit(project)


def selection_of(project: Project, spec: QueueSpec) -> Selection:
    if spec.mode == "adjudicate":
        return Selection(statuses=("conflict",), order="scene")
    if spec.mode == "second look":
        return Selection(needs_second_look=True, order="scene")
    if spec.mode == "audit":
        return Selection(keys=audit_or_newest(project, spec.audit).keys)
    if spec.mode == "blind":
        return blind.harmless_filters(spec.selection)
    if spec.flagged_only:
        return replace(spec.selection, max_score=spec.threshold)
    return spec.selection


def _forecast(project: Project, ids: set[int], run: str | None) -> str:
    """Say how many of the samples are likely toxic, if any has a score."""
    scores = Counter(score for scores in project.states.scores_by_scene(ids, run).values() for score in scores)
    if not scores.keys() - {None}:
        return ""
    forecast = forecast_of(project, run)
    return f"{in_ten(forecast.toxic_among(scores).value / scores.total())} toxic, {forecast.basis}"


def _to_sort_first(project: Project, queue: Queue, key: str | None) -> set[int]:
    """Return the ids to sort into line-ups now: all, or in a long queue those of the room to start in."""
    asked_for = set(queue.ids)
    if len(asked_for) <= MOST_SORTED_AT_ONCE:
        return asked_for
    if key and asked_for.intersection(project.samples.ids([key])):
        scene_id = project.samples.get(key).scene_id
    else:
        scene_id = worst_room(project, queue.open or asked_for, queue.spec.selection.run)
    return asked_for.intersection(project.states.select(Selection(scenes=(scene_id,))))


def _in_lineups(project: Project, queue: Queue, key: str | None) -> Queue:
    first = _to_sort_first(project, queue, key)
    unsorted = frozenset(queue.ids) - first
    queue = queue.with_lineups(lineups_holding(project, first, queue.spec.selection.run))
    return replace(queue, extras=frozenset(queue.ids) - first, unsorted=unsorted)


def _blind_queue(project: Project, spec: QueueSpec, ids: list[int], curator: str) -> Queue:
    """Build a queue without the rows whose target the curator has seen. Those that they have answered stay, closed."""
    decided = project.decisions.keys_decided_by(curator)
    seen = project.samples.ids([*decided, *project.decisions.keys_seen_by(curator)])
    unseen = set(ids).difference(seen)
    histories = project.decisions.by_key(decided).values()
    answered = [each.key for history in histories for each in history if each.blind and each.curator == curator]
    listed = unseen | set(ids).intersection(project.samples.ids(answered))
    as_imported = audit_or_newest(project, spec.audit).keys_as_imported if spec.mode == "audit" else ()
    return Queue(
        spec,
        blind.shuffled_ids(project.states.read(list(listed))),
        open=unseen,
        as_imported=frozenset(project.samples.ids(as_imported)),
        withheld=len(ids) - len(listed),
    )


def build_queue(project: Project, spec: QueueSpec, curator: str, key: str | None = None) -> Queue:
    """Build a queue that starts at sample `key`. `work_out_the_rest` finishes a long queue of line-ups."""
    selection = selection_of(project, spec)
    if spec.lists_lineups and selection.limit is None:
        selection = replace(selection, order="source")  # it takes no sorting, and line-ups have their own
    ids = project.states.select(selection)
    if spec.is_blind:
        return _blind_queue(project, spec, ids, curator)
    if spec.mode != "review":
        return Queue(spec, ids, open=set(ids))
    queue = Queue(spec, ids, open=set(ids).difference(project.states.decided()))
    if spec.lists_lineups:
        queue = _in_lineups(project, queue, key)
    if queue.unsorted:
        return queue
    return replace(queue, forecast=_forecast(project, queue.open, selection.run))


def work_out_the_rest(project: Project, queue: Queue) -> Rest:
    run = queue.spec.selection.run
    undecided = queue.open.copy()  # the curator's decisions change it meanwhile
    return Rest(lineups_holding(project, queue.unsorted, run), _forecast(project, undecided, run))


def still_open(project: Project, spec: QueueSpec, ids: Sequence[int]) -> set[int]:
    """Return those of `ids` that still need a decision, in a queue that is not blind."""
    if spec.mode == "review":
        return {state.id for state in project.states.read(ids) if state.status == "pending"}
    return set(project.states.select(selection_of(project, spec))).intersection(ids)


def with_lineup_regrouped(project: Project, queue: Queue, index: int) -> Queue:
    lineup = regrouped(project, queue.lineups[index], queue.spec.selection.run)
    if lineup == queue.lineups[index]:
        return queue
    return queue.with_lineups([*queue.lineups[:index], lineup, *queue.lineups[index + 1 :]])


def _with_room_sorted_again(project: Project, queue: Queue, scene_id: str, wanted: set[int]) -> Queue:
    """Return the queue with one room's line-ups rebuilt in their order. A room that the queue lacks goes last."""
    places = [index for index, lineup in enumerate(queue.lineups) if lineup.scene_id == scene_id]
    run = queue.spec.selection.run
    listed = [sample_id for index in places for sample_id in queue.lineups[index].ids]
    earlier_place = {sample_id: index for index in places for sample_id in queue.lineups[index].ids}
    names = {queue.lineups[index].name: index for index in places}
    targets = {sample.id: sample.targets for sample in project.states.outlines([scene_id], run)}

    def place_of(lineup: Lineup) -> int:
        """Return where the line-up stood, or else the one that most of its rows come from. A new one goes last."""
        earlier = Counter(earlier_place.get(sample_id, len(queue.lineups)) for sample_id in lineup.ids)
        return names.get(lineup.name, earlier.most_common(1)[0][0])

    of_room = [in_their_order(each, listed, targets) for each in lineups_holding(project, {*listed, *wanted}, run)]
    of_room.sort(key=lambda lineup: (place_of(lineup), lineup.name not in names))
    if not places:
        return queue.with_lineups([*queue.lineups, *of_room])
    return queue.with_lineups([*queue.lineups[: places[0]], *of_room, *queue.lineups[places[-1] + 1 :]])


def with_room_renewed(project: Project, queue: Queue, scene_id: str) -> Queue:
    """Update the queue after a room has been judged again. No sample leaves it, and the room keeps its place."""
    spec = queue.spec
    if spec.mode != "review":
        return queue
    if spec.selection.scenes and scene_id not in spec.selection.scenes:
        return queue
    pending = set(project.states.select(Selection(scenes=(scene_id,), statuses=("pending",))))
    wanted = pending.intersection(project.states.select(replace(selection_of(project, spec), scenes=(scene_id,))))
    asked_for = (queue.unsorted.union(queue.ids) - queue.extras - pending) | wanted
    if spec.lists_lineups:
        queue = _with_room_sorted_again(project, queue, scene_id, wanted)
    else:
        queue = replace(queue, ids=[*queue.ids, *sorted(wanted.difference(queue.ids))])
    return replace(
        queue,
        open=(queue.open - pending) | wanted,
        extras=frozenset(queue.ids) - asked_for,
        unsorted=queue.unsorted.difference(queue.ids, pending),
    )


@dataclass(frozen=True)
class Place:
    """A queue, and the sample that was on screen."""

    spec: QueueSpec
    key: str | None = None


def _file(project: Project, curator: str) -> Path:
    return project.cache / f"place-{digest(curator)}.json"


def last_place(project: Project, curator: str) -> Place:
    try:
        return codec.load(Place, _file(project, curator).read_text(encoding="utf-8"))
    except (OSError, ValueError, ReviewerError):
        return Place(default_spec(project), project.meta.get(meta.FIRST_KEY))


def keep_place(project: Project, curator: str, place: Place) -> None:
    with suppress(ReviewerError):
        write_file(_file(project, curator), codec.dump(place).encode(), durable=False)
