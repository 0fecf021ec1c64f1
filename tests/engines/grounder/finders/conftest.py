import pytest

from reviewer.formats.scenes.reading import load_geometry
from reviewer.store.project import Project
from tests.support.models import DEMO_ROOM


@pytest.fixture
def scan(built_demo):
    with Project(built_demo) as project:
        scene = project.scenes.get(DEMO_ROOM)
    return scene, load_geometry(scene)
