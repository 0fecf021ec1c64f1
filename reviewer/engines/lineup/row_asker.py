"""Asking about many rows in a request, while each row is answered, kept and paid for on its own."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from reviewer.core.words import digest
from reviewer.engines.lineup.briefing import Briefing
from reviewer.engines.lineup.replies import NumberedRow, Rows
from reviewer.engines.lineup.splitting import Topic, split
from reviewer.llm.askers import StoredReplies, Unanswered
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Answer, Asker, Message, Question, Reply
from reviewer.store.tables.calls import Answers

Row = TypeVar("Row")
Said = TypeVar("Said", bound=NumberedRow)
Value = TypeVar("Value")

_ROUNDS = 2  # so a row that is missing from a reply is asked for once more


@dataclass(frozen=True)
class NoAnswer:
    """Why a row has no value."""

    reason: str


@dataclass(frozen=True)
class Shelf:
    """The cache of one run's answers about one room, valid while that room is unchanged."""

    answers: Answers
    ledger: Ledger
    name: str  # stands for the run, the room and all that was read of it


class RowAsker(ABC, Generic[Row, Said, Value]):
    """Gets a `Value` for each `Row`, from what a model `Said` of it. A subclass sets the three attributes."""

    step: str  # what the ledger calls its requests
    groups_json: TypeAdapter[list[list[Row]]]
    value_json: TypeAdapter[Value]

    def __init__(self, briefing: Briefing, shelf: Shelf) -> None:
        self.briefing = briefing
        self._shelf = shelf
        self._last_asked = digest(shelf.name, self.step, "the rows of the last requests")

    @abstractmethod
    def topic(self, row: Row) -> Topic: ...

    @abstractmethod
    def question(self, group: Sequence[Row]) -> Question[Rows[Said]]: ...

    @abstractmethod
    def value(self, said: Said, group: Sequence[Row]) -> Value | NoAnswer:
        """Convert what the model said of one row. `said.row` is its place in the group, counted from 1."""

    def _question(self, messages: tuple[Message, ...], reply_type: type[Reply]) -> Question[Reply]:
        rows = messages[-1].texts[-1]
        return Question(self.step, messages, reply_type, repair=False, key=self.briefing.scene.id, subject=rows)

    def _name(self, row: Row) -> str:
        return digest(self._shelf.name, row)

    def known(self, rows: Iterable[Row]) -> dict[Row, Value]:
        """Return the cached values of the rows that have been answered before."""
        names = {row: self._name(row) for row in rows}
        bodies = self._shelf.answers.get(names.values())
        return {row: self.value_json.validate_json(bodies[name]) for row, name in names.items() if name in bodies}

    def groups(self, rows: Iterable[Row]) -> list[list[Row]]:
        """Group rows into requests. They are ordered by hash, so that the source file's order gives nothing away."""
        return split(sorted(set(rows), key=digest), self.topic, self.briefing.limits)

    def values(self, rows: Iterable[Row], asker: Asker) -> Iterator[tuple[Row, Value | NoAnswer]]:
        """Yield each row once, as soon as it is settled. Only rows that have never been answered are asked about."""
        # Two processes in one room would group its rows differently, and so both pay for them.
        with self._shelf.ledger.project.locks.held(self._shelf.name):
            yield from self._values(list(dict.fromkeys(rows)), asker)

    def _values(self, wanted: list[Row], asker: Asker) -> Iterator[tuple[Row, Value | NoAnswer]]:
        self._collect_late_replies()
        known = self.known(wanted)
        yield from known.items()
        missing = {row: NoAnswer("it was not asked") for row in wanted if row not in known}
        if not missing:
            return
        for _ in range(_ROUNDS):
            for row, value in self._ask(self.groups(missing), asker):
                if isinstance(value, NoAnswer):
                    missing[row] = value
                else:
                    del missing[row]
                    yield row, value
        self._shelf.answers.remove(self._last_asked)
        yield from missing.items()

    def _ask(self, groups: list[list[Row]], asker: Asker) -> Iterator[tuple[Row, Value | NoAnswer]]:
        """Send the requests one after another, so that the later ones find the room in the provider's cache."""
        if groups:
            self._shelf.answers.put({self._last_asked: self.groups_json.dump_json(groups).decode()})
        unanswered = []
        for group in groups:
            try:
                (answer,) = asker.ask([self.question(group)])
            except Unanswered as later:  # a stage of batch files takes all of the room's requests
                unanswered += later.questions
                continue
            values = self._keep(group, answer)
            if all(isinstance(value, NoAnswer) for value in values.values()):
                asker.give_up([answer])
            yield from values.items()
        if unanswered:
            raise Unanswered(unanswered)

    def _collect_late_replies(self) -> None:
        """Read replies to a batch or to a killed run, in the groups that were asked, which edits may have changed."""
        body = self._shelf.answers.get([self._last_asked]).get(self._last_asked)
        if body is None:
            return
        stored = StoredReplies(self._shelf.ledger)
        for group in self.groups_json.validate_json(body):
            with suppress(Unanswered):
                (answer,) = stored.ask([self.question(group)])
                self._keep(group, answer)
        self._shelf.answers.remove(self._last_asked)

    def read(self, group: Sequence[Row], answer: Answer[Rows[Said]]) -> dict[Row, Value | NoAnswer]:
        """Return what a reply says of each row of its request."""
        if answer.reply is None:
            return dict.fromkeys(group, NoAnswer(answer.failure or "there was no reply"))
        times_answered = Counter(said.row for said in answer.reply.rows)
        by_number = {said.row: said for said in answer.reply.rows}
        values: dict[Row, Value | NoAnswer] = {}
        for number, row in enumerate(group, start=1):
            if times_answered[number] == 0:
                values[row] = NoAnswer("the reply left its row out, or the row could not be read")
            elif times_answered[number] > 1:
                values[row] = NoAnswer("the reply had its row more than once")
            else:
                values[row] = self.value(by_number[number], group)
        return values

    def _keep(self, group: Sequence[Row], answer: Answer[Rows[Said]]) -> dict[Row, Value | NoAnswer]:
        """Read a reply, and cache the value of each row that has one."""
        values = self.read(group, answer)
        bodies = {
            self._name(row): self.value_json.dump_json(value).decode()
            for row, value in values.items()
            if not isinstance(value, NoAnswer)
        }
        self._shelf.answers.put(bodies)
        return values
