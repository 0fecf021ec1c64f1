import numpy as np

from reviewer.formats.scenes.photos import open_photos, problem_with, write_photos
from tests.support.scans import sens_bytes


def test_photos_read_alike_from_sens_exported_and_flat_layouts(tmp_path):
    (tmp_path / "a.sens").write_bytes(sens_bytes([np.eye(4), np.full((4, 4), -np.inf), np.eye(4)]))
    write_photos(open_photos(tmp_path / "a.sens"), [0, 2], tmp_path / "exported")
    (tmp_path / "flat").mkdir()
    for file in (tmp_path / "exported").glob("*/[02].*"):
        (tmp_path / "flat" / f"0000{file.name}").write_bytes(file.read_bytes())
    before_a_resize = np.diag([2, 2, 1]) @ open_photos(tmp_path / "a.sens").intrinsic
    np.savetxt(tmp_path / "flat/intrinsic.txt", before_a_resize)
    for name in ("a.sens", "exported", "flat"):
        photos = open_photos(tmp_path / name)
        assert list(photos.poses) == [0, 2]
        assert abs(photos.colour(2).getpixel((5, 5))[0] - 200) < 5
        assert np.allclose(photos.depth(2), 1.5)
        assert abs(photos.intrinsic[0, 0] - 50) < 1


def test_the_layout_of_scannets_25000_frames(tmp_path):
    (tmp_path / "a.sens").write_bytes(sens_bytes([np.eye(4)]))
    folder = tmp_path / "frames"
    write_photos(open_photos(tmp_path / "a.sens"), [0], folder)
    for file in list(folder.glob("*/0.*")):
        file.rename(file.with_stem("000100"))
    for camera in ("color", "depth"):
        (folder / f"intrinsic/intrinsic_{camera}.txt").rename(folder / f"intrinsics_{camera}.txt")
    photos = open_photos(folder)
    assert list(photos.poses) == [100]
    assert abs(photos.intrinsic[0, 0] - 50) < 1

    (folder / "color/000100.jpg").write_bytes(b"cut short")
    assert "000100.jpg" in problem_with(folder)
