"""The result logs of the original LLM-Grounder: one JSON file for each query."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.formats.text import read_json

_Log: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class GrounderLog:
    """What LLM-Grounder did for one query. Candidates go by the names that the log gives them."""

    scene_id: str
    description: str  # it may have other words around it
    phrase: str
    turns: list[tuple[str, str]]  # each prompt, and the model's raw reply
    candidates: dict[str, Box]
    landmark: Box | None
    scores: dict[str, float]
    chosen: str | None
    truth: Box | None


class _Choice(NamedTuple):
    """The candidates, and which of them was taken."""

    candidates: dict[str, Box]
    scores: dict[str, float]
    chosen: str | None


def _box(value: Any) -> Box | None:
    """Parse a box from six numbers, a (centre, size) pair, or a record of centroid and extent."""
    if not value:
        return None
    if isinstance(value, dict):
        value = [value["centroid"], value["extent"]]
    if len(value) == 2:
        centre, size = value
        value = [*centre, *size]
    box = Box.of(value)
    if not box.is_valid:
        raise ValueError("a box is not finite")
    return box


def _boxes(values: Any) -> dict[str, Box]:
    """Parse boxes into a dict by name. Those in a list are named by their index."""
    by_name = dict(enumerate(values)) if isinstance(values, list) else values
    boxes = {}
    for name, value in by_name.items():
        if box := _box(value):
            boxes[str(name)] = box
    return boxes


def _choice_of_agent(log: _Log) -> _Choice:
    candidates = _boxes(log.get("candidate_visualization") or log.get("candidate") or {})
    scores = {str(name): float(score) for name, score in (log.get("top_5_objects2scores") or {}).items()}
    chosen = log.get("chosen_candidate_id")
    if isinstance(chosen, list) and chosen:
        chosen = chosen[0]
    return _Choice(candidates, scores, None if chosen is None else str(chosen))


def _choice_of_baseline(log: _Log) -> _Choice:
    """Read the choice of a run without an agent, which is the candidate with the highest score."""
    candidates = _boxes(list(zip(log["center_list"], log["box_size_list"], strict=True)))
    scores = {str(index): float(value) for index, value in enumerate(log.get("values_list") or [])}
    return _Choice(candidates, scores, max(scores, key=lambda name: scores[name], default="0"))


def read_log(path: Path) -> GrounderLog:
    log = read_json(path)
    try:
        turns = [(str(prompt), str(reply)) for prompt, reply in log.get("chat_history_for_llm") or []]
        choice = _choice_of_baseline(log) if log.get("center_list") else _choice_of_agent(log)
        # The query is the description only until the agent has run, which overwrites it with the target phrase.
        query = str(log.get("grounding_query") or "")
        return GrounderLog(
            scene_id=str(log.get("scene") or log.get("working_scene_name") or path.parent.name),
            description=turns[0][0] if turns else query,
            phrase=query,
            turns=turns,
            candidates=choice.candidates,
            landmark=_box(log.get("landmark_visualization")),
            scores=choice.scores,
            chosen=choice.chosen,
            truth=_box(log.get("ground_truth")),
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ReviewerError(
            f"{path}: neither a list of predictions nor an LLM-Grounder result log, which is one record with "
            "chat_history_for_llm or center_list, and boxes of six numbers."
        ) from None
