"""All that a new jury or grounder has to be. test_table.py registers these and runs them."""

from reviewer.core.results.run import Run
from reviewer.core.results.trace import Mark, Step, Trace
from reviewer.core.results.verdict import Verdict
from reviewer.engines.runs.engine import GROUNDER, JURY
from reviewer.engines.runs.local import LocalEngine


class ChairHater(LocalEngine):
    """A jury that flags every description of a chair."""

    role = JURY

    def __init__(self, choice):
        self.run = Run("jury", "chair-hater")

    def open_scene(self, pictures):
        def verdict_on(sample):
            if "chair" in sample.description:
                return Verdict(0, "several_fit", "Chairs are all alike.")
            return Verdict(10, "sound", "No chair is named.")

        return verdict_on


class FirstNamed(LocalEngine):
    """A grounder that picks the first object whose label is in the description."""

    role = GROUNDER

    def __init__(self, choice):
        self.run = Run("ground", "first-named")

    def open_scene(self, pictures):
        def trace_of(query):
            item = next(item for item in pictures.scene.distinct if item.label in query.description)
            pick = Mark(item.label, item.box, item.id)
            return Trace("chosen", (Step("choice", f"The {item.label} is named.", (pick,)),), (pick,))

        return trace_of
