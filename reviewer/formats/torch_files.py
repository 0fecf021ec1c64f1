"""Files that torch saved, read with `weights_only` so that no code in them is run."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from reviewer.core.errors import ReviewerError


def from_vision_extra(module: str) -> ModuleType:
    """Import a module that the default install lacks, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ReviewerError(
            f'This needs {module}, from the vision extra. In Reviewer\'s folder, run: pip install ".[vision]"'
        ) from None


def _numpy_builders() -> list[object]:
    """Return the globals that torch must be allowed to call to unpickle numpy's arrays and numbers."""
    builders = {"_reconstruct": np.empty(0).__reduce__()[0], "scalar": np.int64(0).__reduce__()[0]}
    named = [
        (builder, f"numpy.{core}.multiarray.{name}")
        for name, builder in builders.items()
        for core in ("core", "_core")  # in files saved with numpy 1, and with numpy 2
    ]
    codes = ("?", "u1", "u2", "u4", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "U1")
    return [*named, np.ndarray, np.dtype, *(type(np.dtype(code)) for code in codes)]


def read_torch(path: Path) -> Any:
    torch = from_vision_extra("torch")
    try:
        with torch.serialization.safe_globals(_numpy_builders()):
            return torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # torch raises many kinds
        raise ReviewerError(f"{path}: not a file of plain tensors or arrays, as torch.save writes them.") from None
