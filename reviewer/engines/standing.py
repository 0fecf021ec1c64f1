"""Where a jury run stands among the others that give a project its scores."""

from collections.abc import Sequence

from reviewer.core.run import Run
from reviewer.core.scoring import Scoring
from reviewer.store.project import Project


def remark_on_scores(project: Project, run: Run) -> str:
    """After a run: that its scores do not count, or that they are now mixed with another's."""
    if run.kind != "jury":
        return ""
    in_use = project.runs.in_use()
    by_whom = project.runs.scoring_in_words()
    if run.is_hidden or (project.runs.scoring.runs and run not in in_use and run.id not in project.runs.scoring.runs):
        return f"The queue still goes by {by_whom}. `reviewer choose` changes that."
    if not project.runs.scoring.runs and len({each.name for each in in_use}) > 1:
        return f"The queue now goes by {by_whom}, since the newest run counts. `reviewer choose` changes that."
    return ""


def keep_the_scores(project: Project, in_use: Sequence[Run]) -> None:
    """For a trial: where nothing is chosen, choose the runs that gave the scores before it."""
    if in_use and not project.runs.scoring.runs:
        project.runs.choose(Scoring(tuple(run.id for run in in_use)))


def put_first(project: Project, run: Run) -> None:
    """Have a run's scores count. Where nothing is chosen they do already, as the newest."""
    scoring = project.runs.scoring
    if scoring.runs and run != project.runs.find(None, "jury"):
        project.runs.choose(Scoring(tuple(dict.fromkeys([run.id, *scoring.runs])), scoring.rule))
