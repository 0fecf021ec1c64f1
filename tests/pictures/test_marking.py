import numpy as np

from reviewer.core.scenes.view import Tag
from reviewer.pictures.marking import draw_marked
from reviewer.pictures.silhouettes import silhouette_of
from reviewer.pictures.view_chooser import ViewChooser
from tests.support.models import COUCH


def test_neither_outline_nor_name_covers_the_object(room_pictures):
    tag = Tag(COUCH, "couch #0", room_pictures.scene.by_id[COUCH].box, "target")
    view = ViewChooser(room_pictures).views_of(COUCH)[0].tagged([tag])
    plain = np.array(room_pictures.plain(view))
    marked = np.array(draw_marked(room_pictures, view))
    margin = len(marked) - len(plain)
    changed = min(((part != plain).any(axis=-1) for part in (marked[margin:], marked[:-margin])), key=np.sum)
    mask = silhouette_of(room_pictures, view, tag)
    assert changed[~mask].sum() > 1000
    assert changed[mask].sum() < 40  # half of the dot that its name's line ends in
