"""Parallel maps: process pools for computing, and threads for waiting on calls.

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
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at the default of 700, a worker spends a tenth of its time in gc

_ENDED = object()  # a sentinel for the end of the items, and for a worker that has ended
_LONGEST_WAIT = 0.2  # seconds; Windows delivers Ctrl-C only between waits


def cores() -> int:
    """Return how many worker processes to use. A process that is itself a pool's worker may start none."""
    if multiprocessing.current_process().daemon:
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MAX_WORKERS, usable or 1)


def _set_up_worker() -> None:
    """Set up a worker process to collect garbage rarely, ignore Ctrl-C, and exit if its parent is killed."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _run_as_worker(work: Callable[[], object]) -> None:
    _set_up_worker()
    work()


def start_process(work: Callable[[], object]) -> BaseProcess:
    """Start a process for work that leaves its result on disk. The caller watches it, and may terminate it."""
    process = multiprocessing.get_context("spawn").Process(target=_run_as_worker, args=(work,), daemon=True)
    process.start()
    return process


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Hide `__main__`, so that a spawned worker does not import the user's script and run it again."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def in_processes(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Map `work` over `items` in a process pool, in order. Only a few are queued ahead, so memory stays bounded."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_up_worker)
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
            "A worker process was killed, perhaps for lack of memory. Run the same command again to resume."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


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
    """Map `work` over `items` in threads, unordered. An error stops new items, and is raised once all threads end."""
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
    except BaseException as error:  # Ctrl-C, or the caller closed the iterator: stop the workers too
        errors.append(error)
        raise
    if errors:
        raise errors[0]
