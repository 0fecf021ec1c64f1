"""Finding a reply that was paid for while a question was still worded otherwise, as it is after an upgrade."""

import json

from reviewer.core.run import Run
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.question import AnyQuestion, MessageBody
from reviewer.llm.request import RequestBody, request_body
from reviewer.store.project import Project

_OPENING = 2  # messages: the instructions, and what they are about. Templates write nothing after those


def _text_of(message: MessageBody) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n\n".join(part["text"] for part in content if part["type"] == "text")


def _asks_the_same(earlier: RequestBody, now: RequestBody, question: AnyQuestion) -> bool:
    messages = earlier["messages"]
    return (
        earlier.get("seed", 0) == question.repeat
        and len(messages) == len(now["messages"])
        and messages[_OPENING:] == now["messages"][_OPENING:]
        and _text_of(messages[-1]).endswith(question.subject)
    )


def earlier_request(project: Project, run: Run, endpoint: Endpoint, question: AnyQuestion) -> str | None:
    """Return the hash of an answered request in which a run put this question in other words, if there is one."""
    calls = project.calls.unused_replies(run, question.key, question.step) if question.key else []
    for call in reversed(calls):
        if _asks_the_same(json.loads(call.request), request_body(endpoint, question, by_reference=True), question):
            return call.request_hash
    return None
