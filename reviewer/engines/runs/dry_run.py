"""A dry run: what a job would send, and what that would cost."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from reviewer.core.system.files import FileKind, figure_kind, head_of, require_replaceable, write_output
from reviewer.core.words import counted
from reviewer.engines.runs.engine import Estimate
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.question import AnyQuestion, Picture
from reviewer.llm.request import likely_tokens

FLAGGED_SHARE = 0.3  # of the samples, that a dry run expects to need a rewrite

_PAGE_START = "<!-- for "
_REQUEST_PAGE = FileKind("a request from a dry run", lambda path: head_of(path).startswith(_PAGE_START.encode()))


@dataclass
class Tally:
    """The sum of some calls' pictures and tokens."""

    calls: float = 0
    pictures: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    def add(self, input_tokens: float, output_tokens: float) -> None:
        self.calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens

    def add_question(self, question: AnyQuestion, endpoint: Endpoint, output_tokens: float) -> None:
        self.add(likely_tokens(question, endpoint), output_tokens)
        self.pictures += len(question.pictures)

    def scaled(self, factor: float) -> "Tally":
        return Tally(*(factor * figure for figure in astuple(self)))

    def in_words(self, endpoint: Endpoint) -> str:
        dollars = endpoint.cost(self.input_tokens, self.output_tokens)
        cost = "The cost is unknown until a price is set." if dollars is None else f"That is about ${dollars:,.2f}."
        return (
            f"about {counted(round(self.calls), 'call')} to {endpoint.model}, with "
            f"{self.input_tokens:,.0f} input and {self.output_tokens:,.0f} output tokens. {cost}"
        )


@dataclass
class Forecast:
    """The calls that a part of a job would make, from which the whole is estimated."""

    endpoint: Endpoint
    scale: float  # how many times that part the whole job is
    method: str  # a sentence that says which part it is
    asking: Tally = field(default_factory=Tally)
    rewriting: Tally = field(default_factory=Tally)
    questions: list[AnyQuestion] = field(default_factory=list)  # for the user to read

    def estimate(self, samples: int) -> Estimate:
        endpoint = self.endpoint
        asking = self.asking.scaled(self.scale)
        rewriting = self.rewriting.scaled(self.scale)
        input_tokens = asking.input_tokens + rewriting.input_tokens
        dollars = endpoint.cost(input_tokens, asking.output_tokens + rewriting.output_tokens)
        lines = [f"{counted(samples, 'sample')}: {asking.in_words(endpoint)}"]
        if rewriting.calls:
            lines.append(f"Then rewrites, if {FLAGGED_SHARE:.0%} are flagged: {rewriting.in_words(endpoint)}")
        if rewriting.calls and dollars is not None:
            lines.append(f"Together, about ${dollars:,.2f}.")
        lines.append(self.method)
        lines.append(
            f"Sent to {endpoint.base_url}: the descriptions, objects' labels and boxes, and about "
            f"{counted(round(asking.pictures + rewriting.pictures), 'picture')} of the scans."
        )
        return Estimate(lines, self.questions, dollars, calls=round(asking.calls + rewriting.calls))


def _files_of(question: AnyQuestion, stem: Path) -> dict[Path, bytes]:
    """Return a request as a Markdown page and the pictures that the page shows."""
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
    """Write requests as Markdown pages with their pictures, for the user to read before anything is sent."""
    files: dict[Path, bytes] = {}
    for number, question in enumerate(questions, 1):
        files |= _files_of(question, folder / f"{number:03}-{question.step}")
    kinds = {path: _REQUEST_PAGE if path.suffix == ".md" else figure_kind(path) for path in files}
    for path, kind in kinds.items():
        require_replaceable(path, kind)
    for path, content in files.items():
        write_output(path, content, kinds[path])
