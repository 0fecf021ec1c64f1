from reviewer.gui.state.spotlight import Spotlight


def test_stepping_back_starts_at_the_choice_and_an_edit_ends_the_walk(screen_at):
    model = screen_at("room0/2/0")
    spotlight = Spotlight(model)
    spotlight.step_by(-1)
    _, step = spotlight.trace_step
    assert step.kind == "choice"
    assert {shape.role for shape in spotlight.drawing.shapes} == {"pick"}

    spotlight.step_by(1)
    assert (spotlight.step, spotlight.drawing) == (None, model.drawing)
    spotlight.step_by(1)
    assert spotlight.step == (0, 0)
    model.begin_edit()
    assert spotlight.step is None


def test_the_trace_is_walked_step_by_step(demo_search):
    spotlight = Spotlight(demo_search("there is a white lamp. it stands"))
    for _ in range(2):
        spotlight.step_by(1)
    assert {shape.object_id for shape in spotlight.drawing.shapes if shape.role == "candidate"} == {3, 4}
    for _ in range(2):
        spotlight.step_by(1)
    assert len(spotlight.drawing.lines) == 2
