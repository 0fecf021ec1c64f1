"""Noticing that requests keep failing, so that a run stops rather than pay for more of the same."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field

from reviewer.llm.faults import MAY_PASS, Kind

FIRST_SAMPLES = 3  # that fail alike before any has succeeded
FIRST_RETRIED = 2  # the same for requests that have been retried, each of which has taken long
IN_A_ROW = 20  # later on
_SETTLED = 100  # replies, after which the settings are taken to be right, even for a step that is seldom reached
_ANY_STEP = ""


@dataclass
class _Streak:
    """The requests that have failed since the last success."""

    has_succeeded: bool = False
    failed: dict[Kind, set[str]] = field(default_factory=lambda: defaultdict(set))  # samples, since the last success


class Streaks:
    """Counts failures in a row, overall and per step, since one step can fail while the others succeed."""

    def __init__(self) -> None:
        self.successes = 0
        self._streaks: dict[str, _Streak] = defaultdict(_Streak)
        self._retried = 0
        self._lock = threading.Lock()

    def succeeded(self, step: str) -> None:
        with self._lock:
            self.successes += 1
            for name in (step, _ANY_STEP):
                self._streaks[name] = _Streak(has_succeeded=True)

    def failed(self, kind: Kind, sample: str, step: str = _ANY_STEP) -> str | None:
        """Count a request that has failed for good. Returns why the run should stop, if it should."""
        with self._lock:
            if kind in MAY_PASS and not self.successes:
                self._retried += 1
                if self._retried >= FIRST_RETRIED:
                    return "The first requests all failed"
            for name in {step, _ANY_STEP}:
                streak = self._streaks[name]
                streak.failed[kind].add(sample)
                is_early = not streak.has_succeeded and self.successes < _SETTLED
                if is_early and len(streak.failed[kind]) >= FIRST_SAMPLES:
                    return "The first requests failed alike"
                if sum(map(len, streak.failed.values())) >= IN_A_ROW:
                    return f"{IN_A_ROW} requests in a row failed"
        return None
