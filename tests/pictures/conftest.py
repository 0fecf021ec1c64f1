import pytest

from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project
from tests.support.models import DEMO_ROOM


@pytest.fixture
def room_pictures(built_demo, tmp_path):
    with Project(built_demo) as project:
        return ScenePictures(project.scenes.get(DEMO_ROOM), tmp_path / "cache")
