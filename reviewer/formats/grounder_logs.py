"""The result logs of the original LLM-Grounder: one JSON file for each query."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.core.box import Box
from reviewer.core.errors import ReviewerError
from reviewer.formats.text import read_json


@dataclass(frozen=True)
class GrounderLog:
    scene_id: str
    description: str  # it may have other words around it
    phrase: str
    turns: list[tuple[str, str]]  # what the model was told, and its raw reply
    candidates: dict[str, Box]
    landmark: Box | None
    scores: dict[str, float]
    chosen: str | None
    truth: Box | None


def _box(value: Any) -> Box | None:
    if not value:
        return None
    if isinstance(value, dict):
        value = [value["centroid"], value["extent"]]
    box = Box.of([*value[0], *value[1]] if len(value) == 2 else value)
    if not box.is_valid:
        raise ValueError("a box is not finite")
    return box


def read_log(path: Path) -> GrounderLog:
    log = read_json(path)
    try:
        turns = [(str(told), str(reply)) for told, reply in log.get("chat_history_for_llm") or []]
        listed = log.get("candidate_visualization") or log.get("candidate") or {}
        boxes = dict(enumerate(listed)) if isinstance(listed, list) else listed
        scores = {str(name): float(score) for name, score in (log.get("top_5_objects2scores") or {}).items()}
        chosen = log.get("chosen_candidate_id")
        if log.get("center_list"):  # the baseline without an agent
            boxes = dict(enumerate(zip(log["center_list"], log["box_size_list"], strict=True)))
            scores = {str(index): float(value) for index, value in enumerate(log.get("values_list") or [])}
            chosen = max(scores, key=scores.__getitem__, default="0")
        phrase = str(log.get("grounding_query") or "")  # overwritten with the target phrase once the agent has run
        return GrounderLog(
            str(log.get("scene") or log.get("working_scene_name") or path.parent.name),
            turns[0][0] if turns else phrase,
            phrase,
            turns,
            {str(name): box for name, value in boxes.items() if (box := _box(value))},
            _box(log.get("landmark_visualization")),
            scores,
            None if chosen is None else str(chosen[0] if isinstance(chosen, list) and chosen else chosen),
            _box(log.get("ground_truth")),
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ReviewerError(f"{path}: not an LLM-Grounder result log ({error!r}).") from None
