import io
import sys

import numpy as np
import pytest
from PIL import Image

from reviewer.pictures.jpegs import jpeg_of
from reviewer.pictures.view_chooser import ViewChooser
from tests.support.models import (
    PICTURE,
)


@pytest.mark.parametrize("with_open3d", [True, False])
def test_a_chosen_view_shows_the_object_with_or_without_open3d(room_pictures, monkeypatch, with_open3d):
    if not with_open3d:
        monkeypatch.setitem(sys.modules, "open3d", None)
    view = ViewChooser(room_pictures).views_of(PICTURE)[0].view
    x, y = view.camera.project(np.array(room_pictures.scene.by_id[PICTURE].box.center))[0]
    red, _, blue = Image.open(io.BytesIO(jpeg_of(room_pictures, view))).getpixel((int(x), int(y)))
    assert red > blue + 60
