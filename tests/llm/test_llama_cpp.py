"""Opt-in runs against llama.cpp's server. A small model proves the protocol, and nothing about accuracy."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from reviewer.store.project import Project
from tests.support.models import DEMO_LAMP, DEMO_ROOM, LOUNGE_LAMP, newest_trace

FOLDER = os.environ.get("REVIEWER_LLAMA_CPP", "")
START_SECONDS = 120

pytestmark = pytest.mark.skipif(not FOLDER, reason="REVIEWER_LLAMA_CPP does not name a folder of GGUF files")


def wait_until_ready(server, url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(START_SECONDS):
        assert server.poll() is None, "llama-server has ended"
        with suppress(OSError), direct.open(f"{url}/health"):
            return
        time.sleep(1)
    pytest.fail("llama-server did not start")


@contextmanager
def llama_server(context, *, sees=False):
    """Serve the model with llama.cpp's default slots, and yield the options that point Reviewer to it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", Path(FOLDER, "model.gguf"), "--host", "127.0.0.1", "--port", port]
    command += ["--ctx-size", context, "--threads", 1, "--seed", 1]
    if sees:
        command += ["--mmproj", Path(FOLDER, "mmproj.gguf")]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(list(map(str, command))) as server:
        try:
            wait_until_ready(server, url)
            yield ["--model", "small", "--base-url", f"{url}/v1", "--timeout", 900, "--max-tokens", 300]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def options():
    with llama_server(16_384, sees=True) as options:
        yield [*options, "--max-images", 1]


def run(*arguments):
    """Return a command's standard error. Its exit code is ignored, since a small model may fail on every sample."""
    command = [sys.executable, "-m", "reviewer", *map(str, arguments)]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    print(said)
    assert "Traceback" not in said
    return said


def calls_of(cli, project, key):
    calls = cli.json("show", project, key)["calls"]
    assert all(call["reply"] and call["input_tokens"] > 20 for call in calls)
    return calls


def test_line_ups_are_read_with_the_floor_plan(demo, options):
    run("judge", demo, *options, "--lineup", "--key", DEMO_LAMP)
    with Project(demo) as project:
        calls = project.calls.of(DEMO_ROOM)
    assert any(call.state == "answered" and "image_url" in call.request for call in calls)


def test_the_jury_reaches_its_judge(cli, demo, options):
    run("judge", demo, *options, "--key", DEMO_LAMP)
    steps = {call["step"] for call in calls_of(cli, demo, DEMO_LAMP)}
    assert {"logic", "consistency", "distinguishability", "ambiguity", "judge"} <= steps


def test_the_agent_takes_its_turns(cli, path, options, tmp_path):
    prompts = tmp_path / "prompts"  # without the shipped example, which a model this small only copies
    prompts.mkdir()
    (prompts / "agent.jinja").write_text("Think in a few words. Then give the command find, with the target's noun.")
    run("ground", path, *options, "--key", LOUNGE_LAMP, "--prompts", prompts)
    assert calls_of(cli, path, LOUNGE_LAMP)
    assert "thought" in {step["kind"] for step in newest_trace(cli, path, LOUNGE_LAMP)["steps"]}


def test_jurors_that_overflow_the_context_together_are_asked_in_turn(cli, path):
    with llama_server(2048) as options:
        said = run("judge", path, *options, "--key", LOUNGE_LAMP)
    assert "fewer are sent at once" in said
    calls = cli.json("show", path, LOUNGE_LAMP)["calls"]
    assert {"logic", "consistency", "distinguishability", "ambiguity"} <= {c["step"] for c in calls if c["reply"]}


def test_a_prompt_that_overflows_the_context_alone_is_too_long(path):
    with llama_server(256) as options:
        assert "Raise the server's context size" in run("judge", path, *options)


def test_a_model_without_its_projector_is_named_as_taking_no_pictures(demo):
    with llama_server(4096) as options:
        assert "--no-pictures" in run("judge", demo, *options, "--lineup", "--key", DEMO_LAMP)


def test_it_has_no_batch_api(path, options, tmp_path):
    assert "has no Batch API" in run("judge", path, *options, "--batch", tmp_path / "batch", "--submit")
