"""Starting the plan's steps, and keeping its choices."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from reviewer.core.selection import Selection
from reviewer.curation.audits.audit import Draw, draw_audit
from reviewer.curation.queues import QueueSpec
from reviewer.reports.plan import Plan, keys_to_review
from reviewer.store.project import Project
from reviewer.store.tables import meta

Start: TypeAlias = Callable[[Project, Plan], QueueSpec | None]  # it returns the queue to open, if any


def _choices(project: Project) -> meta.PlanChoices:
    return project.meta.get(meta.PLAN) or meta.PlanChoices()


def sound_out(project: Project, plan: Plan) -> QueueSpec:
    if plan.sounding.audit:
        return QueueSpec("audit", audit=plan.sounding.audit)
    audit = draw_audit(project, Draw(plan.sounding.size, of_the_source=True))
    project.audits.add(audit)
    return QueueSpec("audit", audit=audit.id)


def review(project: Project, plan: Plan) -> QueueSpec:
    return QueueSpec(selection=Selection(keys=keys_to_review(project), order="score"), by_lineup=True)


def second_look(project: Project, plan: Plan) -> QueueSpec:
    return QueueSpec("second look")


def draw_for_the_check(project: Project, plan: Plan) -> None:
    """Draw without opening a queue, since who can answer depends on what was drawn."""
    project.audits.add(draw_audit(project, Draw(plan.checking.size, plan.threshold)))


def check(project: Project, plan: Plan) -> QueueSpec:
    return QueueSpec("audit", audit=plan.checking.audit)


def set_hours(project: Project, plan: Plan, hours: float | None) -> None:
    """Store the hours that are left for review, or None for as many as pay."""
    total = None if hours is None else plan.hours_spent + hours
    project.meta.set(meta.PLAN, replace(_choices(project), hours=total))


def choose_for_the_rest(project: Project, plan: Plan, threshold: float | None) -> None:
    project.meta.set(meta.PLAN, replace(_choices(project), has_chosen_for_the_rest=True, threshold=threshold))
