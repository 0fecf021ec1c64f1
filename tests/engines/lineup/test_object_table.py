from reviewer.engines.lineup.object_table import ObjectTable
from tests.support.rooms import BROWN, lounge, scene_of


def test_a_row_is_measured_from_the_rooms_corner_and_says_which_way_a_couch_faces():
    scene = lounge()
    row = ObjectTable(scene).row(scene.by_id[4])
    assert (row["centre"], row["size"], row["facing"]) == ([300, 550, 40], [200, 90, 80], "S")


def test_a_crowded_room_keeps_what_is_needed_however_small():
    crates = [("crate", (n % 15 / 3 - 2, n // 15 / 3 - 2, 0), (0.3, 0.3, 0.3), BROWN) for n in range(200)]
    scene = scene_of(("cup", (0, 0, 1), (0.1, 0.1, 0.1), BROWN), *crates)
    table = ObjectTable(scene)
    assert len(table.objects([0])) == 120
    assert table.objects([0])[0].label == "cup"
    assert table.objects([])[0].label == "crate"
