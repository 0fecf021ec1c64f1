"""Having a model answer an audit blind, for a curator who has seen its rows and has no colleague to ask."""

from dataclasses import replace

from reviewer.core.decisions.audit import Audit, answer_in
from reviewer.core.decisions.decision import NO_EDIT
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import LINEUP, Progress, Run
from reviewer.core.results.verdict import Verdict
from reviewer.core.selection import Selection
from reviewer.curation.decisions.deciding import Remarks, answer_blind
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.start import RunOutcome, run_engine
from reviewer.llm.endpoint import Endpoint
from reviewer.store.project import Project
from reviewer.store.tables.states import State


def _require_a_stranger(project: Project, audit: Audit, model: str) -> None:
    """Raise if the model would be checking its own scores or its own rewrites."""
    own = [run for run in project.runs.all("jury") if run.engine == model]
    names = {model, *(run.name for run in own)}
    if any(run.id in (audit.run_id, *project.runs.scoring.runs) for run in own):
        raise ReviewerError(f"{model} gave the scores, so it cannot check them. Choose another model.")
    if any(each.proposal in names for history in project.decisions.by_key(audit.keys).values() for each in history):
        raise ReviewerError(f"{model} wrote some of these rows, so it cannot check them. Choose another model.")


def reading_request(project: Project, audit: Audit, endpoint: Endpoint, options: RunOptions) -> RunRequest:
    """Return the run of line-ups that reads the audit's unanswered rows. It is a trial, so it changes no score."""
    _require_a_stranger(project, audit, endpoint.model)
    histories = project.decisions.by_key(audit.keys)
    keys = tuple(
        key
        for stratum in audit.strata
        for key in stratum.keys
        if not answer_in(histories.get(key, []), of_an_edit=stratum.group == "edited")
    )
    if not keys:
        raise ReviewerError("Every row of this audit has been answered.")
    options = replace(options, is_trial=True, as_imported=audit.is_of_the_source)
    return RunRequest("jury", EngineChoice(LINEUP, endpoint, rewrites=False), Selection(keys=keys), options)


def _fits(project: Project, state: State, run: Run) -> tuple[int, ...] | None:
    for result in project.runs.results(state, Verdict):
        verdict = result.value
        if result.run.id == run.id and verdict.score is not None and not result.stale:
            has_the_target = verdict.cause in ("sound", "several_fit")
            targets = [fit.object_id for fit in verdict.fits[: len(state.sample.targets)]] if has_the_target else []
            return tuple(sorted([*targets, *verdict.rivals]))
    return None


def read_blind(project: Project, request: RunRequest, progress: Progress) -> RunOutcome:
    """Carry out a `reading_request`, and record each reading that has arrived as the model's check of its row."""
    outcome = run_engine(project, request, progress)
    as_imported = request.options.as_imported
    with project.db.writing():
        for state in list(project.states.each(request.selection)):
            fits = _fits(project, state.as_imported() if as_imported and state.edit else state, outcome.run)
            if fits is not None:
                remarks = Remarks(fits=fits, by_model=True)
                answer_blind(
                    project, state, NO_EDIT if as_imported else state.edit, outcome.run.engine, remarks=remarks
                )
    return outcome
