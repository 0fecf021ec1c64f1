import statistics
import subprocess
import sys
import time

from reviewer.reports.table import Table

COLUMNS = ("Measure", "Ours", "Baseline", "Ratio")


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(*works, times=15):
    """Taken in turns, so that a noisy moment hits all alike."""
    return [
        statistics.median(column)
        for column in zip(*([seconds(work) for work in works] for _ in range(times)), strict=True)
    ]


def shown(value):
    return f"{value:.1f} s" if value >= 1 else f"{1000 * value:.1f} ms"


def ratio_row(name, ours, baseline):
    return name, shown(ours), shown(baseline), f"{ours / baseline:.2f}"


def ratio_table(title, rows, note=""):
    return Table(title, COLUMNS, rows, note)


def command(*arguments):
    """The seconds and the peak megabytes of one command, in a process of its own."""
    code = (
        "import sys; from reviewer.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line), file=sys.stderr)"
    )
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    return time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024
