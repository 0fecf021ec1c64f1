"""A dry run: what a job would send, and what that would cost."""

import random
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from reviewer.core.files import FileKind, figure_kind, head_of, require_replaceable, write_output
from reviewer.core.words import counted
from reviewer.engines.runs.engine import Estimate
from reviewer.engines.runs.job import SceneBatch, by_scene
from reviewer.engines.runs.tasks import Task
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import AnyQuestion, Picture
from reviewer.llm.request import likely_tokens
from reviewer.llm.stored import StoredReplies, Unanswered

TRIED = 24  # samples, from which a dry run extrapolates
_TOKENS_PER_REPLY = 120
_REPLY_TOKENS_PER_PICTURE = 70

_PAGE_START = "<!-- for "
_REQUEST_PAGE = FileKind("a request from a dry run", lambda path: head_of(path).startswith(_PAGE_START.encode()))


@dataclass
class Tally:
    """What some calls would send, and get back."""

    calls: float = 0
    pictures: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    def add(self, question: AnyQuestion, endpoint: Endpoint, output_tokens: float) -> None:
        self.calls += 1
        self.pictures += len(question.pictures)
        self.input_tokens += likely_tokens(question, endpoint)
        self.output_tokens += output_tokens

    def scaled(self, factor: float) -> "Tally":
        return Tally(*(factor * figure for figure in astuple(self)))

    def dollars(self, endpoint: Endpoint) -> float | None:
        return endpoint.cost(self.input_tokens, self.output_tokens)

    def in_words(self, endpoint: Endpoint) -> str:
        dollars = self.dollars(endpoint)
        cost = "The cost is unknown until a price is set." if dollars is None else f"That is about ${dollars:,.2f}."
        return (
            f"about {counted(round(self.calls), 'call')} to {endpoint.model}, with "
            f"{self.input_tokens:,.0f} input and {self.output_tokens:,.0f} output tokens. {cost}"
        )


def what_is_sent(endpoint: Endpoint, pictures: float) -> str:
    return (
        f"Sent to {endpoint.base_url}: the descriptions, objects' labels and boxes, and about "
        f"{counted(round(pictures), 'picture')} of the scans."
    )


def _a_few(batches: Sequence[SceneBatch]) -> list[SceneBatch]:
    """A few of the samples, drawn at random but the same every time."""
    states = [state for batch in batches for state in batch.states]
    drawn = random.Random(0).sample(states, min(len(states), TRIED))
    drawn.sort(key=lambda state: state.source.scene_id)
    return list(by_scene(drawn))


def estimate(
    ledger: Ledger,
    batches: Sequence[SceneBatch],
    tasks_of: Callable[[SceneBatch], Sequence[Task]],
    later_calls: Callable[[list[AnyQuestion]], list[float]],
) -> Estimate:
    """Take a few samples as far as stored replies reach, and scale up what they would ask next.

    `later_calls` gives the input tokens of the calls that usually follow a task's first ones.
    """
    asker = StoredReplies(ledger)
    tasks = (task for batch in _a_few(batches) for task in tasks_of(batch))
    endpoint = ledger.account.prices
    tally = Tally()
    questions: list[AnyQuestion] = []
    for task in tasks:
        try:
            list(task.results(asker))
        except Unanswered as unanswered:
            questions += unanswered.questions
            for question in unanswered.questions:
                tally.add(question, endpoint, _TOKENS_PER_REPLY + _REPLY_TOKENS_PER_PICTURE * len(question.pictures))
            for input_tokens in later_calls(unanswered.questions):
                tally.calls += 1
                tally.input_tokens += input_tokens
                tally.output_tokens += _TOKENS_PER_REPLY
    samples = sum(len(batch.states) for batch in batches)
    tried = min(samples, TRIED)
    whole = tally.scaled(samples / max(tried, 1))
    lines = [
        f"{counted(samples, 'sample')}: {whole.in_words(endpoint)}",
        f"Estimated from {tried} of them; refinement and repaired replies come on top.",
        what_is_sent(endpoint, whole.pictures),
    ]
    return Estimate(lines, questions, whole.dollars(endpoint), calls=round(whole.calls))


def _files_of(question: AnyQuestion, stem: Path) -> dict[Path, bytes]:
    """A Markdown page, and the pictures that it shows."""
    files = {}
    page = [f"{_PAGE_START}{question.key}; this line is not sent -->"]
    for message in question.messages:
        page.append(f"## {message.role}")
        for part in message.parts:
            if isinstance(part, Picture):
                picture = stem.with_name(f"{stem.name}-{question.pictures.index(part) + 1}.jpg")
                files[picture] = part.load()
                page.append(f"![]({picture.name})")
            else:
                page.append(part)
    files[stem.with_name(f"{stem.name}.md")] = "\n\n".join(page).encode()
    return files


def write_requests(questions: Sequence[AnyQuestion], folder: Path) -> None:
    """As Markdown pages with their pictures, for the user to read before anything is sent."""
    files: dict[Path, bytes] = {}
    for number, question in enumerate(questions, 1):
        files |= _files_of(question, folder / f"{number:03}-{question.step}")
    kinds = {path: _REQUEST_PAGE if path.suffix == ".md" else figure_kind(path) for path in files}
    for path, kind in kinds.items():
        require_replaceable(path, kind)
    for path, content in files.items():
        write_output(path, content, kinds[path])
