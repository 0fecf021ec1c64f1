"""Doing work in parallel: computing in processes, and waiting in threads.

The threads do not use concurrent.futures, which joins them at exit: Ctrl-C would hang until every call had returned.
"""

import gc
import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import Any, TypeVar

from reviewer.core.errors import FatalError

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 8
_AHEAD = 6  # items waiting for each worker
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at the usual 700, a worker spends a tenth of its time looking for garbage


def cores() -> int:
    """Return how many worker processes to use. A process that is itself a pool's worker may start none."""
    if multiprocessing.current_process().daemon:
        return 1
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


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Keep a new worker from running the user's script again, as it would to import the parent's main module."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def in_processes(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Results in order. Only a few items are taken ahead, so memory does not grow with their number."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve_the_parent)
    try:
        pending: deque[Future[R]] = deque()
        for item in items:
            with _main_module_hidden():  # a submission may start a worker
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


_ENDED = object()  # stands for the end of the items, and for a worker that has ended
_LONGEST_WAIT = 0.2  # seconds; Windows delivers Ctrl-C only between waits


def _until_all_ended(results: queue.SimpleQueue[Any], workers: int) -> Iterator[Any]:
    while workers:
        try:
            result = results.get(timeout=_LONGEST_WAIT)
        except queue.Empty:
            continue
        if result is _ENDED:
            workers -= 1
        else:
            yield result


def in_threads(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Results as they come. After an error no further item is begun, and it is raised once all have ended."""
    remaining = iter(items)
    taking = threading.Lock()
    results: queue.SimpleQueue[Any] = queue.SimpleQueue()
    errors: list[BaseException] = []

    def worker() -> None:
        try:
            while not errors:
                with taking:
                    item: Any = next(remaining, _ENDED)
                if item is _ENDED:
                    break
                results.put(work(item))
        except BaseException as error:
            errors.append(error)
        finally:
            results.put(_ENDED)

    for _ in range(workers):
        threading.Thread(target=worker, daemon=True).start()
    try:
        yield from _until_all_ended(results, workers)
    except BaseException as error:  # Ctrl-C, or a caller that wants no more: this stops the workers too
        errors.append(error)
        raise
    if errors:
        raise errors[0]
