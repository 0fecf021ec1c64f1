"""Searching a queue for the samples that are still open. A position is an index into `queue.ids`."""

from collections.abc import Iterable
from itertools import chain

from reviewer.curation.queues import Queue
from reviewer.store.project import Project

_LOOK_AHEAD = 80  # samples or line-ups that are searched for the next scene


def first_open(queue: Queue, positions: Iterable[int]) -> int | None:
    if not queue.open:
        return None
    return next((position for position in positions if queue.ids[position] in queue.open), None)


def next_open(queue: Queue, start: int) -> int | None:
    """Return the first open position from `start` on, wrapping around the end of the queue."""
    return first_open(queue, chain(range(start, len(queue.ids)), range(start)))


def next_scene_id(project: Project, queue: Queue, position: int, current: str | None) -> str | None:
    """Return the next scene other than `current` that has an open sample, so that it can be preloaded."""
    index = queue.lineup_index(position)
    if index is None:
        ahead = [sample_id for sample_id in queue.ids[position + 1 : position + _LOOK_AHEAD] if sample_id in queue.open]
        scene_ids = (state.source.scene_id for state in project.states.read(ahead))
    else:
        lineups = queue.lineups[index : index + _LOOK_AHEAD]
        scene_ids = (lineup.scene_id for lineup in lineups if not queue.open.isdisjoint(lineup.ids))
    return next((scene_id for scene_id in scene_ids if scene_id != current), None)
