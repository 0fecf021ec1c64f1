import numpy as np
import pytest

from reviewer.core.errors import ReviewerError
from reviewer.formats.scenes.photos import open_photos
from tests.support.scans import sens_bytes


@pytest.mark.parametrize("promised", [3, 10**15])
def test_a_sens_header_that_lies_is_refused(tmp_path, promised):
    (tmp_path / "a.sens").write_bytes(sens_bytes([np.eye(4)], promised))
    with pytest.raises(ReviewerError, match=r"not a readable \.sens"):
        open_photos(tmp_path / "a.sens")
