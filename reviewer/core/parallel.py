"""Spreading work that only computes over the processor's cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import TypeVar

from reviewer.core.errors import FatalError

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 8
_AHEAD = 6  # items waiting for each worker
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at the usual 700, a worker spends a tenth of its time looking for garbage


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MAX_WORKERS, usable or 1)


def _serve_the_parent() -> None:
    """Ctrl-C is the parent's to deal with, and a parent that is killed must leave no worker behind."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _work_for_the_parent(work: Callable[[], object]) -> None:
    _serve_the_parent()
    work()


def start_process(work: Callable[[], object]) -> BaseProcess:
    """For work that leaves its result on disk. The caller watches the process, and may end it."""
    process = multiprocessing.get_context("spawn").Process(target=_work_for_the_parent, args=(work,), daemon=True)
    process.start()
    return process


def in_processes(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Results in order. Only a few items are taken ahead, so memory does not grow with their number."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve_the_parent)
    try:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _AHEAD * workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    except BrokenExecutor:
        raise FatalError(
            "A worker process was killed, perhaps for want of memory. The same command goes on from there."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
