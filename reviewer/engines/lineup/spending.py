"""Spending a budget best: line-ups on everything, then the full jury on the most doubtful samples."""

import math
from contextlib import suppress
from dataclasses import replace

from reviewer.core.decisions.decision import UNDECIDED
from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Progress
from reviewer.core.selection import Selection
from reviewer.core.words import counted
from reviewer.engines.jury.engines import ModelJury
from reviewer.engines.lineup.engine import LineupJury
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.runs.engine import Estimate, Unfinished
from reviewer.engines.runs.job import Job
from reviewer.engines.runs.model import SAMPLES_TRIED
from reviewer.llm.faults import BudgetReached
from reviewer.store.project import Project

_REFINEMENT = 1.25  # times a dry run's cost of a sample, for jurors who are asked again
_LARGEST_REQUEST = 20_000  # input tokens that may be set aside for one call to a juror
_JURY_FOLDER = "jury"  # inside the folder of batch files, since a folder serves one run


class LineupsThenJury:
    """An `Engine` of two runs, which are those of line-ups and of the jury alone. Its budget covers both."""

    def __init__(self, choice: EngineChoice) -> None:
        self._lineups = LineupJury(choice)
        self._jury = ModelJury(choice)
        self.run = self._lineups.run
        self._jury_runs = [self._jury.run, *self._jury.lineage.others]
        self._run_ids = tuple(run.id for run in (self.run, *self._lineups.lineage.others, *self._jury_runs))

    def _spent(self, project: Project) -> float:
        """Return the dollars that both runs have spent or set aside."""
        return project.calls.committed(self._run_ids)

    def _jury_job(self, job: Job, keys: list[str], options: RunOptions, progress: Progress) -> Job:
        request = RunRequest("jury", selection=Selection(keys=tuple(keys)), options=options)
        return Job(job.project, self._jury.run, request, progress)

    def _cost_of_a_sample(self, job: Job, keys: list[str]) -> float:
        """Estimate what the jury costs for one sample, from the first few keys."""
        tried = keys[:SAMPLES_TRIED]
        estimate = self._jury.estimate(
            self._jury_job(job, tried, RunOptions(batch_folder=job.options.batch_folder), Progress())
        )
        return _REFINEMENT * (estimate.dollars or 0) / len(tried)

    def _affordable(self, job: Job, dollars: float, cost_of_a_sample: float) -> float:
        """Count the samples that a sum buys, leaving enough for the last call's reservation."""
        endpoint = job.ledger(self._jury.endpoint).account.prices
        usable = dollars - (endpoint.cost(_LARGEST_REQUEST, endpoint.max_tokens) or 0)
        return max(0, usable // cost_of_a_sample) if cost_of_a_sample else math.inf

    def _most_doubtful_first(self, job: Job) -> list[str]:
        """Return the keys of the undecided samples that line-ups have scored and the jury has not."""
        runs = job.project.runs
        finished = {sample_id for run in self._jury_runs for sample_id in runs.finished(run)}
        confidence = runs.confidences(self.run)
        open_ids = confidence.keys() - finished
        states = [state for batch in job.all_batches() for state in batch.states]
        waiting = [state for state in states if state.status in UNDECIDED and state.id in open_ids]
        return [state.source.key for state in sorted(waiting, key=lambda state: confidence[state.id])]

    def _hear(self, job: Job, keys: list[str]) -> Unfinished:
        """Have the jury judge some samples, with what line-ups have left of the budget."""
        folder = job.options.batch_folder
        options = replace(
            job.options,
            budget_shared_with=self._run_ids,
            again=False,
            is_trial=True,  # until its results are ranked with the line-ups'
            batch_folder=folder / _JURY_FOLDER if folder else None,
        )
        job.progress.done = 0
        return self._jury.carry_out(self._jury_job(job, keys, options, job.progress))

    def _spend_the_rest(self, job: Job, budget: float) -> Unfinished:
        """Run the jury in waves of half what the money should buy, so a wrong estimate costs the least doubtful."""
        waiting = self._most_doubtful_first(job)
        asked_before = job.project.calls.keys_of(self._jury.run.id)
        begun = [key for key in waiting if key in asked_before]
        fresh = [key for key in waiting if key not in asked_before]
        cost = self._cost_of_a_sample(job, fresh) if fresh else 0.0
        while not job.progress.cancelled:
            left = budget - self._spent(job.project) - cost * len(begun)
            count = int(min(self._affordable(job, left, cost), len(fresh)))
            if job.options.batch_folder:  # a stage takes hours, so it holds all that it can
                keys = begun + fresh[:count]
                return self._hear(job, keys) if keys else Unfinished()
            wave = begun + fresh[: math.ceil(count / 2)]
            if not wave:
                break
            self._hear(job, wave)
            del fresh[: len(wave) - len(begun)]
            begun = []
        return Unfinished()

    def carry_out(self, job: Job) -> Unfinished:
        """Run both engines, and rank the jury's scores above the line-ups'."""
        try:
            return self._read_and_hear(job)
        finally:
            job.project.runs.rank_above(self._jury.run, self.run)

    def _read_and_hear(self, job: Job) -> Unfinished:
        budget = _required_budget(job)
        project = job.project
        progress = job.progress
        job.options = replace(job.options, budget_shared_with=self._run_ids)
        unfinished = self._lineups.carry_out(job)
        if unfinished.waiting or unfinished.over_budget:
            return unfinished

        of_lineups = replace(progress)
        progress.stage = "the jury, on the most doubtful"
        try:
            with suppress(BudgetReached):
                unfinished = self._spend_the_rest(job, budget)
        finally:
            jury_failures = progress.failed - of_lineups.failed
            progress.resume_from(of_lineups)
            progress.besides.append(f"{len(project.runs.finished(self._jury.run)):,} heard by the jury")
            if jury_failures:
                progress.besides.append(f"{jury_failures:,} on which it gave no opinion")
        return unfinished

    def estimate(self, job: Job) -> Estimate:
        budget = _required_budget(job)
        of_lineups = self._lineups.estimate(job)
        left = budget - self._spent(job.project) - (of_lineups.dollars or 0)
        keys = [state.source.key for batch in job.all_batches() for state in batch.states if state.status in UNDECIDED]
        if left <= 0 or not keys:
            return replace(of_lineups, lines=[*of_lineups.lines, "That leaves nothing of the budget for the jury."])
        cost = self._cost_of_a_sample(job, keys[:: math.ceil(len(keys) / SAMPLES_TRIED)])
        count = int(min(self._affordable(job, left, cost), len(keys)))
        then = f"The ${left:,.2f} that is left has the jury judge the most doubtful: about {counted(count, 'sample')}."
        return replace(of_lineups, lines=[*of_lineups.lines, then], dollars=(of_lineups.dollars or 0) + count * cost)


def _required_budget(job: Job) -> float:
    if job.options.budget is None:
        raise ReviewerError("Line-ups followed by the jury go on until the money is used. Set a budget.")
    return job.options.budget
