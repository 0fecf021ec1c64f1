"""python -m tests.benchmarks [NAME...] prints the figures in docs/background/measurements.md.

REVIEWER_REAL_DATA names the data.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from reviewer.cli.output import print_tables

NAMES = (
    "accuracy",
    "subject",
    "repairs",
    "audits",
    "calibration",
    "lineups",
    "engine",
    "runner",
    "window",
    "views",
    "curator",
    "scale",
)
NEED_VISION_EXTRA = ("fused", "training")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*NAMES, *NEED_VISION_EXTRA}:
        sys.exit(
            f"No benchmark is called {unknown.pop()}. There are: {', '.join(NAMES)}, and with the vision extra "
            f"{' and '.join(NEED_VISION_EXTRA)}."
        )
    if not os.environ.get("REVIEWER_REAL_DATA"):
        sys.exit(
            "Set REVIEWER_REAL_DATA to the folder of real scans; docs/background/measurements.md gives its layout."
        )
    for name in sys.argv[1:] or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["REVIEWER_CONFIG"] = folder
            print_tables(
                importlib.import_module(f"tests.benchmarks.{name}").measure(
                    Path(os.environ["REVIEWER_REAL_DATA"]), Path(folder)
                )
            )
