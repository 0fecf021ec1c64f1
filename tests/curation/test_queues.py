from reviewer.curation.queues import QueueSpec, build_queue, default_spec, last_place
from reviewer.gui.state.review import Review


def test_closing_before_the_queue_is_built_leaves_the_place_as_it_was(project):
    review = Review(project, "ada")
    review.keep_place()
    assert last_place(project, "ada").spec == default_spec(project)

    review.use(build_queue(project, QueueSpec(flagged_only=False), "ada"), "room1/4/0")
    review.keep_place()
    Review(project, "ada").keep_place()
    assert last_place(project, "ada").key == "room1/4/0"
