"""The contents of the queue's list, read lazily from the project."""

from dataclasses import dataclass

from reviewer.core.choices import Status
from reviewer.core.errors import ReviewerError
from reviewer.curation.cases import blind
from reviewer.gui.state.review import Review
from reviewer.store.tables.states import State

_PAGE = 40  # rows that are read at once
_PAGES_CACHED = 20


@dataclass(frozen=True)
class RowScore:
    """A sample's score, with the engine that gave it, unless that is the leading one."""

    value: float | None
    engine: str
    is_stale: bool


@dataclass(frozen=True)
class QueueRow:
    """One sample in the list. A hidden one has only its description and scene."""

    description: str
    scene_id: str
    label: str
    status: Status
    is_done: bool
    score: RowScore | None


class QueueRows:
    """The rows of a review's queue, with a cache of the last few pages."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._engines: dict[str | None, str] = {}
        self._pages: dict[int, list[QueueRow]] = {}

    def forget(self) -> None:
        """Clear the cache. Call it after a decision."""
        self._pages = {}

    def reset(self) -> None:
        """Clear the cache and reread the runs' names. Call it after the queue has changed or a run has ended."""
        self.forget()
        runs = self._review.project.runs
        leading = [run.name for run in runs.in_use()[:1]]
        self._engines = {run.id: run.name for run in runs.all("jury") if run.name not in leading}

    def row(self, position: int) -> QueueRow | None:
        """Return the row at a position, or None while the project is locked. A later call tries again."""
        number, offset = divmod(position, _PAGE)
        if number not in self._pages:
            try:
                self._pages[number] = self._read_page(number)
            except ReviewerError:
                return None
            if len(self._pages) > _PAGES_CACHED:
                del self._pages[next(iter(self._pages))]
        page = self._pages[number]
        return page[offset] if offset < len(page) else None

    def _read_page(self, number: int) -> list[QueueRow]:
        queue = self._review.queue
        ids = queue.ids[number * _PAGE : (number + 1) * _PAGE]
        return [self._row_of(state) for state in self._review.project.states.read(ids, queue.spec.selection.run)]

    def _row_of(self, state: State) -> QueueRow:
        queue = self._review.queue
        score = None
        if queue.hides(state.id):
            state = blind.concealed(state, self._review.queue.edit_to_read(state))
        else:
            score = RowScore(state.score, self._engines.get(state.jury_run, ""), is_stale=state.score_stale is not None)
        return QueueRow(
            description=state.sample.description,
            scene_id=state.source.scene_id,
            label=state.source.label,
            status=state.status,
            is_done=state.id not in queue.open,
            score=score,
        )
