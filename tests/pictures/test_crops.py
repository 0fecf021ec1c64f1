import numpy as np

from reviewer.core.scenes.view import Tag
from reviewer.pictures.crops import MOST_ON_A_SHEET, crop_views, draw_crop, draw_sheet, sheet_view, sheet_views
from reviewer.pictures.silhouettes import silhouette_of
from reviewer.pictures.view_chooser import ViewChooser
from tests.support.models import COUCH, PICTURE


def tag_of(pictures, object_id):
    return Tag(object_id, pictures.scene.name(object_id), pictures.scene.by_id[object_id].box)


def test_a_crop_is_filled_by_its_object_which_nothing_is_drawn_on(room_pictures):
    tag = tag_of(room_pictures, PICTURE)
    view = crop_views(ViewChooser(room_pictures), tag, 300, 300)[0]
    mask = silhouette_of(room_pictures, view, tag)
    assert mask.mean() > 0.2
    assert np.array_equal(np.array(draw_crop(room_pictures, view))[mask], np.array(room_pictures.plain(view))[mask])


def test_a_few_objects_get_two_crops_each(room_pictures):
    view = sheet_view([tag_of(room_pictures, COUCH)])
    first, second = np.hsplit(np.array(draw_sheet(room_pictures, view))[40:], 2)
    assert first.std() > 10
    assert second.std() > 10
    assert not np.array_equal(first, second)


def test_many_objects_are_dealt_evenly_over_sheets(room_pictures):
    tags = [tag_of(room_pictures, COUCH)] * (MOST_ON_A_SHEET + 2)
    assert [len(view.tags) for view in sheet_views(tags)] == [11, 11]
