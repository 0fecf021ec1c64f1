"""Runs commands in processes of their own, forked from one that has done the slow imports once."""

import multiprocessing
import os
import sys

_PRELOADED = ["openai", "sqlite_utils", "reviewer.api", "reviewer.cli", "reviewer.llm.runner"]

if sys.platform == "win32":
    _context = multiprocessing.get_context("spawn")
else:
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(_PRELOADED)


def _run(arguments, environment, log):
    import reviewer.cli.runs
    import reviewer.llm.runner

    os.environ.clear()
    os.environ.update(environment)
    with log.open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    reviewer.llm.runner.BACK_OFF = reviewer.cli.runs.BATCH_POLL = 0.01
    reviewer.cli.main(arguments)


class Forked:
    """A command that starts at once, does not pause between retries or polls, and writes its output to `log`."""

    def __init__(self, arguments, log):
        log.touch()
        self._log = log
        self._process = _context.Process(target=_run, args=(list(map(str, arguments)), dict(os.environ), log))
        self._process.start()

    def kill(self):
        self._process.kill()

    def wait(self):
        """Wait until it has ended, and fail if it hung or crashed."""
        self._process.join(120)
        has_hung = self._process.is_alive()
        self._process.kill()
        assert not has_hung
        assert "Traceback" not in self._log.read_text()
