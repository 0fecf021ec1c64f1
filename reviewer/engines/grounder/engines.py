"""The engines that ground: the geometry engine or a model as the agent, and the paper's baseline without one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from reviewer.core.results.run import GEOMETRY, NO_AGENT, Basis, Run, Setting
from reviewer.core.results.trace import Trace
from reviewer.core.sample import Query
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.version import engine_settings
from reviewer.engines.grounder.agent import PRESETS, run_agent, system_prompt
from reviewer.engines.grounder.finders.factory import FinderFactory
from reviewer.engines.grounder.geometry import ground, ground_without_agent
from reviewer.engines.grounder.tools import Tools
from reviewer.engines.runs.choice import EngineChoice
from reviewer.engines.runs.engine import GROUNDER
from reviewer.engines.runs.local import LocalEngine
from reviewer.engines.runs.model import SampleEngine
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import AnyQuestion, Asker
from reviewer.llm.request import likely_tokens
from reviewer.pictures.scene_pictures import ScenePictures

_TOKENS_PER_TURN = 700  # that a turn adds to the next request


class GeometryGrounder(LocalEngine[Query, Trace]):
    """Ranks what the finder gives by testing each clause on it."""

    role = GROUNDER
    name = GEOMETRY

    def __init__(self, choice: EngineChoice) -> None:
        self._finders = FinderFactory(choice.finder)
        self.in_parallel = choice.finder.finder == "objects"  # the others hold an index of files, or an encoder
        self.run = Run("ground", self.name, choice.finder.recorded | engine_settings("ground"))

    def basis(self, scene: Scene) -> Basis:
        return replace(
            super().basis(scene),
            pictures=scene.pictures_fingerprint if self._finders.reads_scan(scene) else None,
            finder=self._finders.fingerprint(scene.id),
        )

    def open_scene(self, pictures: ScenePictures) -> Callable[[Query], Trace]:
        return partial(ground, finder=self._finders.open(pictures))


class NoAgent(GeometryGrounder):
    """The paper's baseline: the whole sentence goes to the finder."""

    name = NO_AGENT

    def open_scene(self, pictures: ScenePictures) -> Callable[[Query], Trace]:
        return partial(ground_without_agent, finder=self._finders.open(pictures))


class ModelAgent(SampleEngine[Query, Trace]):
    """LLM-Grounder: a model that finds the object with tools."""

    role = GROUNDER

    def __init__(self, choice: EngineChoice) -> None:
        endpoint = choice.required_endpoint()
        self._preset = PRESETS[choice.preset]
        prompts = Prompts([self._preset.prompt], choice.prompts)
        self._finders = FinderFactory(choice.finder)
        own: dict[str, Setting] = {"preset": choice.preset, **prompts.settings}
        run = Run("ground", endpoint.model, choice.finder.recorded | endpoint.identity | own)
        super().__init__(run, endpoint, prompts, choice.stored_runs)

    def basis(self, scene: Scene) -> Basis:
        return replace(super().basis(scene), finder=self._finders.fingerprint(scene.id))

    def open_scene(self, pictures: ScenePictures, most_pictures: int) -> Callable[[Query, Asker], Trace]:
        finder = self._finders.open(pictures)
        at_once = most_pictures if pictures.has_pictures else 0

        def trace_of(query: Query, asker: Asker) -> Trace:
            tools = Tools(finder, pictures, keeps_to_paper=self._preset.keeps_to_paper, most_pictures=at_once)
            instructions = system_prompt(self.prompts, self._preset.prompt, can_look=at_once > 0)
            return run_agent(query, tools, instructions, asker)

        return trace_of

    def later_calls(self, first: list[AnyQuestion]) -> list[float]:
        opening = likely_tokens(first[0], self.endpoint)
        return [opening + _TOKENS_PER_TURN * turn for turn in range(1, self._preset.usual_turns)]
