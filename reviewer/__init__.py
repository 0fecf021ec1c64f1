"""Find, review and repair toxic samples in 3D visual grounding datasets."""

from typing import TYPE_CHECKING

from reviewer.core.errors import ReviewerError
from reviewer.core.version import __version__

if TYPE_CHECKING:
    from reviewer.api import Project

__all__ = ["Project", "ReviewerError", "__version__"]


def __getattr__(name: str) -> object:
    """`Project` brings numpy and more with it, which `reviewer --help` must not wait for."""
    if name == "Project":
        from reviewer.api import Project

        return Project
    raise AttributeError(f"module 'reviewer' has no attribute {name!r}")
