"""Asking a live endpoint: many calls at once, within a budget, with retries."""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from reviewer.core.results.run import Progress
from reviewer.core.system.parallel import in_threads
from reviewer.llm.askers import CachingAsker, NoReply
from reviewer.llm.client import Client
from reviewer.llm.faults import (
    ENDS_THE_RUN,
    MAY_PASS,
    BudgetReached,
    Fault,
    Kind,
    RunStopped,
    TooManyPictures,
    explained,
)
from reviewer.llm.ledger import Ledger, Obstacle, Request, Reservation
from reviewer.llm.question import Answer, AnyAnswer, AnyQuestion, Question, Reply
from reviewer.llm.replies import read_completion
from reviewer.llm.request import SCHEMA, SYSTEM_ROLE, cap_of
from reviewer.llm.slots import Slot, Slots
from reviewer.llm.streaks import Streaks
from reviewer.store.tables.calls import now

BACK_OFF = 0.5  # seconds before the first retry; it doubles
MAX_WAIT = 600.0  # seconds; a longer pause stops the run
_JITTER = (0.75, 1)  # the share of a back-off that is waited, so that threads do not all retry at once
_LOOK_AGAIN = 0.1  # seconds between looks at a cancellation, or at what another process is doing
_FEWER_AT_ONCE = (
    "The server's context overflowed with several requests in it, so fewer are sent at once. "
    "To spare the lost work, raise its context size or lower --concurrency."
)


