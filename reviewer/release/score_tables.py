"""All scores and decisions as one flat table, for a spreadsheet or a data frame."""

import json
from collections.abc import Iterator, Sequence

from reviewer.core.records import standing
from reviewer.release.sidecars import csv_bytes
from reviewer.store.project import Project


def _rows(project: Project) -> Iterator[dict[str, object]]:
    """One for each sample, with every jury's score of it as imported. Curators are given numbers, not names."""
    juries = sorted(project.runs.all("jury"), key=lambda run: run.id)
    scores_by_column = {f"score_{run.engine}_{run.id}": project.runs.scores(run) for run in juries}
    histories = project.decisions.by_key()
    curators = sorted({decision.curator for history in histories.values() for decision in history})
    numbers = {curator: number for number, curator in enumerate(curators, 1)}
    for state in project.states.each():
        source = state.source
        sample = state.sample
        decisions = standing(histories.get(source.key, []))
        actions = [f"curator {numbers[decision.curator]}: {decision.action}" for decision in decisions]
        reasons = {decision.reason for decision in decisions if decision.reason}
        yield {
            "key": source.key,
            "scene_id": source.scene_id,
            "source_object_ids": " ".join(map(str, source.targets)),
            "source_description": source.description,
            "object_ids": " ".join(map(str, sample.targets)),
            "description": sample.description,
            "status": state.status,
            "decisions": "; ".join(sorted(actions)),
            "reasons": " ".join(sorted(reasons)),
            "score": state.score,
            "cause": state.cause or "",
            "grounded_id": state.grounded_id,
            **{column: scores.get(source.key) for column, scores in scores_by_column.items()},
            "stale": state.score_stale is not None,
        }


def _header_and_values(project: Project) -> Iterator[Sequence[object]]:
    for number, row in enumerate(_rows(project)):
        if number == 0:
            yield list(row)
        yield list(row.values())


def as_csv(project: Project) -> bytes:
    return csv_bytes(_header_and_values(project))


def as_json_lines(project: Project) -> bytes:
    return b"".join(f"{json.dumps(row)}\n".encode() for row in _rows(project))
