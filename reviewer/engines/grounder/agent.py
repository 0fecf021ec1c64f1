"""LLM-Grounder's loop: think, give a command and read its result, until it finishes or runs out of turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.core.box import Box
from reviewer.core.choices import Preset
from reviewer.core.results.trace import MAX_RANKING, Mark, Step, Trace
from reviewer.core.sample import Query
from reviewer.core.words import listed
from reviewer.engines.grounder.replies import Command, PaperTurn, Turn
from reviewer.engines.grounder.tools import PAPER_DIGITS, RELATIONS, ToolError, Tools
from reviewer.llm.prompts import Prompts, quoted
from reviewer.llm.question import Answer, AnyAnswer, Asker, Message, Picture, Question

MAX_TURNS = 10

# How the original agent samples.
_PAPER_TEMPERATURE = 1.0
_PAPER_FIRST_TOP_P = 1.0
_PAPER_LATER_TOP_P = 0.9


@dataclass(frozen=True)
class PresetDetails:
    """The settings of a preset. Its other effects follow from `keeps_to_paper`, in the agent and its tools."""

    prompt: str
    usual_turns: int  # for a dry run's estimate
    keeps_to_paper: bool


PRESETS: dict[Preset, PresetDetails] = {
    "default": PresetDetails(prompt="agent", usual_turns=3, keeps_to_paper=False),
    "paper": PresetDetails(prompt="agent_paper", usual_turns=2, keeps_to_paper=True),
}


def _question(messages: Sequence[Message], turn: int, *, keeps_to_paper: bool) -> Question[Turn | PaperTurn]:
    """Build the request for one turn. Reply repair is off, since the loop itself tells the model what was wrong."""
    step = f"turn {turn}"
    if not keeps_to_paper:
        return Question(step, tuple(messages), Turn, repair=False)
    return Question(
        step,
        tuple(messages),
        PaperTurn,
        repair=False,
        send_schema=False,
        temperature=_PAPER_TEMPERATURE,
        top_p=_PAPER_FIRST_TOP_P if turn == 1 else _PAPER_LATER_TOP_P,
    )


def _turn_in(answer: Answer[Turn | PaperTurn]) -> Turn:
    """Return the reply as a Turn. Raise ValueError, with a message for the model, if it is unusable."""
    if answer.reply is None:
        raise ToolError(answer.failure)
    return answer.reply.as_turn() if isinstance(answer.reply, PaperTurn) else answer.reply


def _ranking(command: Command, tools: Tools) -> tuple[Mark, ...]:
    entries = command.ranking
    if not tools.keeps_to_paper:
        entries = sorted(entries, key=lambda entry: -entry.score)
    tools.require_ids([entry.id for entry in entries])
    candidates = tools.marks()
    scores = {entry.id: entry.score for entry in entries}  # a candidate that is named twice counts once
    ranking = [replace(candidates[number], score=score) for number, score in scores.items()]
    if tools.keeps_to_paper:  # the paper scores the rounded box that the model saw
        ranking = [replace(mark, box=_rounded(mark.box)) for mark in ranking]
    return tuple(ranking[:MAX_RANKING])


def _rounded(box: Box) -> Box:
    return Box.of([round(value, PAPER_DIGITS) for value in box.numbers])


def _finish(command: Command, tools: Tools, steps: Sequence[Step]) -> Trace:
    if command.outcome == "nothing_fits":
        return Trace("nothing_fits", (*steps, Step("choice", "Nothing fits.")))
    ranking = _ranking(command, tools)
    pick = ranking[0]
    if command.outcome == "several_fit":
        choice = Step("choice", f"Several fit: {listed(mark.name for mark in ranking)}. Chose {pick.name}.", ranking)
    else:
        choice = Step("choice", f"Chose {pick.name}.", (pick,))
    return Trace(command.outcome or "chosen", (*steps, choice), ranking)


def _without_pictures(message: Message) -> Message:
    return Message(message.role, tuple(part if isinstance(part, str) else "(shown earlier)" for part in message.parts))


def _continued(messages: Sequence[Message], reply: str, response: Message) -> list[Message]:
    """Append a reply and its response. New pictures replace earlier ones, since servers cap them per request."""
    if response.pictures:
        messages = [_without_pictures(message) for message in messages]
    return [*messages, Message.from_model(reply), response]


def system_prompt(prompts: Prompts, name: str, *, can_look: bool) -> str:
    return prompts.render(name, turns=MAX_TURNS, relations=RELATIONS, can_look=can_look)


def run_agent(query: Query, tools: Tools, instructions: str, asker: Asker) -> Trace:
    """Ground a query. `instructions` is the system prompt. `tools` must be new, since it stores the candidates."""
    messages = [Message("system", (instructions,)), Message.from_user(f"The description: {quoted(query.description)}")]
    steps: list[Step] = []
    answers: list[AnyAnswer] = []
    for number in range(1, MAX_TURNS + 1):
        (answer,) = asker.ask([_question(messages, number, keeps_to_paper=tools.keeps_to_paper)])
        if answer.text is None:
            return Trace("failed", (*steps, Step("error", f"No reply: {answer.failure}.")))
        answers.append(answer)
        response: list[str | Picture]
        try:
            turn = _turn_in(answer)
            steps.append(Step("thought", turn.thoughts.in_words()))
            if turn.command.name == "finish":
                return _finish(turn.command, tools, steps)
            result = tools.use(turn.command)
            steps += result.steps
            response = list(result.for_model)
        except ValueError as error:
            steps.append(Step("error", f"{error}."))
            response = [f"That did not work: {error}. Try again, with one JSON object in the form described."]
        if number == MAX_TURNS - 1 and not tools.keeps_to_paper:
            response.append("The next turn is your last, so finish.")
        messages = _continued(messages, answer.text, Message.from_user(*response))
    asker.give_up(answers)
    return Trace("failed", (*steps, Step("error", f"No answer within {MAX_TURNS} turns.")))
