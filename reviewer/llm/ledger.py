"""A run's record in the project: each call before it is sent and after, and the replies already paid for."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from itertools import dropwhile
from pathlib import Path

from reviewer.core.results.run import Progress, Run
from reviewer.core.words import digest
from reviewer.llm.account import NO_BUDGET, Account, Budget
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import Fault, Kind, RunStopped, fault_in_reply
from reviewer.llm.habits import Habits
from reviewer.llm.question import AnyAnswer, AnyQuestion, MessageBody
from reviewer.llm.replies import TokenCounts, ran_on_in_whitespace, read_completion, thought_up_to_the_cap, token_counts
from reviewer.llm.request import SCHEMA, RequestBody, RequestSize, cap_of, request_body
from reviewer.llm.servers import claim_address, release_address
from reviewer.store.project import Project
from reviewer.store.tables.calls import FREE, CallState, Charge, NewCall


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


def _text_of(message: MessageBody) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n\n".join(part["text"] for part in content if part["type"] == "text")


def _after_the_opening(body: RequestBody) -> list[MessageBody]:
    """Return the messages from the model's first reply on. Templates write none of those."""
    return list(dropwhile(lambda message: message["role"] != "assistant", body["messages"]))


def _asks_the_same(earlier: RequestBody, now: RequestBody, question: AnyQuestion) -> bool:
    """Whether two requests differ only in what the templates wrote."""
    return (
        earlier.get("seed", 0) == question.repeat
        and _after_the_opening(earlier) == _after_the_opening(now)
        and _text_of(earlier["messages"][-1]).endswith(question.subject)
    )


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
        """Prepare to send calls, and yield the owner under whose name they are to be reserved."""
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

    def request(self, question: AnyQuestion, without: str | None = None) -> Request:
        """Write a question as a request, with one more part left out if that is named. This renders its pictures."""
        habits = self.habits.now()
        rejected = [*habits.rejected, without] if without else habits.rejected
        thinking = self.habits.thinking(habits)
        recorded = request_body(self.endpoint, question, rejected, thinking=thinking, by_reference=True)
        if cap_of(recorded) is None and self.account.budget is not None:
            raise RunStopped("The endpoint takes no limit on a reply's length, so no budget can be held.")
        return Request(
            question=question,
            hash=self.request_hash(question),
            body=request_body(self.endpoint, question, rejected, thinking=thinking),
            recorded=recorded,
            size=RequestSize.of(recorded),
        )

    def is_under_way(self, request_hash: str) -> bool:
        return any(map(self.project.locks.is_present, self.project.calls.senders_of(request_hash)))

    def has_calls_under_way(self) -> bool:
        """Return whether any process that draws on this budget is waiting for a reply."""
        return any(map(self.project.locks.is_present, self.project.calls.senders_in(self.account.run_ids)))

    def _require_not_in_a_batch(self, request: Request, batch: Path | None) -> None:
        """Stop the run if a request is already out in a batch file, since it would be paid for twice."""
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
        """Detect a cut prompt, or a reply lost to thinking or whitespace. The model cannot repair those."""
        if tokens and self.habits.was_cut(reservation.size, tokens.input):
            return Fault(Kind.PROMPT_CUT, f"the server cut the prompt to {tokens.input:,} tokens")
        if SCHEMA in reservation.sent and ran_on_in_whitespace(completion):
            return Fault(Kind.WHITESPACE, "under the JSON schema, the model wrote whitespace up to the token limit")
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
        if not fault and question:
            problem = read_completion(completion, question.reply_type, question.instructions).failure
            state = "unusable" if problem else "answered"
        with self.project.db.writing():
            charge = FREE if error else self._at_most(reservation)
            if tokens:
                charge = self.account.charge(tokens)
            self.project.calls.close(reservation.call_id, state, charge, reply=completion, error=problem)
            if not error and self.habits.learn_counts(reservation.size, cap_of(reservation.sent), tokens):
                self.account.revise_uncounted_calls()
        return fault

    def stored_reply(self, question: AnyQuestion) -> tuple[str, str] | None:
        """Return the request hash and the completion of a cached reply to a question, if there is one."""
        calls = self.project.calls
        request_hash = self.request_hash(question)
        completion = calls.reply(request_hash)
        if completion is None and (earlier := self._hash_under_earlier_prompts(question)):
            request_hash = earlier
            completion = calls.reply(earlier)
        return None if completion is None else (request_hash, completion)

    def _hash_under_earlier_prompts(self, question: AnyQuestion) -> str | None:
        """Find a request that this run paid for before an upgrade reworded the question."""
        calls = self.project.calls.unused_replies(self.run, question.key, question.step) if question.key else []
        for call in reversed(calls):
            now = request_body(self.endpoint, question, by_reference=True)
            if _asks_the_same(json.loads(call.request), now, question):
                return call.request_hash
        return None

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        """Take the replies behind these answers out of the cache."""
        self.project.calls.give_up([request_hash for answer in answers for request_hash in answer.request_hashes])
