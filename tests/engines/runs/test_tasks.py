"""One task may be about many samples, and still has the ledger, live runs and batch files."""

from dataclasses import dataclass

import pytest

from reviewer.core.errors import reason_for
from reviewer.core.run import Progress, Run
from reviewer.core.verdict import Verdict
from reviewer.engines.jury.replies import TextOpinion
from reviewer.engines.runs import batches
from reviewer.engines.runs.batch_requests import results_of
from reviewer.engines.runs.choice import RunRequest
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.tasks import ask_live
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.question import Message, Question
from reviewer.store.runs import NewResult
from tests.support.models import answered


@dataclass(frozen=True)
class RoomTask:
    """Asks one question about a room, and gives all of its samples that score."""

    batch: SceneBatch

    def results(self, asker):
        message = Message.from_user(f"You are the room juror for {self.batch.scene_id}.")
        (answer,) = asker.ask([Question("room", (message,), TextOpinion)])
        return [NewResult(state, Verdict(answer.reply.score)) for state in self.batch.states]

    def failures(self, error):
        return [NewResult(state, Verdict.failed(reason_for(error))) for state in self.batch.states]


@pytest.fixture
def job(project):
    job = Job(project, Run("jury", "by room"), RunRequest("jury"), Progress())
    job.start()
    return job


@pytest.fixture
def ledger(project, job, server):
    return Ledger(project, job.run, Endpoint(model="scripted", base_url=server.url))


def test_one_live_call_settles_a_whole_room(cli, path, server, job, ledger):
    ask_live(job, ledger, lambda: map(RoomTask, list(job.batches())))
    assert len(server.requests) == 2
    assert [row["score"] for row in cli.rows(path).values()] == [9] * 12


def test_one_line_of_a_batch_file_settles_a_whole_room(cli, path, tmp_path, job, ledger):
    tasks = [RoomTask(batch) for batch in job.batches()]
    (requests,) = batches.advance(job, ledger, lambda: tasks, tmp_path / "stages").waiting
    assert len(requests.read_bytes().splitlines()) == 2
    results_of(requests).write_bytes(answered(requests.read_bytes()))
    assert batches.advance(job, ledger, lambda: tasks, tmp_path / "stages").waiting == []
    assert [row["score"] for row in cli.rows(path).values()] == [9] * 12
