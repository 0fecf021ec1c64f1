import gc
import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from reviewer.cli import main
from reviewer.core.results.run import Progress
from reviewer.demo import build_demo
from reviewer.store.project import Project
from tests.support.rooms import write_lounges
from tests.support.server import Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

SHARED = "REVIEWER_TESTS_SHARED"  # names a folder that all processes of one test run use


def pytest_configure(config):
    if SHARED not in os.environ:  # workers, and a pytest that a test starts, inherit it
        folder = tempfile.TemporaryDirectory(prefix="reviewer-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[SHARED] = folder.name


def pytest_collection_finish():
    """Keep the garbage collector from walking all the imported libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """No test sees the user's settings, keys or endpoints."""
    monkeypatch.setenv("REVIEWER_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("reviewer.llm.runner.BACK_OFF", 0.01)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "REVIEWER_WEIGHTS"):
        monkeypatch.delenv(name, raising=False)


class Command:
    def __call__(self, *arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def rows(self, project, *filters):
        return {
            row["key"]: row for row in map(json.loads, self("list", project, "--json", *filters).stdout.splitlines())
        }

    def refusal(self, *arguments):
        """The one line with which a command fails."""
        return self(*arguments, code=1).stderr.splitlines()[-1]


@pytest.fixture
def cli():
    return Command()


@pytest.fixture
def lounges(tmp_path):
    return write_lounges(tmp_path / "données brutes")


@pytest.fixture
def path(tmp_path, cli, lounges):
    """A project of two rooms with boxes only, and twelve samples."""
    cli("import", tmp_path / "p.reviewer", lounges[0], "--scans", lounges[1])
    return tmp_path / "p.reviewer"


@pytest.fixture
def project(path):
    with Project(path) as opened:
        yield opened


@pytest.fixture(scope="session")
def built_demo():
    """The demo, built by whichever process needs it first. Do not change it."""
    shared = Path(os.environ[SHARED])
    with FileLock(shared / "demo.lock"):
        if not (shared / "built").exists():
            build_demo(shared / "demo", Progress())
            (shared / "built").touch()
    return shared / "demo" / "demo.reviewer"


@pytest.fixture
def uncached_demo(built_demo, tmp_path):
    """A copy of the demo, judged and grounded, of which no picture has been drawn."""
    return (
        shutil.copytree(built_demo.parent, tmp_path / "demo", ignore=shutil.ignore_patterns("*.cache"))
        / built_demo.name
    )


@pytest.fixture
def demo(uncached_demo):
    """A copy of the demo that shares its picture cache with other tests, since drawing takes most of their time.

    A picture's name is a hash of all that it is drawn from, so a test that changes a scene gets its own.
    """
    views = Path(os.environ[SHARED]) / "views"
    views.mkdir(exist_ok=True)
    cache = uncached_demo.with_name(f"{uncached_demo.name}.cache")
    cache.mkdir()
    with suppress(OSError):  # Windows may not allow links
        (cache / "views").symlink_to(views, target_is_directory=True)
    return uncached_demo


@pytest.fixture
def server(monkeypatch, tmp_path):
    # It has no TLS, and each client would load every certificate. A folder of them is read only when needed.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("REVIEWER_REAL_DATA"):
        pytest.skip("REVIEWER_REAL_DATA does not name a folder of real scans, which cannot be shipped")
    return Path(os.environ["REVIEWER_REAL_DATA"])
