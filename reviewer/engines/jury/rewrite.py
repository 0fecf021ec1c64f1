"""A rewrite that a model drafts and the geometry engine checks."""

from reviewer.core.errors import ReviewerError
from reviewer.core.run import REWRITE_STEP, Progress, Run
from reviewer.core.sample import Sample
from reviewer.core.scene import STRUCTURE, Scene, SceneObject
from reviewer.engines.geometry.check.match import match
from reviewer.engines.geometry.repair.repairs import Repair, peers_of, singles_out
from reviewer.engines.geometry.repair.true_clauses import true_clauses
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.assess import Assessment
from reviewer.engines.geometry.score.verdict import judge
from reviewer.engines.jury.replies import Rewrite
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.ledger import Ledger
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Message, Question
from reviewer.llm.runner import with_runner
from reviewer.llm.servers import told_apart
from reviewer.store.project import Project

_MAX_OBJECTS = 40  # in the prompt
_MAX_FACTS = 4


def _prompt(prompts: Prompts, sample: Sample, scene: Scene, room: Room, *, target: SceneObject) -> str:
    """The fault, the target with its rivals and neighbours, and some true clauses that would single it out."""
    verdict = judge(sample, scene, room)
    peers = peers_of(Assessment(match(room, sample.description), [target.id]))
    roles = {room.objects[index].id: "rival" for index in peers}
    roles[target.id] = "target"
    objects = [item for item in scene.distinct if item.label not in STRUCTURE]
    objects.sort(key=lambda item: (item.id not in roles, item.box.gap(target.box)))
    return prompts.render(
        "repair",
        description=sample.description,
        fault=verdict.rationale,
        objects=[{"role": roles.get(item.id, "other")} | item.in_words() for item in objects[:_MAX_OBJECTS]],
        facts=list(map(str, true_clauses(room, room.index[target.id], peers)[:_MAX_FACTS])),
    )


def draft_rewrite(project: Project, sample: Sample, scene: Scene, *, endpoint: Endpoint, progress: Progress) -> Repair:
    """Raises ReviewerError where no draft passes the check."""
    if len(sample.targets) != 1 or sample.targets[0] not in scene.by_id:
        raise ReviewerError(f"{sample.key}: a rewrite needs exactly one known target.")
    room = Room(scene.distinct)
    target = scene.by_id[scene.original(sample.targets[0])]
    endpoint = told_apart(project, endpoint)
    prompts = Prompts(("repair",))
    message = Message.from_user(_prompt(prompts, sample, scene, room, target=target))
    run = Run("jury", endpoint.model, {"prompts": prompts.hashes})  # only names the call in the ledger
    ledger = Ledger(project, run, endpoint)
    question = Question(REWRITE_STEP, (message,), Rewrite, key=sample.key)
    (answer,) = with_runner(ledger, progress, lambda runner: runner.ask([question]))
    if answer.reply is None:
        raise ReviewerError(f"{endpoint.model} gave no rewrite: {answer.failure}.")
    draft = answer.reply.description.strip()
    if not singles_out(room, draft, target.id):
        ledger.give_up([answer])
        raise ReviewerError(f"{endpoint.model} drafted “{draft}”, but the geometry engine cannot confirm it.")
    return Repair(f"Drafted by {endpoint.model}, checked by the geometry engine.", draft, engine=endpoint.model)
