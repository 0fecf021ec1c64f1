"""Every screen. A new one is a module and a line here."""

from reviewer.curation.queues import QueueSpec
from reviewer.gui.screens.base import ScreenEntry
from reviewer.gui.screens.comparison import ComparisonScreen
from reviewer.gui.screens.lineup import LineupScreen
from reviewer.gui.screens.overview import OVERVIEW_ACTIONS, OverviewScreen
from reviewer.gui.screens.runs import RUNS_ACTIONS, RunsScreen
from reviewer.gui.screens.sample import SampleScreen
from reviewer.gui.screens.scene_actions import LINEUP_ACTIONS, SAMPLE_ACTIONS

SCREENS = {
    "lineup": ScreenEntry(LineupScreen, LINEUP_ACTIONS),
    "sample": ScreenEntry(SampleScreen, SAMPLE_ACTIONS),
    "comparison": ScreenEntry(ComparisonScreen, SAMPLE_ACTIONS),
    "runs": ScreenEntry(RunsScreen, RUNS_ACTIONS, title="Runs", keys=("Ctrl+U",)),
    "overview": ScreenEntry(OverviewScreen, OVERVIEW_ACTIONS, title="Overview", keys=("Ctrl+D",)),
}


def home_of(spec: QueueSpec) -> str:
    """Return the name of the screen on which a queue is reviewed. Leaving any other screen leads there."""
    return "lineup" if spec.lists_lineups else "sample"
