"""The part of a request that shows a model the room."""

import math
from collections.abc import Collection, Sequence
from functools import cache, partial

from reviewer.core.scenes.view import Tag, View
from reviewer.engines.lineup.object_table import ObjectTable
from reviewer.engines.lineup.splitting import Limits, topic_of
from reviewer.engines.runs.tasks import picture_of
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.prompts import Prompts
from reviewer.llm.question import Message, Picture
from reviewer.pictures.crops import MOST_ON_A_SHEET, sheet_views
from reviewer.pictures.floor_plan import plan_view
from reviewer.pictures.scene_pictures import ScenePictures

READING_PROMPT = "lineup"
ROOM_PROMPT = "lineup_room"
DRAFTING_PROMPT = "lineup_rewrite"
PROMPT_NAMES = (READING_PROMPT, ROOM_PROMPT, DRAFTING_PROMPT)

MOST_ROWS = 60  # in one request
TOKENS_ALLOWED_A_ROW = 125  # of the reply; over twice what is usual
MOST_PICTURES = 4  # the plan, and three contact sheets


class Briefing:
    """Writes the requests about one room. It knows no sample, and so no target.

    What repeats comes first, for providers' prefix caches: the instructions, which are the same for every room; the
    table and the plan, which are the same for every request about a room; then the crops, and last the rows.
    """

    def __init__(self, pictures: ScenePictures, prompts: Prompts, endpoint: Endpoint) -> None:
        self.scene = pictures.scene
        self.table = ObjectTable(self.scene)
        self.topic = cache(partial(topic_of, scene=self.scene, room=self.table.room))
        self._pictures = pictures
        self._prompts = prompts
        most_pictures = min(endpoint.max_images, MOST_PICTURES) if pictures.has_pictures else 0
        self.has_plan = most_pictures > 0
        self.most_crops = MOST_ON_A_SHEET * max(0, most_pictures - 1)
        rows = max(1, min(endpoint.max_tokens // TOKENS_ALLOWED_A_ROW, MOST_ROWS))
        self.limits = Limits(rows, candidates=self.most_crops or math.inf)

    def views(self, candidates: Collection[int]) -> list[View]:
        """Choose the plan and the contact sheets. A room with boxes only gets none, since the table says it all."""
        if not self.has_plan:
            return []
        scene = self.scene
        by_label = sorted((scene.by_id[object_id] for object_id in candidates), key=lambda item: (item.label, item.id))
        tags = [Tag(item.id, scene.name(item.id), item.box) for item in by_label[: self.most_crops]]
        return [plan_view(scene), *sheet_views(tags)]

    def messages(
        self,
        prompt: str,
        rows: Sequence[str],
        *,
        candidates: Collection[int],
        landmarks: Collection[int],
        notes: Sequence[str] = (),
    ) -> tuple[Message, ...]:
        objects = self.table.objects({*candidates, *landmarks})
        views = self.views(candidates)
        room = self._prompts.render(
            ROOM_PROMPT, size=self.table.size, objects=list(map(self.table.row, objects)), has_pictures=bool(views)
        )
        pictures: list[Picture] = [picture_of(self._pictures, view) for view in views]
        numbered = "\n".join(f"{number}. {row}" for number, row in enumerate(rows, start=1))
        instructions = Message("system", (self._prompts.render(prompt),))
        return instructions, Message.from_user(room, *pictures, *notes, f"The rows, 1 to {len(rows)}:\n{numbered}")
