"""The agent's replies, in the default preset's form and in the paper's."""

from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field


class Thoughts(BaseModel):
    observation: str = ""
    reasoning: str = ""
    plan: str = ""
    self_critique: str = Field("", validation_alias=AliasChoices("self_critique", "self-critique"))

    def told(self) -> str:
        parts = {
            "Observation": self.observation,
            "Reasoning": self.reasoning,
            "Plan": self.plan,
            "Self-critique": self.self_critique,
        }
        return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


class Ranked(BaseModel):
    id: int
    score: float = Field(1.0, ge=0, le=1)


class Command(BaseModel):
    name: Literal["find", "check", "look", "finish"]
    target: str | None = None
    landmarks: list[str] = []
    relation: str | None = None
    candidates: list[int] = []
    outcome: Literal["chosen", "several_fit", "nothing_fits"] | None = None
    ranking: list[Ranked] = []


class Turn(BaseModel):
    thoughts: Thoughts
    command: Command


class _PaperCommand(BaseModel):
    name: Literal["ground", "finish_grounding"]
    args: dict[str, Any]


class PaperTurn(BaseModel):
    thoughts: Thoughts
    command: _PaperCommand

    def as_turn(self) -> Turn:
        """Raises ValueError where the arguments are not the paper's."""
        args = self.command.args
        try:
            if self.command.name == "ground":
                query = args["ground_json"]
                landmark = (query.get("landmark") or {}).get("phrase")
                command = Command(
                    name="find", target=query["target"]["phrase"], landmarks=[landmark] if landmark else []
                )
            else:
                best = args["top_1_object_id"]
                first = int(best[0] if isinstance(best, list) else best)
                scores = {int(i): float(score) for i, score in (args.get("top_5_objects_scores") or {}).items()}
                order = sorted({first, *scores}, key=lambda i: (i != first, -scores.get(i, 1)))
                command = Command(name="finish", ranking=[Ranked(id=i, score=scores.get(i, 1)) for i in order])
        except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
            raise ValueError(f"the args of {self.command.name} lack {error} or have the wrong form") from None
        return Turn(thoughts=self.thoughts, command=command)
