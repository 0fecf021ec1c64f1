"""What all the screens of an open project share: the queue, the sample in hand, undo, and news."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from reviewer.core.choices import Action
from reviewer.core.errors import ReviewerError
from reviewer.core.words import counted
from reviewer.curation.correcting import ObjectChanges
from reviewer.curation.listing import object_line, object_now
from reviewer.curation.queues import Queue, Rest
from reviewer.curation.review import Review
from reviewer.curation.undoing import Step
from reviewer.gui.state.events import Event


class ProjectModel:
    """A review that says when it has changed, and turns a failure to save into a message on screen."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.project = review.project
        self.problem = ""  # why the last wish was not carried out

        self.queue_changed: Event[[]] = Event()  # another queue is in use
        self.queue_grew: Event[[]] = Event()  # its other rooms have been put after the first
        self.moved: Event[[]] = Event()  # the curator went to a sample, or a decision took them there
        self.recorded: Event[[]] = Event()  # what has been read is out of date; one of the others follows
        self.decided: Event[[]] = Event()  # decisions were recorded or withdrawn
        self.refreshed: Event[[]] = Event()  # a run has added results
        self.scenes_changed: Event[[]] = Event()  # or the places of their files
        self.problem_changed: Event[[]] = Event()
        self.news: Event[[str]] = Event()

    def complain(self, problem: str) -> None:
        self.problem = problem
        self.problem_changed.emit()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """If the project cannot be written, the sample and the edit stay on screen with the reason."""
        try:
            yield
        except ReviewerError as error:
            self.complain(f"Not saved. {error}")

    def use(self, queue: Queue, key: str | None = None) -> None:
        self.review.keep_draft()
        self.review.use(queue, key)
        self._announce_queue()

    def add_the_rest(self, rest: Rest) -> None:
        self.review.queue = self.review.queue.with_the_rest(rest)
        self.queue_grew.emit()

    def _announce_queue(self) -> None:
        self.complain("")
        self.recorded.emit()
        self.queue_changed.emit()

    def refresh(self) -> None:
        self.review.refresh()
        self.recorded.emit()
        self.refreshed.emit()

    def keep_draft(self) -> None:
        with self.saving():
            self.review.keep_draft()

    def go(self, position: int) -> None:
        with self.saving():
            self.review.keep_draft()
            self.review.go(position)
            self._arrive()

    def go_by(self, shift: int) -> None:
        self.go(self.review.position + shift)

    def go_to_next_open(self) -> None:
        with self.saving():
            self.review.keep_draft()
            self.review.advance()
            self._arrive()

    def _arrive(self) -> None:
        self.complain("")
        self.moved.emit()

    def announce_decision(self, news: str) -> None:
        """For whoever has just had the review record something."""
        self.recorded.emit()
        self._arrive()
        self.decided.emit()
        self.news.emit(news if self.review.queue.open else f"{news} This queue is finished.")

    def bulk_ids(self, selected: Sequence[int]) -> list[int]:
        """What one decision for many is about: the selected rows if there are several, else all that are open."""
        queue = self.review.queue
        if queue.spec.is_blind:
            raise ReviewerError("Blind answers are given one at a time.")
        if len(selected) > 1:
            return list(selected)
        return [sample_id for sample_id in (*queue.ids, *queue.unsorted) if sample_id in queue.open]

    def decide_many(self, ids: Sequence[int], action: Action, reason: str | None) -> None:
        with self.saving():
            count = self.review.decide_many(ids, action, reason)
            news = f"Saved: {action} for {counted(count, 'sample')}."
            if count < len(ids):
                news += f" Left open, with an unfinished edit: {len(ids) - count:,}."
            self.announce_decision(news)

    def undo(self) -> None:
        self._reverse(self.review.undo, "Undid")

    def redo(self) -> None:
        self._reverse(self.review.redo, "Redid")

    def _reverse(self, reverse: Callable[[], Step | None], verb: str) -> None:
        with self.saving():
            step = reverse()
            if step and step.corrections:
                self._announce_correction(f"{verb} {step}.")
            elif step:
                self.announce_decision(f"{verb} {step}.")

    def correct(self, scene_id: str, object_id: int, changes: ObjectChanges, *, ruling: bool = False) -> None:
        with self.saving():
            open_before = set(self.review.queue.open)
            self.review.correct(scene_id, object_id, changes, ruling=ruling)
            open_now = self.review.queue.open
            news = f"Saved: {object_line(object_now(self.project, scene_id, object_id))}."
            if open_now != open_before:
                news += (
                    f" That settles {len(open_before - open_now):,} and opens {len(open_now - open_before):,} samples."
                )
            self._announce_correction(news)

    def _announce_correction(self, news: str) -> None:
        self._announce_queue()
        self.news.emit(news)
