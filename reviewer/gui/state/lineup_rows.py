"""The rows of one line-up: what each says, which have been on screen, and the number of each object."""

from dataclasses import dataclass, field
from itertools import groupby

from reviewer.core.choices import Action
from reviewer.core.decisions.decision import Visible
from reviewer.core.results.verdict import SOUND_FROM
from reviewer.core.scenes.scene import Scene
from reviewer.core.words import listed
from reviewer.curation.cases.case import Case
from reviewer.curation.decisions.rows import SeenRow
from reviewer.curation.lineups import Lineup
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.gui.state.review import Review
from reviewer.store.tables.states import State

_SINGLE_DIGITS = 9
_DOUBLE_DIGITS = 99
_RIVALS_NUMBERED = 2  # of each flagged row
ALWAYS_VISIBLE: frozenset[Visible] = frozenset({"description", "line-up", "scene", "scores", "target"})


@dataclass(eq=False)
class LineupRow:
    """One sample in the list."""

    state: State
    engine: str  # the name of the run that gave its score
    rivals: tuple[int, ...]
    is_flagged: bool  # only an undecided row is flagged
    position: int = 0  # in the queue
    case: Case | None = None  # read when its repair is worked out
    repair: Repair | None = None
    seen: set[Visible] = field(default_factory=set)  # empty until it has been on screen

    @property
    def is_undecided(self) -> bool:
        return self.state.status == "pending"

    @property
    def has_finding(self) -> bool:
        """Whether the row is flagged, or undecided with a doubtful score."""
        score = self.state.score
        is_doubtful = score is not None and score < SOUND_FROM and self.state.cause != "sound"
        return self.is_flagged or (self.is_undecided and is_doubtful)

    @property
    def lacks_repair(self) -> bool:
        """Whether the row is flagged and its repair has not been worked out yet."""
        return self.is_flagged and self.case is None

    def note_on_screen(self) -> None:
        self.seen |= ALWAYS_VISIBLE
        if self.is_flagged and self.repair:
            self.seen.add("repair")


@dataclass(frozen=True)
class Group:
    """The rows that have the same targets."""

    targets: tuple[int, ...]
    number: str
    title: str
    rows: list[LineupRow]
    suggestion: str  # of another name for the object


class LineupRows:
    """One line-up of a review's queue. `read` brings it up to date, and keeps what is known of unchanged rows."""

    def __init__(self, review: Review, index: int) -> None:
        self._review = review
        self.lineup: Lineup = review.queue.lineups[index]
        self.scene: Scene | None = None
        self.rows: list[LineupRow] = []
        self.numbers: dict[int, str] = {}  # by object
        self.engine = ""  # the run that scored most of the rows
        self.read(index)
        self.in_question = self._in_question()

    def is_of(self, lineup: Lineup) -> bool:
        own = self.lineup
        return (own.scene_id, own.object_ids, set(own.ids)) == (lineup.scene_id, lineup.object_ids, set(lineup.ids))

    def read(self, index: int) -> None:
        review = self._review
        spec = review.queue.spec
        lineup = review.queue.lineups[index]
        scene = review.scene_of(lineup.scene_id)
        states = list(review.project.states.read(lineup.ids, spec.selection.run))
        rivals = review.project.runs.rivals(states)
        engines = {run.id: run.name for run in review.project.runs.all("jury")}
        known = {row.state.id: row for row in self.rows} if scene == self.scene else {}
        rows = []
        for position, state in zip(review.queue.positions_of(index), states, strict=True):
            is_flagged = state.status == "pending" and state.score is not None and state.score <= spec.threshold
            row = known.get(state.id)
            if row is None or row.state != state or row.is_flagged != is_flagged:
                row = LineupRow(state, engines.get(state.jury_run or "", ""), rivals.get(state.id, ()), is_flagged)
            row.position = position
            rows.append(row)
        self.lineup = lineup
        self.scene = scene
        self.rows = rows
        self.numbers = self.numbers or self._numbered()
        self.engine = max(engines.values(), key=[row.engine for row in rows].count, default="")

    def remark_on(self, row: LineupRow) -> str:
        """Say what the curator's last correction did to a row."""
        return self._review.corrected.get(row.state.id, "") if row.is_undecided else ""

    def _numbered(self) -> dict[int, str]:
        """Number the line-up's objects, then outside rivals. Zero padding keeps any number from starting another."""
        own = self.lineup.object_ids
        most = _SINGLE_DIGITS if len(own) <= _SINGLE_DIGITS else _DOUBLE_DIGITS
        rivals = [rival for row in self.rows if row.is_flagged for rival in row.rivals[:_RIVALS_NUMBERED]]
        known = self.scene.by_id if self.scene else {}
        object_ids = [object_id for object_id in dict.fromkeys([*own, *rivals]) if object_id in known][:most]
        digits = len(str(most))
        return {object_id: f"{number:0{digits}}" for number, object_id in enumerate(object_ids, start=1)}

    def _in_question(self) -> list[int]:
        """Return the flagged rows' targets, their rivals in the line-up, and then the other rows' targets."""
        flagged = [row for row in self.rows if row.is_flagged]
        wanted = [
            *(target for row in flagged for target in row.state.sample.targets),
            *(rival for row in flagged for rival in row.rivals[:_RIVALS_NUMBERED]),
            *(target for row in self.rows for target in row.state.sample.targets),
        ]
        return [object_id for object_id in dict.fromkeys(wanted) if object_id in self.lineup.object_ids]

    @property
    def groups(self) -> list[Group]:
        groups = []
        for targets, rows in groupby(self.rows, lambda row: row.state.sample.targets):
            known = self.scene.by_id if self.scene else {}
            names = [known[target].label if target in known else f"#{target}" for target in targets]
            number = self.numbers.get(targets[0], "") if len(targets) == 1 else ""
            groups.append(Group(targets, number, listed(names) or "no target", list(rows), self._suggestion(targets)))
        return groups

    def _suggestion(self, targets: tuple[int, ...]) -> str:
        engine = self._review.engine_of(self.scene)
        agreed = engine.agreed_name(targets[0]) if engine and len(targets) == 1 else None
        return f"{agreed} · Shift+B adds the name" if agreed else ""

    def row_at(self, position: int) -> LineupRow | None:
        return next((row for row in self.rows if row.position == position), None)

    def work_out_repair(self, row: LineupRow) -> None:
        row.case = self._review.case_of(row.state)
        row.repair = next(iter(row.case.rewordings), None)

    @property
    def rest(self) -> list[LineupRow]:
        """The undecided rows that have been on screen."""
        return [row for row in self.rows if row.is_undecided and row.seen]

    @property
    def repairable(self) -> list[LineupRow]:
        """The rows in `rest` whose repair has been on screen and is of a trusted kind."""
        return [row for row in self.rest if "repair" in row.seen and row.repair and row.repair.is_trusted]

    @property
    def beyond_repair(self) -> list[LineupRow]:
        """The flagged rows in `rest` that have no repair, or only repairs with a caution."""
        flagged = [row for row in self.rest if row.is_flagged]
        return [row for row in flagged if row.case and all(repair.cautions for repair in row.case.repairs)]

    def as_seen(self, row: LineupRow, action: Action) -> SeenRow:
        case = row.case or self._review.case_of(row.state)
        return SeenRow(case, tuple(sorted(row.seen)), row.repair if action == "edit" else None)