class Runner(CachingAsker):
    """An `Asker` that calls the endpoint for what the ledger lacks. Many threads may use it at once."""

    def __init__(self, ledger: Ledger, progress: Progress, owner: str) -> None:
        super().__init__(ledger)
        self._progress = progress
        self._most_pictures = ledger.habits.most_pictures
        self._owner = owner
        self._endpoint = ledger.endpoint
        self._client = Client(ledger.endpoint)
        self._started = now()
        self._streaks = Streaks()
        self._slots = Slots(ledger.endpoint.concurrency)
        self._changed = threading.Condition()  # a call has ended, or the run has stopped
        self._stop: RunStopped | None = None
        self._first_call = threading.Lock()
        self._kinds_answered: set[bool] = set()  # whether they had pictures
        self._has_taken_a_system_role = False
        self._same_request: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def ask(self, questions: Sequence[Question[Reply]]) -> list[Answer[Reply]]:
        def numbered_answer(index: int) -> tuple[int, Answer[Reply]]:
            return index, self._ask_one(questions[index])

        indices = range(len(questions))
        answers = dict(in_threads(numbered_answer, indices, len(questions)))
        return [answers[index] for index in indices]

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        self._ledger.give_up(answers)
        last = answers[-1]
        if last.failure and last.request_hashes:
            self._count_failure(Fault(Kind.UNUSABLE, last.failure), answers[0].request_hashes[0])

    def stop(self, reason: RunStopped) -> RunStopped:
        """Send nothing more, and return the first reason that was given. Calls in flight are still recorded."""
        with self._changed:
            self._stop = self._stop or reason
            self._changed.notify_all()
        return type(self._stop)(str(self._stop))

    def close(self) -> None:
        self.stop(RunStopped("Stopped."))
        self._client.close()

    def _require_going_on(self) -> None:
        if self._progress.cancelled or self._stop:
            raise self.stop(RunStopped("Cancelled."))

    def _ask_one(self, question: Question[Reply]) -> Answer[Reply]:
        request_hash = self._ledger.request_hash(question)
        with self._same_request[request_hash]:  # two samples may ask the same; the second finds it stored
            answer = self._answer(question)
            repair_failed = answer.is_unusable and question.repair
            if repair_failed:
                self._ledger.give_up([answer])
        self._same_request.pop(request_hash, None)
        if not answer.is_fresh:  # a stored reply says nothing of how the server is now
            return answer
        if answer.failure is None:
            self._streaks.succeeded(question.step)
        elif repair_failed:
            self._count_failure(Fault(Kind.UNUSABLE, answer.failure), request_hash, question)
        return answer

    def _count_failure(self, fault: Fault, request_hash: str, question: AnyQuestion | None = None) -> None:
        """Stop the run after too many failures in a row. Requests that had failed in an earlier run do not count."""
        if fault.kind not in MAY_PASS and self._ledger.project.calls.failures(request_hash, before=self._started):
            return
        if question:
            reason = self._streaks.failed(fault.kind, question.key or request_hash, question.step)
        else:
            reason = self._streaks.failed(fault.kind, request_hash)
        if reason:
            raise self.stop(RunStopped(f"{reason}: {explained(fault, self._endpoint)}."))

    @contextmanager
    def _alone_at_first(self, question: AnyQuestion) -> Iterator[None]:
        """Send calls one at a time until one is answered, so that a bad setting shows once and not 32 times."""
        kind = bool(question.pictures)
        if kind not in self._kinds_answered:
            with self._first_call:
                if kind not in self._kinds_answered:
                    name = f"first call to {self._endpoint.base_url}"
                    with self._ledger.project.locks.held(name, self._require_going_on):
                        yield
                    return
        yield

    def _call(self, question: AnyQuestion) -> str | NoReply:
        with self._alone_at_first(question):
            outcome = self._with_retries(question, self._endpoint.retries)
            if isinstance(outcome, Fault):
                outcome = self._worked_around(question, outcome)
            if isinstance(outcome, Fault):
                return self._no_reply(question, outcome)
            self._kinds_answered.add(bool(question.pictures))
            self._has_taken_a_system_role |= question.has_system_message
            return outcome

    def _worked_around(self, question: AnyQuestion, fault: Fault) -> str | Fault:
        """Ask once more without the part of the request that may be to blame, and remember that if it helps."""
        habits = self._ledger.habits
        if fault.kind is Kind.WHITESPACE:
            outcome = self._with_retries(question, self._endpoint.retries, without=SCHEMA)
            # A weak model may need the schema more than it suffers from it.
            if isinstance(outcome, str) and read_completion(outcome, question.reply_type, question.instructions).reply:
                habits.leave_out(SCHEMA)
            return outcome
        if self._may_be_the_system_role(question, fault):
            outcome = self._with_retries(question, 0, without=SYSTEM_ROLE)
            if isinstance(outcome, str):
                habits.leave_out(SYSTEM_ROLE)
                return outcome
        return fault

    def _may_be_the_system_role(self, question: AnyQuestion, fault: Fault) -> bool:
        """Return whether the chat template may have failed. Some servers then say only "Internal Server Error"."""
        is_unexplained = fault.kind in (Kind.SERVER_ERROR, Kind.OTHER) and not fault.may_be_billed
        was_sent = question.has_system_message and SYSTEM_ROLE not in self._ledger.habits.now().rejected
        return is_unexplained and was_sent and not self._has_taken_a_system_role

    def _with_retries(self, question: AnyQuestion, most_retries: int, without: str | None = None) -> str | Fault:
        retries = 0
        while True:
            self._require_going_on()
            successes = self._streaks.successes
            request = self._ledger.request(question, without)
            outcome = self._send(request)
            if isinstance(outcome, str) or outcome.kind is Kind.WHITESPACE:
                return outcome
            if outcome.kind is Kind.CONTEXT_FULL:  # no retry is used up, since fewer go at once each time
                continue
            if self._ledger.habits.adapt_to(outcome, request.recorded):
                if outcome.kind is Kind.TOO_MANY_PICTURES:
                    has_learned = self._ledger.habits.most_pictures < self._most_pictures
                    stop = TooManyPictures if has_learned else RunStopped
                    raise self.stop(stop(f"{explained(outcome, self._endpoint)}."))
                continue
            if outcome.kind not in MAY_PASS or retries >= most_retries:
                return outcome
            self._back_off(outcome, retries)
            only_waits_its_turn = outcome.kind is Kind.RATE_LIMIT and self._streaks.successes > successes
            if not only_waits_its_turn:
                retries += 1

    def _back_off(self, fault: Fault, retries: int) -> None:
        wait = fault.wait
        if wait is None:
            wait = BACK_OFF * 2**retries * random.uniform(*_JITTER)
        if wait > MAX_WAIT:
            reason = f"The endpoint asks for a pause of {wait / 60:.0f} minutes ({fault.words}). Run again after that."
            raise self.stop(RunStopped(reason))
        until = time.monotonic() + wait
        while wait > 0:
            self._require_going_on()
            time.sleep(min(wait, _LOOK_AGAIN))
            wait = until - time.monotonic()

    def _no_reply(self, question: AnyQuestion, fault: Fault) -> NoReply:
        reason = explained(fault, self._endpoint)
        is_a_bad_key = fault.kind is Kind.FORBIDDEN and not self._kinds_answered
        if fault.kind in ENDS_THE_RUN or fault.kind is Kind.UNREACHABLE or is_a_bad_key:
            raise self.stop(RunStopped(f"The run has stopped: {reason}."))
        self._count_failure(fault, self._ledger.request_hash(question), question)
        return NoReply(reason)

    def _out_of_money(self, request: Request) -> BudgetReached:
        account = self._ledger.account
        cap = cap_of(request.recorded)
        most = self._ledger.habits.most_tokens(request.size, cap)
        spending = account.spending
        assert spending is not None
        reason = f"The next call could pass the budget of ${account.budget:g} ({spending.in_words()})."
        if most.output > self._endpoint.max_tokens:
            reason += f" The model thinks past max_tokens, so {most.output:,} tokens are set aside for each reply."
        return BudgetReached(f"{reason} Raise the budget to go on.")

    def _reserve(self, request: Request) -> Reservation | None:
        """Set money aside for a call, waiting if need be. Returns None if another process has asked the same."""
        with self._changed:
            while True:
                self._require_going_on()
                outcome = self._ledger.reserve(request, self._owner)
                if outcome is Obstacle.NO_MONEY and self._ledger.has_calls_under_way():
                    self._changed.wait(_LOOK_AGAIN)  # they usually cost less than was set aside
                    continue
                if outcome is Obstacle.NO_MONEY:  # the last of them may have ended just now
                    outcome = self._ledger.reserve(request, self._owner)
                if outcome is Obstacle.NO_MONEY:
                    raise self.stop(self._out_of_money(request))
                return outcome if isinstance(outcome, Reservation) else None

    def _send(self, request: Request) -> str | Fault:
        """Make one recorded call, or wait for the reply to another process's identical one."""
        while True:
            with self._slots.taken() as slot:
                if reservation := self._reserve(request):
                    return self._allowing_for_others(self._send_reserved(request, reservation), slot)
            while self._ledger.is_under_way(request.hash):
                self._require_going_on()
                time.sleep(_LOOK_AGAIN)
            completion = self._ledger.project.calls.reply(request.hash)
            if completion is not None:
                return completion

    def _allowing_for_others(self, outcome: str | Fault, slot: Slot) -> str | Fault:
        """Send fewer calls at once after a full context. A request is too long only if it fills the context alone."""
        if isinstance(outcome, str):
            self._slots.answered()
        elif outcome.kind is Kind.CONTEXT_FULL:
            if slot.most_at_once == 1:
                return replace(outcome, kind=Kind.TOO_LONG)
            self._slots.overflowed(slot)
            self._progress.note(_FEWER_AT_ONCE)
        return outcome

    def _send_reserved(self, request: Request, reservation: Reservation) -> str | Fault:
        try:
            outcome = self._client.send(request.body)
            if isinstance(outcome, Fault):
                self._ledger.record_fault(reservation, outcome)
                return outcome
            return self._ledger.record_reply(reservation, outcome, request.question) or outcome
        except Exception as error:  # its call stays open, and others would wait for it for ever
            raise self.stop(RunStopped(f"A reply could not be recorded: {error}")) from error
        finally:
            with self._changed:
                self._changed.notify_all()
