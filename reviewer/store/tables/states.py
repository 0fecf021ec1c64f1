"""Each sample's current state: its status, its edit, its score and its pick."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from reviewer.core.box import Box
from reviewer.core.choices import Listener, Status
from reviewer.core.decisions.decision import NO_EDIT, Edit
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Staleness
from reviewer.core.results.verdict import CAUSES, Cause
from reviewer.core.sample import Described, Sample, Wordings
from reviewer.core.selection import EVERYTHING, Selection
from reviewer.core.words import counted
from reviewer.store import codec
from reviewer.store.database import Database
from reviewer.store.tables.matching import Sql, matching, states_through, states_without
from reviewer.store.tables.samples import COLUMNS, PAGE, sample_of

_ORDERS = {
    "score": "score IS NULL, score, t.sample_id",
    "scene": "t.scene_id, score IS NULL, score, t.sample_id",
    "source": "t.sample_id",
}
_OWN_COLUMNS = """edit, status, twins, jury_run, score, cause, score_stale,
                  ground_run, grounded_id, grounded_box, pick_stale"""


@dataclass(frozen=True, slots=True)
class State:
    """One sample with its status and edit, and its current score and pick."""

    id: int
    source: Sample  # as imported
    edit: Edit = NO_EDIT
    status: Status = "pending"
    twins: tuple[int, ...] = ()
    jury_run: str | None = None
    score: float | None = None
    cause: Cause | None = None
    score_stale: Staleness | None = None
    ground_run: str | None = None
    grounded_id: int | None = None
    grounded_box: Box | None = None
    pick_stale: Staleness | None = None
    listener: Listener | None = None  # of the source; it is kept off the sample, so that no engine can read it

    @property
    def sample(self) -> Sample:
        """The sample with its edit applied and its twins filled in."""
        sample = self.edit.applied(self.source)
        return replace(sample, twins=self.twins) if self.twins else sample

    def as_imported(self) -> "State":
        return replace(self, edit=NO_EDIT, twins=())


class Outline(NamedTuple):
    """The fields of a state that are needed to sort a whole dataset into line-ups."""

    id: int
    scene_id: str
    targets: tuple[int, ...]  # with the edit applied
    score: float | None


class Standing(NamedTuple):
    """The fields of a state that are needed to count a whole dataset."""

    key: str
    scene_id: str
    targets: tuple[int, ...]  # with the edit applied
    status: Status
    is_edited: bool
    score: float | None


@dataclass(frozen=True, slots=True)
class Gaps:
    """The numbers of samples whose results are stale or failed, and so need another run."""

    stale_scores: int = 0
    stale_picks: int = 0
    without_opinion: int = 0  # a jury was asked, and none answered

    @property
    def summary(self) -> str:
        parts = []
        if self.stale_scores:
            parts.append(counted(self.stale_scores, "stale score"))
        if self.stale_picks:
            parts.append(counted(self.stale_picks, "stale pick"))
        if self.without_opinion:
            parts.append(f"{self.without_opinion:,} without an opinion")
        return ", ".join(parts)


def _state(row: Sequence[Any]) -> State:
    edit, status, twins, jury_run, score, cause, score_stale, ground_run, grounded_id, box, pick_stale = row[8:]
    source = sample_of(row[1:6])
    candidates, listener = row[6:8]
    return State(
        id=row[0],
        source=replace(source, candidates=codec.load_ids(candidates)) if candidates else source,
        listener=listener,
        edit=codec.load(Edit, edit) if edit else NO_EDIT,
        status=status,
        twins=codec.load_ids(twins) if twins else (),
        jury_run=jury_run,
        score=score,
        cause=cause,
        score_stale=Staleness(score_stale) if score_stale else None,
        ground_run=ground_run,
        grounded_id=grounded_id,
        grounded_box=Box.of(json.loads(box)) if box else None,
        pick_stale=Staleness(pick_stale) if pick_stale else None,
    )


class States:
    """The states of one project's samples, and the ways to choose among them."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._wordings_at = lru_cache(2)(lambda scene_id, edition: self._read_wordings(scene_id))

    def select(self, selection: Selection = EVERYTHING) -> list[int]:
        """Return the ids of the selected samples, in the selection's order."""
        return self._limit(matching(selection), selection)

    def _limit(self, matches: Sql, selection: Selection) -> list[int]:
        """Apply a selection's random draw, order and limit."""
        if selection.sample is not None:  # the draw hashes keys, so it is the same in every copy of a project
            lot = "lot(?, (SELECT key FROM samples WHERE id = t.sample_id))"
            matches = Sql(
                f"FROM (SELECT t.* {matches.text} ORDER BY {lot} LIMIT ?) t",
                [*matches.values, selection.seed, selection.sample],
            )
        limit = -1 if selection.limit is None else selection.limit
        sql = f"SELECT t.sample_id {matches.text} ORDER BY {_ORDERS[selection.order]} LIMIT ?"
        return self._db.ids(sql, [*matches.values, limit])

    def select_for_run(self, selection: Selection, run_id: str, finished: Collection[int]) -> list[int]:
        """Select like `select`, but count samples that the run has scored out of the filter towards a limit or draw.

        Otherwise the same command, given again, would go on to further samples and pay for them.
        """
        is_cut = selection.limit is not None or selection.sample is not None
        if not is_cut or selection.run or not finished:
            return self.select(selection)
        now = matching(selection)
        before = matching(selection, states_without(self._db, run_id))
        before.require("t.sample_id IN (SELECT value FROM json_each(?))", json.dumps(list(finished)))
        either = f"SELECT t.sample_id {now.text} UNION SELECT t.sample_id {before.text}"
        return self._limit(Sql(f"FROM states t WHERE sample_id IN ({either})", now.values + before.values), selection)

    def require_known(self, selection: Selection) -> None:
        """Raise if the selection names an unknown scene, file, key or cause, so that a typo is not an empty result."""
        for what, names, sql in (
            ("scene", selection.scenes, "SELECT 1 FROM states WHERE scene_id = ?"),
            ("source file", selection.sources, "SELECT 1 FROM sources WHERE name = ?"),
            ("sample", selection.keys, "SELECT 1 FROM samples WHERE key = ?"),
        ):
            if unknown := [name for name in names if not self._db.value(f"{sql} LIMIT 1", [name])]:
                raise ReviewerError(f"This project has no {what} {unknown[0]!r}. Give its whole name.")
        if unknown := [cause for cause in selection.causes if cause not in CAUSES]:
            raise ReviewerError(f"{unknown[0]!r} is not a cause. They are: {', '.join(CAUSES)}.")

    def read(self, ids: Sequence[int], run: str | None = None) -> Iterator[State]:
        states = states_through(run)
        sql = f"""SELECT s.id, {COLUMNS}, candidates, listener, {_OWN_COLUMNS}
                  FROM json_each(?) j CROSS JOIN samples s ON s.id = j.value
                  CROSS JOIN {states.text} t ON t.sample_id = s.id
                  LEFT JOIN stimuli i ON i.sample_id = s.id ORDER BY j.key"""
        for start in range(0, len(ids), PAGE):
            page = json.dumps(list(ids[start : start + PAGE]))
            yield from map(_state, self._db.rows(sql, [page, *states.values]))

    def each(self, selection: Selection = EVERYTHING) -> Iterator[State]:
        return self.read(self.select(selection), selection.run)

    def _count_by(self, column: str, selection: Selection) -> dict[Any, int]:
        """Count the samples that pass the filters, grouped by a column."""
        matches = matching(selection)
        return dict(self._db.rows(f"SELECT t.{column}, count(*) {matches.text} GROUP BY 1", matches.values))

    def count_statuses(self) -> dict[Status, int]:
        return self._count_by("status", EVERYTHING)

    def count_causes(self, selection: Selection = EVERYTHING) -> dict[Cause | None, int]:
        return self._count_by("cause", selection)

    def count_scores(self, selection: Selection = EVERYTHING) -> dict[float | None, int]:
        return self._count_by("score", selection)

    def count_labels(self) -> dict[str, int]:
        return self._count_by("label", EVERYTHING)

    def count_scenes(self, selection: Selection = EVERYTHING) -> dict[str, int]:
        return self._count_by("scene_id", selection)

    def has_listeners(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM stimuli WHERE listener IS NOT NULL LIMIT 1"))

    def scores_by_scene(self, ids: Collection[int], run: str | None) -> dict[str, list[float | None]]:
        states = states_through(run)
        sql = f"""SELECT t.scene_id, json_group_array(score)
                  FROM json_each(?) CROSS JOIN {states.text} t ON t.sample_id = value GROUP BY 1"""
        rows = self._db.rows(sql, [json.dumps(list(ids)), *states.values])
        return {scene_id: json.loads(scores) for scene_id, scores in rows}

    def scores_by_key(self, selection: Selection = EVERYTHING) -> dict[str, float | None]:
        matches = matching(selection)
        sql = f"SELECT (SELECT key FROM samples WHERE id = t.sample_id), score {matches.text}"
        return dict(self._db.rows(sql, matches.values))

    def standings(self, selection: Selection = EVERYTHING) -> list[Standing]:
        matches = matching(selection)
        sql = f"""SELECT (SELECT key FROM samples WHERE id = t.sample_id), t.scene_id, t.targets, t.status,
                         t.edit IS NOT NULL, t.score {matches.text}"""
        load_ids = cache(codec.load_ids)
        return [
            Standing(key, scene_id, load_ids(targets), status, bool(is_edited), score)
            for key, scene_id, targets, status, is_edited, score in self._db.rows(sql, matches.values)
        ]

    def scenes_by_key(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT key, scene_id FROM samples"))

    def not_above(self, selection: Selection, threshold: float) -> dict[str, Literal["low", "stale", "unscored"]]:
        """Return the selected samples that are not known to score above `threshold`: by key, the reason why."""
        matches = matching(selection)
        matches.require("(score IS NULL OR score_stale IS NOT NULL OR score <= ?)", threshold)
        why = "CASE WHEN score IS NULL THEN 'unscored' WHEN score_stale IS NOT NULL THEN 'stale' ELSE 'low' END"
        sql = f"SELECT (SELECT key FROM samples WHERE id = t.sample_id), {why} {matches.text}"
        return dict(self._db.rows(sql, matches.values))

    def gaps(self) -> Gaps:
        """Count the stale and failed results among the undecided samples."""
        was_asked = "EXISTS (SELECT 1 FROM verdicts WHERE sample_id = states.sample_id)"
        sql = f"""SELECT count(score_stale), count(pick_stale), count(*) FILTER (WHERE score IS NULL AND {was_asked})
                  FROM states WHERE status IN ('pending', 'unsure')"""
        return Gaps(*self._db.rows(sql)[0])

    def decided(self) -> list[int]:
        return self._db.ids("SELECT sample_id FROM states WHERE status != 'pending'")

    def by_scene(self, ids: Sequence[int]) -> list[int]:
        sql = "SELECT sample_id FROM json_each(?) CROSS JOIN states ON sample_id = value ORDER BY scene_id, sample_id"
        return self._db.column(sql, [json.dumps(list(ids))])

    def of_scene(self, scene_id: str) -> list[State]:
        return list(self.read(self._db.column("SELECT sample_id FROM states WHERE scene_id = ?", [scene_id])))

    def scenes_of(self, ids: Collection[int]) -> list[str]:
        """Return the ids of these samples' scenes, ordered by each scene's first sample."""
        sql = "SELECT scene_id FROM json_each(?) CROSS JOIN states ON sample_id = value GROUP BY 1 ORDER BY min(value)"
        return self._db.column(sql, [json.dumps(list(ids))])

    def outlines(self, scene_ids: Sequence[str], run: str | None) -> list[Outline]:
        """Return the outline of every sample in these scenes."""
        states = states_through(run)
        sql = f"""SELECT t.sample_id, t.scene_id, t.targets, t.score FROM {states.text} t
                  WHERE t.scene_id IN (SELECT value FROM json_each(?)) ORDER BY t.sample_id"""
        rows = self._db.rows(sql, [*states.values, json.dumps(list(scene_ids))])
        load_ids = cache(codec.load_ids)
        return [Outline(sample_id, scene_id, load_ids(targets), score) for sample_id, scene_id, targets, score in rows]

    def described(self, scene_id: str) -> list[Described]:
        """Return a scene's descriptions as they were imported, with those that a bundle has left out."""
        sql = """SELECT key, s.targets, description FROM states t JOIN samples s ON id = sample_id WHERE t.scene_id = ?1
                 UNION ALL SELECT key, targets, description FROM other_writers WHERE scene_id = ?1 ORDER BY key"""
        return [Described(key, codec.load_ids(targets), text) for key, targets, text in self._db.rows(sql, [scene_id])]

    def wordings(self, scene_id: str) -> Wordings:
        """Return the wordings of a scene's samples as edited, without the discarded ones."""
        return self._wordings_at(scene_id, self._db.edition())

    def _read_wordings(self, scene_id: str) -> Wordings:
        sql = """SELECT key, wording, t.targets FROM states t JOIN samples ON id = sample_id
                 WHERE t.scene_id = ?1 AND status != 'discarded'
                 UNION ALL SELECT key, wording, targets FROM left_out WHERE scene_id = ?1"""
        load_ids = cache(codec.load_ids)
        return Wordings((key, wording, load_ids(targets)) for key, wording, targets in self._db.rows(sql, [scene_id]))
