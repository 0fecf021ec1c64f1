import pytest

from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.gui.state.review import Review
from reviewer.gui.state.sample import SampleModel


@pytest.fixture
def screen_at(cli, path, project):
    """The sample screen's model with no window, at one sample of a judged and grounded project."""
    cli("judge", path)
    cli("ground", path)

    def open_screen(key, mode="review"):
        shared = Review(project, "ada")
        model = SampleModel(shared)
        model.opened.connect(lambda: setattr(model, "scene_on_screen", model.shown.case.scene))
        shared.use(build_queue(project, QueueSpec(mode, Selection(), flagged_only=False), "ada"), key)
        model.wake()
        return model

    return open_screen
