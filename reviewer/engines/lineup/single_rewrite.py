"""One sample's rewrite, on a curator's request. It is read, drafted and checked as in a run of line-ups."""

from contextlib import closing
from dataclasses import replace

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import REWRITE_STEP, Progress, Run
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.engines.geometry.repair.repairs import Repair
from reviewer.engines.lineup.briefing import PROMPT_NAMES, Briefing
from reviewer.engines.lineup.reader import Reader
from reviewer.engines.lineup.rewriter import Flagged, Rewriter, confirms
from reviewer.engines.lineup.row_asker import NoAnswer, Row, RowAsker, Said, Shelf, Value
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import AnyAnswer
from reviewer.llm.runner import Runner
from reviewer.llm.servers import told_apart
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.store.project import Project


def draft_rewrite(project: Project, sample: Sample, scene: Scene, *, endpoint: Endpoint, progress: Progress) -> Repair:
    """Return a draft from which a blind reading finds the target, or raise ReviewerError. No pictures are sent."""
    if len(sample.targets) != 1 or sample.targets[0] not in scene.by_id:
        raise ReviewerError(f"{sample.key}: a rewrite needs exactly one known target.")
    target = scene.original(sample.targets[0])
    model = endpoint.model
    endpoint = told_apart(project, endpoint).model_copy(update={"max_images": 0})
    prompts = Prompts(PROMPT_NAMES)
    run = Run("jury", model, {"prompts": prompts.hashes})  # only names the calls in the ledger
    ledger = Ledger(project, run, endpoint)
    briefing = Briefing(ScenePictures(scene, project.cache), prompts, endpoint)
    shelf = Shelf(project.answers, ledger, run.id)
    reader = Reader(briefing, shelf)
    rewriter = Rewriter(briefing, shelf, project.states.described(scene.id))
    answers: list[AnyAnswer] = []

    def ask(asker: RowAsker[Row, Said, Value], row: Row) -> Value:
        (answer,) = runner.ask([replace(asker.question([row]), step=REWRITE_STEP, key=sample.key)])
        answers.append(answer)
        value = asker.read([row], answer)[row]
        if isinstance(value, NoAnswer):
            ledger.give_up([answer])
            raise ReviewerError(f"{model} gave no rewrite: {value.reason}.")
        return value

    with ledger.in_use(progress) as owner, closing(Runner(ledger, progress, owner)) as runner:
        reading = ask(reader, sample.description)
        draft = ask(rewriter, Flagged(sample.description, target, reading.fits)).text
        if draft and confirms(ask(reader, draft), target):
            return Repair(f"Drafted by {model}, and confirmed by a blind reading.", draft, kind="rewrite", engine=model)
    ledger.give_up(answers[1:])  # so that asking again brings a new draft
    if draft:
        raise ReviewerError(f"{model} drafted “{draft}”, but a blind reading cannot confirm it.")
    raise ReviewerError(f"{model} found no words that single out the target.")
