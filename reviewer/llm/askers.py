"""Answering questions from the cache of stored replies, with one attempt to repair a reply that cannot be used."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Answer, AnyAnswer, AnyQuestion, Question, Reply
from reviewer.llm.replies import read_completion

_REPAIR = "That reply cannot be used: {}. Reply again with only the JSON object that was asked for."


@dataclass(frozen=True)
class NoReply:
    """The reason why a call brought nothing back."""

    reason: str


class CachingAsker(ABC):
    """An `Asker` that looks in the ledger first. A subclass says what happens when a reply is not there."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @abstractmethod
    def _call(self, question: AnyQuestion) -> str | NoReply:
        """Return the body of a chat completion for a question that has no stored reply."""

    def _attempt(self, question: Question[Reply]) -> Answer[Reply]:
        stored = self._ledger.stored_reply(question)
        request_hash, completion = stored or (self._ledger.request_hash(question), self._call(question))
        if isinstance(completion, NoReply):
            return Answer(failure=completion.reason)
        answer = read_completion(completion, question.reply_type, question.instructions)
        return replace(answer, request_hashes=(request_hash,), is_fresh=stored is None)

    def _answer(self, question: Question[Reply]) -> Answer[Reply]:
        first = self._attempt(question)
        if not (first.is_unusable and question.repair):
            return first
        second = self._attempt(question.followed_by(first.text or "", _REPAIR.format(first.failure)))
        second = replace(second, is_fresh=first.is_fresh or second.is_fresh)
        if not second.is_unusable:  # if no reply came, the first stays in the cache for the next run to repair
            return second
        return replace(second, request_hashes=first.request_hashes + second.request_hashes)


class Unanswered(Exception):
    """Ends a task whose next questions have no stored reply."""

    def __init__(self, questions: list[AnyQuestion]) -> None:
        self.questions = questions


class StoredReplies(CachingAsker):
    """An `Asker` for batch files and dry runs. It sends nothing, and raises Unanswered where a reply is not stored."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        # Answers that led nowhere. They stay in the cache for now, since a later stage must get this far again.
        self.dead_ends: list[AnyAnswer] = []
        self._unanswered: list[AnyQuestion] = []

    def ask(self, questions: Sequence[Question[Reply]]) -> list[Answer[Reply]]:
        self._unanswered = []
        answers = [self._answer(question) for question in questions]
        if self._unanswered:
            raise Unanswered(self._unanswered)
        for question, answer in zip(questions, answers, strict=True):
            if answer.failure and question.repair:
                self.dead_ends.append(answer)
        return answers

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        self.dead_ends += answers

    def _call(self, question: AnyQuestion) -> NoReply:
        ledger = self._ledger
        if refusal := ledger.project.staged_calls.refusal(ledger.run.id, ledger.request_hash(question)):
            return NoReply(refusal)
        self._unanswered.append(question)
        return NoReply("not asked yet")
