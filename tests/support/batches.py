"""A scripted Batch API, and results for batch files."""

import json
import threading

from reviewer.engines.runs.batch_requests import results_of, waiting_in
from tests.support.models import answered
from tests.support.server import Reply, agreeable, pictures, texts


def lines_of(requests):
    return [json.loads(line) for line in requests.splitlines() if line.startswith(b'{"custom_id"')]


def answer_waiting(folder, script=agreeable):
    """Returns the requests that were answered."""
    bodies = []
    for file in waiting_in(folder):
        bodies += [line["body"] for line in lines_of(file.read_bytes())]
        results_of(file).write_bytes(answered(file.read_bytes(), script))
    return bodies


def prompt_tokens(request):
    return len(texts(request)) // 4 + 700 * len(pictures(request))


class BatchApi:
    """A batch is worked on when it is made, and has ended when it is next asked about."""

    def __init__(self, server, most_tokens=None, names_limit=True):
        self.uploads = []
        self.batches = []
        self.accepted = []  # the files that it has worked on
        self.queued = {}
        self._server = server
        self._most_tokens = most_tokens
        self._names_limit = names_limit
        self._lock = threading.Lock()
        server.routes["/v1/files"] = self._upload
        server.routes["/v1/batches"] = self.create

    def _upload(self, data):
        with self._lock:
            self.uploads.append(data)
            return Reply({"id": str(len(self.uploads) - 1)})

    def create(self, data):
        if not data:
            return Reply({"data": self.batches[::-1], "has_more": False})
        with self._lock:
            file_id = json.loads(data)["input_file_id"]
            batch = {"id": f"b{len(self.batches)}", "input_file_id": file_id}
            self.batches.append(batch)
            self._work_on(batch, self.uploads[int(file_id)])
            self._server.routes[f"/v1/batches/{batch['id']}"] = lambda data: self._ended(batch)
            return Reply({"id": batch["id"], "status": "validating"})

    def _work_on(self, batch, upload):
        tokens = sum(prompt_tokens(line["body"]) for line in lines_of(upload))
        if self._most_tokens and tokens + sum(self.queued.values()) > self._most_tokens:
            limit = f" Limit: {self._most_tokens:,} enqueued tokens." if self._names_limit else ""
            error = {"code": "token_limit_exceeded", "message": f"Enqueued token limit reached.{limit}"}
            batch.update(status="failed", errors={"data": [error]})
            return
        self.queued[batch["id"]] = tokens
        self.accepted.append(upload)
        results = answered(upload, self._server.script)
        self._server.routes[f"/v1/files/{batch['id']}/content"] = lambda data: Reply(results)
        batch.update(status="completed", output_file_id=batch["id"])

    def _ended(self, batch):
        self.queued.pop(batch["id"], None)
        return Reply(batch)
