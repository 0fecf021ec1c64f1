"""The model runner's throughput against a loopback endpoint with a fixed latency."""

import multiprocessing
import shutil
import time

from reviewer.core.results.run import Progress
from reviewer.demo import build_demo
from reviewer.engines.runs.choice import EngineChoice, RunOptions, RunRequest
from reviewer.engines.start import run_engine
from reviewer.llm.endpoint import Endpoint
from reviewer.store.project import Project
from tests.benchmarks.timing import ratio_table, seconds, shown
from tests.support.server import Server, agreeable

LATENCY = 1.0  # seconds
AT_ONCE = 32
REPEATS = 3


def serve(pipe, latency):
    with Server() as server:

        def script(request):
            server.requests.clear()
            time.sleep(latency.value)
            return agreeable(request)

        server.script = script
        pipe.send(server.url)
        pipe.recv()


def measure(data, folder):
    path = build_demo(folder, Progress())
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    latency = context.Value("d", 0)
    context.Process(target=serve, args=(theirs, latency), daemon=True).start()
    endpoint = Endpoint(model="scripted", base_url=ours.recv(), concurrency=AT_ONCE, input_price=1, output_price=1)
    shutil.copy(path, folder / "fresh")
    with Project(path) as project:  # fills the cache of views
        run_engine(project, RunRequest("jury", EngineChoice(endpoint=endpoint)), Progress())
    shutil.copy(folder / "fresh", path)
    latency.value = LATENCY
    with Project(path) as project:
        request = RunRequest("jury", EngineChoice(endpoint=endpoint, repeats=REPEATS), options=RunOptions(budget=1000))
        took = seconds(lambda: run_engine(project, request, Progress()))
        calls = project.calls.usage(project.runs.find(None, "jury").id).calls
    ours.send("stop")
    ideal = calls * LATENCY / AT_ONCE
    row = (
        f"{calls:,} calls with pictures, {AT_ONCE} at once",
        shown(took),
        shown(ideal),
        f"{ideal / took:.0%} of the ideal",
    )
    yield ratio_table(
        "The model runner", [row], f"Each call takes {LATENCY:g} s. Views are cached, and a budget is held."
    )
