"""The agent's replies, in the default preset's form and in the paper's.

A class's name and fields go into every request, so a change to them makes users pay for stored replies again.
The classes have comments in place of docstrings, since pydantic copies a docstring into the schema.
"""

from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from reviewer.core.results.trace import MAX_RANKING

MAX_LANDMARK_PHRASES = 4  # in one command
MAX_LOOKED_AT = 3  # candidates in one command


# What the agent says before each command.
class Thoughts(BaseModel):
    observation: str = ""
    reasoning: str = ""
    plan: str = ""
    self_critique: str = Field("", validation_alias=AliasChoices("self_critique", "self-critique"))

    def in_words(self) -> str:
        parts = {
            "Observation": self.observation,
            "Reasoning": self.reasoning,
            "Plan": self.plan,
            "Self-critique": self.self_critique,
        }
        return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


# A candidate in the final ranking.
class Ranked(BaseModel):
    id: int
    score: float = Field(1.0, ge=0, le=1)


# A call of a tool, or the finish. Each reads only the fields that concern it.
# The schema bounds the lists, or a weak model that is held to it never ends one. A longer list is still read.
class Command(BaseModel):
    name: Literal["find", "check", "look", "finish"]
    target: str | None = None
    landmarks: list[str] = Field(default=[], json_schema_extra={"maxItems": MAX_LANDMARK_PHRASES})
    relation: str | None = None
    candidates: list[int] = Field(default=[], json_schema_extra={"maxItems": MAX_LOOKED_AT})
    outcome: Literal["chosen", "several_fit", "nothing_fits"] | None = None
    ranking: list[Ranked] = Field(default=[], json_schema_extra={"maxItems": MAX_RANKING})


# One reply of the agent.
class Turn(BaseModel):
    thoughts: Thoughts
    command: Command


def _paper_find(args: dict[str, Any]) -> Command:
    query = args["ground_json"]
    landmark = (query.get("landmark") or {}).get("phrase")
    return Command(name="find", target=query["target"]["phrase"], landmarks=[landmark] if landmark else [])


def _paper_finish(args: dict[str, Any]) -> Command:
    """Translate the paper's `finish_grounding` arguments. The top object ranks first, whatever its score."""
    top = args["top_1_object_id"]
    top_id = int(top[0] if isinstance(top, list) else top)
    scores = {int(name): float(score) for name, score in (args.get("top_5_objects_scores") or {}).items()}
    order = sorted({top_id, *scores}, key=lambda i: (i != top_id, -scores.get(i, 1)))
    return Command(name="finish", ranking=[Ranked(id=i, score=scores.get(i, 1)) for i in order])


# One of the original agent's two commands.
class _PaperCommand(BaseModel):
    name: Literal["ground", "finish_grounding"]
    args: dict[str, Any]


# One reply of the original agent.
class PaperTurn(BaseModel):
    thoughts: Thoughts
    command: _PaperCommand

    def as_turn(self) -> Turn:
        """Translate the reply to a Turn. Raise ValueError if its arguments are not in the paper's form."""
        translate = _paper_find if self.command.name == "ground" else _paper_finish
        try:
            command = translate(self.command.args)
        except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
            raise ValueError(f"the args of {self.command.name} lack {error} or have the wrong form") from None
        return Turn(thoughts=self.thoughts, command=command)
