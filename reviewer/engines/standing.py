"""Where a run stands among the others that give a project its scores or its picks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Run, RunKind
from reviewer.core.words import counted, listed
from reviewer.store.project import Project

_RESULTS: dict[RunKind, str] = {"jury": "scores", "ground": "picks"}
_REMEDIES: dict[RunKind, str] = {"jury": "`reviewer choose`", "ground": "`reviewer change-run --hide`"}


def _change_in_words(project: Project, kind: RunKind, before: dict[int, str]) -> str:
    """Say which runs have taken over or filled in. Another version of a built-in engine is not another run."""
    runs = {run.id: run for run in project.runs.all(kind)}
    gave_some = {runs[run_id].name for run_id in before.values()}
    takers = set()
    givers = set()
    count = 0
    for sample_id, run_id in project.runs.standing(kind).items():
        run = runs[run_id]
        earlier = runs.get(before.get(sample_id, ""))
        is_same = (run == earlier or run.replaces(earlier)) if earlier else (not before or run.name in gave_some)
        if not is_same:
            count += 1
            takers.add(run.name)
            givers.update([earlier.name] if earlier else [])
    if not count:
        return ""
    change = f"The {_RESULTS[kind]} of {counted(count, 'sample')} now come from {listed(sorted(takers))}"
    return f"{change}, in place of {listed(sorted(givers))}." if givers else f"{change}; they had none."


@contextmanager
def telling_of_takeovers(project: Project, tell: Callable[[str], None]) -> Iterator[None]:
    """Say in one line if other runs give the scores or picks after some work, even if that work stops halfway."""
    before = {kind: project.runs.standing(kind) for kind in _RESULTS}
    try:
        yield
    finally:
        changes = [_change_in_words(project, kind, before[kind]) for kind in _RESULTS]
        if any(changes):
            tell(" ".join(filter(None, changes)))


def remark_if_unused(project: Project, run: Run) -> str:
    """Return why a run that has just been worked on gives no scores or picks, or nothing if it gives some."""
    results = _RESULTS[run.kind]
    in_use = project.runs.in_use(run.kind)
    if run not in project.runs.shown(run.kind):
        return f"{run.name} is hidden, so its {results} do not count. `reviewer change-run --show` brings it back."
    if not in_use or any(other.name == run.name for other in in_use):
        return ""
    if run.kind == "jury" and run.id in project.runs.scoring.runs:
        return ""
    names = listed(dict.fromkeys(other.name for other in in_use))
    return f"The {results} still come from {names}. {_REMEDIES[run.kind]} changes that."


def namesakes(project: Project, run: Run) -> list[Run]:
    """Return the other runs that have this run's name, except for other versions of a built-in engine."""
    others = [other for other in project.runs.all(run.kind) if other != run and not run.replaces(other)]
    return [other for other in others if other.name == run.name]


def one_jury_run(project: Project, name: str) -> Run:
    """Find a jury run by its name or id. Raises ReviewerError if the name could mean several."""
    run = project.runs.find(name, "jury")
    if name != run.id and (others := namesakes(project, run)):
        ids = listed(each.id for each in (run, *others))
        raise ReviewerError(f"Several runs are called {name!r}: {ids}. Give the id of one.")
    return run
