"""One task may be about many samples, and still has the ledger, live runs and batch files."""

from dataclasses import dataclass

from reviewer.core.errors import reason_for
from reviewer.core.results.run import Progress, Run
from reviewer.core.results.verdict import Verdict
from reviewer.engines.jury.replies import TextOpinion
from reviewer.engines.runs.batch_requests import results_of
from reviewer.engines.runs.choice import RunOptions, RunRequest
from reviewer.engines.runs.dry_run import Forecast
from reviewer.engines.runs.job import Job, SceneBatch
from reviewer.engines.runs.model import ModelEngine
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Message, Question
from reviewer.store.tables.runs import NewResult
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


class RoomJury(ModelEngine):
    def __init__(self, server):
        prompts = Prompts([])
        run = Run("jury", "by room", prompts.settings)
        super().__init__(run, Endpoint(model="scripted", base_url=server.url), prompts, stored_runs=[])

    def tasks(self, job, ledger, pass_name):
        return map(RoomTask, job.batches())

    def forecast(self, job, ledger):
        return Forecast(self.endpoint, 1, "Nothing is counted.")


def judge(project, server, **options):
    jury = RoomJury(server)
    return jury.carry_out(Job(project, jury.run, RunRequest("jury", options=RunOptions(**options)), Progress()))


def test_one_live_call_settles_a_whole_room(cli, path, project, server):
    judge(project, server)
    assert len(server.requests) == 2
    assert [row["score"] for row in cli.rows(path).values()] == [9] * 12


def test_one_line_of_a_batch_file_settles_a_whole_room(cli, path, project, server, tmp_path):
    (requests,) = judge(project, server, batch_folder=tmp_path / "stages").waiting
    assert len(requests.read_bytes().splitlines()) == 2
    results_of(requests).write_bytes(answered(requests.read_bytes()))
    assert judge(project, server, batch_folder=tmp_path / "stages").waiting == []
    assert [row["score"] for row in cli.rows(path).values()] == [9] * 12
