"""Made-up datasets whose truth is known, in which rows share objects and rooms, and a curator who errs."""

from typing import NamedTuple

import numpy as np

from reviewer.core.decisions.audit import Answer, Audit
from reviewer.curation.audits.audit import draw_strata
from reviewer.store.tables.states import Standing

ROWS_AN_OBJECT = 5


class Dataset(NamedTuple):
    rooms: np.ndarray
    toxic: np.ndarray
    first: np.ndarray  # the scores of two juries
    second: np.ndarray

    def rows(self):
        return {
            str(key): Standing(str(key), f"room{room}", (key // ROWS_AN_OBJECT,), "pending", False, float(score))
            for key, (room, score) in enumerate(zip(self.rooms, self.first, strict=True))
        }


def dataset(rng, rooms, objects_a_room=6):
    """About three rows in ten are toxic. Rooms and objects differ in that, and in how they mislead each jury."""
    room = np.repeat(np.arange(rooms), objects_a_room * ROWS_AN_OBJECT)
    thing = np.arange(len(room)) // ROWS_AN_OBJECT

    def shared(by_room, by_object):
        return rng.normal(0, by_room, rooms)[room] + rng.normal(0, by_object, thing[-1] + 1)[thing]

    toxic = rng.logistic(size=len(room)) + shared(1, 1) > 1.2
    first, second = (np.where(toxic, 2.2, 7.5) + shared(1, 1) + rng.normal(0, 1.7, len(room)) for _ in range(2))
    return Dataset(room, toxic, first.clip(0, 10).round(), second.clip(0, 10).round())


def audit_of(rows, draw):
    return Audit("", "", "", draw.threshold, draw.seed, draw_strata(rows.values(), draw))


def answers_of(audit, truth, rng, slips=0.0):
    """A reader slips now and then. A second look sets nine in ten of the false misses right."""
    answers = {}
    for key in audit.keys:
        is_miss = truth[key] != (rng.random() < slips)
        answers[key] = Answer(is_miss, is_overturned=is_miss and not truth[key] and rng.random() < 0.9)
    return answers
