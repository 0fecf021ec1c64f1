"""What is put to a model, and what comes back."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, Protocol, TypeAlias, TypedDict, TypeVar

from pydantic import BaseModel

Reply = TypeVar("Reply", bound=BaseModel, covariant=True)
Speaker: TypeAlias = Literal["system", "user", "assistant"]


class RowsReply(BaseModel):
    """A reply with a field `rows`, each of which is of use without the others."""


class _TextPart(TypedDict):
    """A piece of text in a message's content."""

    type: Literal["text"]
    text: str


class _ImagePart(TypedDict):
    """A picture in a message's content."""

    type: Literal["image_url"]
    image_url: dict[Literal["url"], str]


class MessageBody(TypedDict):
    """A message as the chat completions API takes it."""

    role: Speaker
    content: str | list[_TextPart | _ImagePart]


@dataclass(frozen=True)
class Picture:
    """A JPEG image. It is stored and hashed by its reference; its bytes are fetched only to be sent."""

    reference: str
    load: Callable[[], bytes] = field(compare=False)

    def url(self, *, by_reference: bool) -> str:
        if by_reference:
            return f"view:{self.reference}"
        return f"data:image/jpeg;base64,{base64.b64encode(self.load()).decode()}"


@dataclass(frozen=True)
class Message:
    """One speaker's turn in a conversation."""

    role: Speaker
    parts: tuple[str | Picture, ...]

    @classmethod
    def from_user(cls, *parts: str | Picture) -> "Message":
        return cls("user", parts)

    @classmethod
    def from_model(cls, text: str) -> "Message":
        """Wrap an earlier reply. It is never left empty, since servers refuse an empty message."""
        return cls("assistant", (text or "(nothing)",))

    @property
    def texts(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    def body(self, *, by_reference: bool) -> MessageBody:
        if not self.pictures:
            return {"role": self.role, "content": "\n\n".join(self.texts)}
        content: list[_TextPart | _ImagePart] = []
        for part in self.parts:
            if isinstance(part, str):
                content.append({"type": "text", "text": part})
            else:
                content.append({"type": "image_url", "image_url": {"url": part.url(by_reference=by_reference)}})
        return {"role": self.role, "content": content}


@dataclass(frozen=True)
class Question(Generic[Reply]):
    """One request to a model, with the form that its reply should have."""

    step: str  # what the ledger calls it, such as "judge" or "turn 2"
    messages: tuple[Message, ...]
    reply_type: type[Reply]
    send_schema: bool = True  # have the server enforce the reply's form
    repair: bool = True  # ask once more after an unusable reply
    repeat: int = 0  # repeats of one question are separate calls
    temperature: float | None = None  # the endpoint's own goes before this
    top_p: float | None = None
    key: str = ""  # of the sample, for the ledger; it is never sent
    subject: str = ""  # a part of its text that tells it from other questions with the same key and step

    @property
    def instructions(self) -> str:
        return self.messages[0].texts[0]

    @property
    def pictures(self) -> list[Picture]:
        return [picture for message in self.messages for picture in message.pictures]

    @property
    def has_system_message(self) -> bool:
        return self.messages[0].role == "system"

    def without_system_role(self) -> "Question[Reply]":
        """Move the instructions to the start of the user's first message, so that the roles alternate."""
        if not self.has_system_message:
            return self
        instructions, opening, *rest = self.messages
        return replace(self, messages=(Message.from_user(*instructions.parts, *opening.parts), *rest))

    def followed_by(self, reply: str, response: str) -> "Question[Reply]":
        """Continue the conversation with the model's reply and our response to it."""
        return replace(self, messages=(*self.messages, Message.from_model(reply), Message.from_user(response)))


@dataclass(frozen=True)
class Answer(Generic[Reply]):
    """What came of a question: either a `reply` in the form asked for, or a `failure`, which is no opinion."""

    reply: Reply | None = None
    failure: str | None = None
    text: str | None = None  # there whenever the model said something, usable or not
    request_hashes: tuple[str, ...] = ()  # of the calls that led to it
    is_fresh: bool = False  # the server has just sent it, and it did not come from the cache

    @property
    def is_unusable(self) -> bool:
        """Whether the model replied, but not in the form asked for."""
        return self.failure is not None and bool(self.request_hashes)


AnyQuestion: TypeAlias = Question[BaseModel]
AnyAnswer: TypeAlias = Answer[BaseModel]


class Asker(Protocol):
    """Gets answers for an engine, which need not know whether they come live or from the ledger."""

    def ask(self, questions: Sequence[Question[Reply]]) -> list[Answer[Reply]]:
        """Put independent questions, and return their answers in order."""

    def give_up(self, answers: Sequence[AnyAnswer]) -> None:
        """Take answers that led nowhere out of the cache, so that the next run asks afresh."""
