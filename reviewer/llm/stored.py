"""Working on a sample with stored replies alone, as far as they reach."""

from collections.abc import Sequence

from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Answer, Question


class Unanswered(Exception):
    """Ends work on a sample whose next questions have no stored reply."""

    def __init__(self, questions: list[Question]) -> None:
        self.questions = questions


class FromLedger:
    """An asker that only knows what has been answered before."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.dead_ends: list[Answer] = []  # for the caller to give up on, once the sample is settled

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        unanswered: list[Question] = []

        def note(question: Question) -> Answer:
            unanswered.append(question)
            return Answer(failure="not asked yet")

        answers = [self._ledger.answer(question, note, give_up=False) for question in questions]
        if unanswered:
            raise Unanswered(unanswered)
        self.dead_ends += [a for q, a in zip(questions, answers, strict=True) if a.failure and q.repair]
        return answers

    def give_up(self, answers: Sequence[Answer]) -> None:
        self.dead_ends += answers
