import pytest

from reviewer.core.selection import Selection
from reviewer.curation.queues import QueueSpec, build_queue
from reviewer.engines.changes import open_project
from reviewer.gui.state.lineup import LineupModel
from reviewer.gui.state.review import Review
from reviewer.gui.state.sample import SampleModel


def without_a_window(project, spec, key):
    """The model of the queue's home screen, whose scenes arrive at once."""
    review = Review(project, "ada")
    model = LineupModel(review) if spec.lists_lineups else SampleModel(review)

    def show_scene():
        model.scene_on_screen = model.shown.case.scene

    model.opened.connect(show_scene)
    review.use(build_queue(project, spec, "ada", key), key)
    model.wake()
    return model


@pytest.fixture
def screen_at(cli, path, project):
    """Opens the sample screen's model at one sample of a judged and grounded project."""
    cli("judge", path)
    cli("ground", path)
    return lambda key, mode="review": without_a_window(project, QueueSpec(mode, Selection(), flagged_only=False), key)


@pytest.fixture
def demo_project(demo):
    with open_project(demo) as project:
        yield project


@pytest.fixture
def demo_search(demo_project):
    """Opens the sample screen's model on the demo's samples that have these words."""
    return lambda words: without_a_window(
        demo_project, QueueSpec(selection=Selection(search=words, order="score"), flagged_only=False), None
    )


@pytest.fixture
def lineup_at(demo_project):
    """Opens the line-up screen's model at one of the demo's flagged samples."""
    return lambda key=None: without_a_window(demo_project, QueueSpec(by_lineup=True), key)


@pytest.fixture
def news_of():
    """Starts to collect a model's messages for the status bar."""

    def collect(model):
        news = []
        model.review.news.connect(news.append)
        return news

    return collect
