"""Find, review and repair toxic samples in 3D visual grounding datasets."""

__version__ = "1.0.0"
