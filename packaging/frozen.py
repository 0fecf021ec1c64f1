"""The entry point of the PyInstaller bundle, which has no `python -m` to start its helper processes with."""

import multiprocessing
import sys

from reviewer.cli import main
from reviewer.gui import probe
from reviewer.gui.diagnosis import PROBE_FLAG

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.argv[1:] == [PROBE_FLAG]:
        probe.main()
    else:
        main()
