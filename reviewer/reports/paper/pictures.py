"""The report's charts and pictures of samples, as data URLs."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewer.core.errors import ReviewerError
from reviewer.core.scenes.scene import Scene
from reviewer.core.scenes.view import Tag
from reviewer.pictures.floor_plan import plan_view
from reviewer.pictures.jpegs import jpeg_of
from reviewer.pictures.scene_pictures import ScenePictures
from reviewer.pictures.view_chooser import ViewChooser
from reviewer.store.project import Project
from reviewer.store.tables.states import State

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.container import BarContainer

_CHART_INCHES = (5, 2.7)
_CHART_DPI = 200
_FONT_SIZE = 8  # points
_ROOM_FOR_COUNTS = 0.12  # beyond the longest bar, as a share of its length
_BLUE = "#0072B2"
_ORANGE = "#D55E00"
_RIVALS_SHOWN = 8
_LEAST_LANDMARK_RADIUS = 0.6  # metres; smaller objects would crowd a floor plan


@dataclass(frozen=True)
class Chart:
    """A chart's title, and its image as a data URL."""

    title: str
    picture: str


def _data_url(image_format: str, data: bytes) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(data).decode()}"


def _draw_horizontal(axes: "Axes", names: list[str], counts: list[int], colours: list[str]) -> "BarContainer":
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.xaxis.set_visible(False)
    axes.set_xmargin(_ROOM_FOR_COUNTS)
    axes.invert_yaxis()
    return axes.barh(names, counts, color=colours)


def _draw_vertical(axes: "Axes", names: list[str], counts: list[int], colours: list[str]) -> "BarContainer":
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.yaxis.set_visible(False)
    axes.set_ymargin(_ROOM_FOR_COUNTS)
    return axes.bar(names, counts, color=colours)


def bar_chart(title: str, bars: Mapping[str, int], *, lying: bool = False, stressed: int = 0) -> Chart:
    """Draw bars labelled with their counts, with no value axis. The first `stressed` have another colour."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=_CHART_INCHES, layout="constrained")
    axes = figure.subplots()
    names = [name.replace("$", r"\$") for name in bars]  # or matplotlib would read a formula
    colours = [_ORANGE if index < stressed else _BLUE for index in range(len(bars))]
    draw = _draw_horizontal if lying else _draw_vertical
    drawn = draw(axes, names, list(bars.values()), colours)
    axes.bar_label(drawn, fmt="{:,.0f}", fontsize=_FONT_SIZE, padding=2)
    axes.tick_params(labelsize=_FONT_SIZE)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_CHART_DPI)
    return Chart(title, _data_url("png", png.getvalue()))


def _target_tags(scene: Scene, state: State) -> list[Tag]:
    """Return tags for the source's targets and any new ones, or no tags if the scene lacks one of them."""
    new_targets = state.edit.targets or ()
    tags = []
    for target in dict.fromkeys(state.source.targets + new_targets):
        if target not in scene.by_id:
            return []
        item = scene.by_id[scene.original(target)]
        if target in new_targets:
            tags.append(Tag(item.id, "new target", item.box, "chosen"))
        else:
            tags.append(Tag(item.id, "target", item.box, "target"))
    return tags


def _rival_tags(scene: Scene, target_ids: list[int]) -> list[Tag]:
    rivals = scene.classmates(target_ids[0])[:_RIVALS_SHOWN]
    return [Tag(item.id, f"#{item.id}", item.box, "rival") for item in rivals if item.id not in target_ids]


def _landmark_tags(scene: Scene, target_label: str) -> list[Tag]:
    """Return tags for the large objects, which make a floor plan readable."""
    return [
        Tag(item.id, item.label, item.box, "landmark")
        for item in scene.distinct
        if item.label not in ("wall", target_label) and item.box.radius > _LEAST_LANDMARK_RADIUS
    ]


def sample_picture(project: Project, state: State) -> str | None:
    """Return a data URL that shows a sample's targets in a photo or a rendering, or else on a floor plan."""
    scene = project.scenes.get(state.source.scene_id)
    if scene is None:
        return None
    target_tags = _target_tags(scene, state)
    if not target_tags:
        return None
    target_ids = [tag.object_id for tag in target_tags]
    tags = _rival_tags(scene, target_ids) + target_tags
    pictures = ScenePictures(scene, project.cache)
    try:
        chosen = ViewChooser(pictures).views_of(*target_ids) if pictures.has_pictures else []
        view = (
            chosen[0].tagged(tags)
            if chosen
            else plan_view(scene, tags + _landmark_tags(scene, scene.by_id[target_ids[0]].label))
        )
        return _data_url("jpeg", jpeg_of(pictures, view))
    except ReviewerError:  # a scan that has gone only costs its picture
        return None
