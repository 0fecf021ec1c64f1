"""The locations of the files that ship with Reviewer, and of the user's settings."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries both folders inside the package; a checkout has them beside it.
_ROOT = PACKAGE if (PACKAGE / "assets").is_dir() else PACKAGE.parent

ASSETS = _ROOT / "assets"
PROMPTS = _ROOT / "prompts"


def config_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("REVIEWER_CONFIG") or platformdirs.user_config_dir("reviewer", appauthor=False))
