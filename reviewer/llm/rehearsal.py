"""A dry run: what a job would send, and what that would cost."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewer.core.files import write_file
from reviewer.core.words import counted
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.job import Job
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Picture, Question
from reviewer.llm.stored import FromLedger, Unanswered

REHEARSED = 24  # samples, from which a dry run extrapolates
_REPLY_TOKENS = (120, 70)  # a usual reply, and what each picture adds to it


@dataclass
class Estimate:
    samples: int
    rehearsed: int = 0
    calls: float = 0
    pictures: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = None
    questions: list[Question] = field(default_factory=list)

    def in_words(self, endpoint: Endpoint) -> list[str]:
        cost = "The cost is unknown until a price is set." if self.cost is None else f"That is about ${self.cost:,.2f}."
        return [
            f"{counted(self.samples, 'sample')}: about {self.calls:,.0f} calls to {endpoint.model}, with "
            f"{self.input_tokens:,.0f} input and {self.output_tokens:,.0f} output tokens. {cost}",
            f"Estimated from {self.rehearsed} of them; refinement and repaired replies come on top.",
            (
                f"Sent to {endpoint.base_url}: the descriptions, objects' labels and boxes, and about "
                f"{self.pictures:,.0f} pictures of the scans."
            ),
        ]


def likely_tokens(question: Question, endpoint: Endpoint) -> float:
    return question.text_bytes / 4 + endpoint.image_tokens * len(question.pictures)


def rehearse(job: Job[Any], budget: float | None = None) -> Estimate:
    """What the job would send and cost, from a seeded few of its samples. Nothing is sent or stored."""
    asker = FromLedger(Ledger(job.project, job.run, job.endpoint, budget))
    places = [(index, state) for index, (_, states) in enumerate(job.work) for state in states]
    estimate = Estimate(len(places), min(len(places), REHEARSED))
    share, latest, deal_with = len(places) / max(estimate.rehearsed, 1), -1, None
    for index, state in sorted(random.Random(0).sample(places, estimate.rehearsed), key=lambda place: place[0]):
        if index != latest or deal_with is None:
            latest, deal_with = index, job.for_scene(job.work[index][0])
        try:
            deal_with(state, asker)
        except Unanswered as unanswered:
            first, later = unanswered.questions, job.later_calls(unanswered.questions)
            pictures = sum(len(question.pictures) for question in first)
            estimate.questions += first
            estimate.calls += share * (len(first) + len(later))
            estimate.pictures += share * pictures
            estimate.input_tokens += share * (sum(likely_tokens(q, job.endpoint) for q in first) + sum(later))
            estimate.output_tokens += share * (
                _REPLY_TOKENS[0] * (len(first) + len(later)) + _REPLY_TOKENS[1] * pictures
            )
    estimate.cost = job.endpoint.cost(estimate.input_tokens, estimate.output_tokens)
    return estimate


def write_requests(questions: Sequence[Question], folder: Path) -> None:
    """Each request as a Markdown page with its pictures, to be read before anything is sent."""
    for number, question in enumerate(questions, 1):
        name, page = f"{number:03}-{question.step}", [f"<!-- for {question.key}; this line is not sent -->"]
        for message in question.messages:
            page.append(f"## {message.role}")
            for part in message.parts:
                if isinstance(part, Picture):
                    file = f"{name}-{question.pictures.index(part) + 1}.jpg"
                    write_file(folder / file, part.load(), durable=False)
                page.append(f"![]({file})" if isinstance(part, Picture) else part)
        write_file(folder / f"{name}.md", "\n\n".join(page).encode(), durable=False)
