"""A project's runs, with what each did and cost."""

from dataclasses import asdict
from typing import Any

from reviewer.core.table import Table
from reviewer.store.project import Project


def run_figures(project: Project) -> list[dict[str, Any]]:
    return [
        {"id": run.id, "kind": run.kind, "name": run.name, "settings": run.settings}
        | dict(zip(("samples", "failed"), project.runs.counts(run), strict=True))
        | asdict(project.calls.usage(run.id))
        for run in project.runs.all()
    ]


def run_table(project: Project) -> Table:
    def row(run: dict[str, Any]) -> tuple[str, ...]:
        counts = (run["samples"], run["failed"], run["calls"], run["input_tokens"] + run["output_tokens"])
        cost = f"${run['cost']:.2f}" if run["cost"] else "unpriced" if run["calls"] else "none"
        return run["name"], run["kind"], run["id"], *(f"{count:,}" for count in counts), cost

    columns = ("Engine", "Kind", "Id", "Samples", "Failed", "Calls", "Tokens", "Cost")
    return Table("Runs", columns, list(map(row, run_figures(project))))
