"""Where a jury run stands among the others that give a project its scores."""

from collections.abc import Sequence

from reviewer.core.errors import ReviewerError
from reviewer.core.run import Run
from reviewer.core.scoring import Scoring
from reviewer.core.words import listed
from reviewer.store.project import Project


def remark_on_scores(project: Project, run: Run) -> str:
    """After a run: that its scores do not count, or that they are now mixed with another's."""
    if run.kind != "jury":
        return ""
    in_use = project.runs.in_use()
    by_whom = project.runs.scoring_in_words()
    if run in project.runs.all("jury") and run not in project.runs.shown("jury"):
        return f"{run.name} is hidden, so its scores do not count. `reviewer change-run --show` brings it back."
    if project.runs.scoring.runs and run not in in_use and run.id not in project.runs.scoring.runs:
        return f"The queue still goes by {by_whom}. `reviewer choose` changes that."
    if not project.runs.scoring.runs and len({each.name for each in in_use}) > 1:
        return f"The queue now goes by {by_whom}, since the newest run counts. `reviewer choose` changes that."
    return ""


def namesakes(project: Project, run: Run) -> list[Run]:
    """The other runs that go by its name, except for other versions of a built-in engine."""
    others = [other for other in project.runs.all(run.kind) if other != run and not run.replaces(other)]
    return [other for other in others if other.name == run.name]


def one_jury_run(project: Project, name: str) -> Run:
    """It is an error if the name could mean several."""
    run = project.runs.find(name, "jury")
    if name != run.id and (others := namesakes(project, run)):
        ids = listed(each.id for each in (run, *others))
        raise ReviewerError(f"Several runs are called {name!r}: {ids}. Give the id of one.")
    return run


def keep_the_scores(project: Project, in_use: Sequence[Run]) -> None:
    """For a trial: where nothing is chosen, choose the runs that gave the scores before it."""
    if in_use and not project.runs.scoring.runs:
        project.runs.choose(Scoring(tuple(run.id for run in in_use)))


def put_first(project: Project, run: Run) -> None:
    """Have a run's scores count. Where nothing is chosen they do already, as the newest."""
    scoring = project.runs.scoring
    if scoring.runs and run != project.runs.find(None, "jury"):
        project.runs.choose(Scoring(tuple(dict.fromkeys([run.id, *scoring.runs])), scoring.rule))
