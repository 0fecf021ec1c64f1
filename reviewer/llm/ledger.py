"""A run's record in the project: each call before it is sent and after, and the replies already paid for."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from reviewer.core.run import Progress, Run
from reviewer.core.words import digest
from reviewer.llm.account import NO_BUDGET, Account, Budget
from reviewer.llm.earlier_replies import earlier_request
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import Fault, Kind, RunStopped, fault_in_reply
from reviewer.llm.habits import Habits
from reviewer.llm.question import Answer, AnyAnswer, AnyQuestion, Question, Reply
from reviewer.llm.replies import TokenCounts, read_completion, thought_up_to_the_cap, token_counts
from reviewer.llm.request import RequestBody, RequestSize, cap_of, request_body
from reviewer.llm.servers import claim_address, release_address
from reviewer.store.calls import FREE, CallState, Charge, NewCall
from reviewer.store.project import Project

_REPAIR = "That reply cannot be used: {}. Reply again with only the JSON object that was asked for."


@dataclass(frozen=True)
class Request:
    """A question, written as the server is now known to take it."""

    question: AnyQuestion
    hash: str  # the same however it is written
    body: RequestBody
    recorded: RequestBody  # with its pictures named rather than included
    size: RequestSize


@dataclass(frozen=True)
class Reservation:
    """A call that has been recorded, and for which money is set aside."""

    call_id: str
    sent: RequestBody
    size: RequestSize


class Obstacle(Enum):
    """Why a request is not to be sent."""

    ASKED_ELSEWHERE = auto()  # another process is waiting for its reply, or has just stored that
    NO_MONEY = auto()


@dataclass(frozen=True)
class NoReply:
    """Why a call brought nothing back."""

    reason: str


Call: TypeAlias = Callable[[AnyQuestion], str | NoReply]  # gives the body of a chat completion


def _read(completion: str, question: Question[Reply]) -> Answer[Reply]:
    return read_completion(completion, question.reply_type, question.instructions)


class Ledger:
    """Records each of a run's calls, holds them to its budget, and finds the replies that are stored."""

    def __init__(self, project: Project, run: Run, endpoint: Endpoint, budget: Budget = NO_BUDGET) -> None:
        self.project = project
        self.run = run
        self.endpoint = endpoint
        self.habits = Habits(project, endpoint)
        self.account = Account(project, run.id, endpoint, budget)
        self._has_reached_the_server = False  # by a reply, or by a batch file

    @contextmanager
    def in_use(self, progress: Progress) -> Iterator[str]:
        """Make ready to send calls. Gives the owner under whose name they are to be reserved."""
        self.account.price_earlier_calls()
        has_claimed = claim_address(self.project, self.endpoint)
        with self.project.locks.presence() as owner:
            try:
                yield owner
            finally:
                if has_claimed and not self._has_reached_the_server:
                    release_address(self.project, self.endpoint)
                self._tell_of_picture_limit(progress)
                progress.spent = self.account.spending

    def _tell_of_picture_limit(self, progress: Progress) -> None:
        most = self.habits.most_pictures
        if most < self.endpoint.max_images:
            progress.note(
                f"The server limits the pictures in a request to {most}, so the model sees less of each room. "
                "Once that limit is raised (--limit-mm-per-prompt, in vLLM), set max_images (--max-images) to it."
            )

    def request_hash(self, question: AnyQuestion) -> str:
        return digest(self.endpoint.server, request_body(self.endpoint, question, by_reference=True))

    def request(self, question: AnyQuestion) -> Request:
        """This draws the question's pictures."""
        habits = self.habits.now()
        thinking = self.habits.thinking(habits)
        recorded = request_body(self.endpoint, question, habits.rejected, thinking=thinking, by_reference=True)
        if cap_of(recorded) is None and self.account.budget is not None:
            raise RunStopped("The endpoint takes no limit on a reply's length, so no budget can be held.")
        return Request(
            question=question,
            hash=self.request_hash(question),
            body=request_body(self.endpoint, question, habits.rejected, thinking=thinking),
            recorded=recorded,
            size=RequestSize.of(recorded),
        )

    def is_under_way(self, request_hash: str) -> bool:
        return any(map(self.project.locks.is_present, self.project.calls.senders_of(request_hash)))

    def has_calls_under_way(self) -> bool:
        """In any process that draws on this budget."""
        return any(map(self.project.locks.is_present, self.project.calls.senders_in(self.account.run_ids)))

    def _require_not_in_a_batch(self, request: Request, batch: Path | None) -> None:
        """A request that is out in a batch file has no reply yet, and so would be paid for twice."""
        question = request.question
        files = self.project.staged_calls.files_asking(request.hash, self.account.run_ids, question.key, question.step)
        for file in files:
            if file.exists() and not (batch and batch.parent == file.parent):
                raise RunStopped(
                    f"{question.key} is out in {file}, and would be paid for twice. Take in its results with "
                    f"--batch {file.parent}, or delete that file to give them up."
                )

    def reserve(self, request: Request, owner: str, batch: Path | None = None) -> Reservation | Obstacle:
        """Record a call before it is sent, or before it is written to the file `batch`."""
        calls = self.project.calls
        with self.project.db.writing():
            if calls.reply(request.hash) is not None or self.is_under_way(request.hash):
                return Obstacle.ASKED_ELSEWHERE
            self._require_not_in_a_batch(request, batch)
            self._has_reached_the_server |= batch is not None
            dollars = self.account.most_cost(request.size, cap_of(request.recorded))
            if not self.account.allows(dollars):
                return Obstacle.NO_MONEY
            call = NewCall(
                run_id=self.run.id,
                key=request.question.key,
                step=request.question.step,
                request_hash=request.hash,
                request=json.dumps(request.recorded),
                cost=dollars,
                owner=owner,
                batch=str(batch) if batch else None,
            )
            return Reservation(calls.open(call), request.recorded, request.size)

    def _at_most(self, reservation: Reservation) -> Charge:
        return Charge(self.account.most_cost(reservation.size, cap_of(reservation.sent)))

    def record_fault(self, reservation: Reservation, fault: Fault) -> None:
        with self.project.db.writing():
            charge = self._at_most(reservation) if fault.may_be_billed else FREE
            self.project.calls.close(reservation.call_id, "failed", charge, reply=None, error=fault.words)

    def _fault_behind(self, reservation: Reservation, completion: str, tokens: TokenCounts | None) -> Fault | None:
        """Where a reply is no answer through the server's settings or ours, and so is not the model's to mend."""
        if tokens and self.habits.was_cut(reservation.size, tokens.input):
            return Fault(Kind.PROMPT_CUT, f"the server cut the prompt to {tokens.input:,} tokens")
        if thought_up_to_the_cap(completion):
            cap = cap_of(reservation.sent)
            limit = f"all {cap:,} tokens of its reply" if cap else "its whole reply"
            return Fault(Kind.THINKING, f"the model used {limit} to think")
        return None

    def record_reply(
        self, reservation: Reservation, completion: str, question: AnyQuestion | None = None
    ) -> Fault | None:
        """Store and charge what came with HTTP 200, and return the fault if it is no answer after all."""
        tokens = token_counts(completion)
        error = fault_in_reply(completion, reservation.sent)
        fault = error or self._fault_behind(reservation, completion, tokens)
        state: CallState = "failed" if fault else "answered"
        problem = fault.words if fault else None
        self._has_reached_the_server = True
        if not fault and question and (problem := _read(completion, question).failure):
            state = "unusable"
        with self.project.db.writing():
            charge = FREE if error else self._at_most(reservation)
            if tokens:
                charge = self.account.charge(tokens)
            self.project.calls.close(reservation.call_id, state, charge, reply=completion, error=problem)
            if not error and self.habits.learn_counts(reservation.size, cap_of(reservation.sent), tokens):
                self.account.revise_uncounted_calls()
        return fault

    def answer(self, question: Question[Reply], call: Call, *, give_up: bool = True) -> Answer[Reply]:
        """From a stored reply if there is one, else from `call`. An unusable reply gets one attempt at repair.

        Where that is unusable too, both leave the cache, unless `give_up` is off.
        """
        first = self._attempt(question, call)
        if isinstance(first, NoReply):
            return Answer(failure=first.reason)
        if first.failure is None or not question.repair:
            return first
        second = self._attempt(question.followed_by(first.text or "", _REPAIR.format(first.failure)), call)
        if isinstance(second, NoReply):  # the first reply stays in the cache, and the next run tries to repair it
            return Answer(failure=second.reason)
        if second.failure is None:
            return second
        both = replace(second, request_hashes=first.request_hashes + second.request_hashes)
        if give_up:
            self.give_up([both])
        return both

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        """Take the replies behind these answers out of the cache."""
        self.project.calls.give_up([request_hash for answer in answers for request_hash in answer.request_hashes])

    def _attempt(self, question: Question[Reply], call: Call) -> Answer[Reply] | NoReply:
        request_hash = self.request_hash(question)
        completion = self.project.calls.reply(request_hash)
        if completion is None and (earlier := earlier_request(self.project, self.run, self.endpoint, question)):
            request_hash = earlier
            completion = self.project.calls.reply(earlier)
        if completion is None:
            outcome = call(question)
            if isinstance(outcome, NoReply):
                return outcome
            completion = outcome
        return replace(_read(completion, question), request_hashes=(request_hash,))
