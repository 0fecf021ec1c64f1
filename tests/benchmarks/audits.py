"""How many blind answers an audit needs, against a plain random one, with real scores and a model's labels."""

from statistics import fmean

from reviewer import Project
from reviewer.core.decisions.audit import Answer
from reviewer.core.decisions.estimates import wilson
from reviewer.curation.audits.audit import Draw, rows_by_file
from reviewer.reports.audits import source_rate
from reviewer.reports.table import Table, percent
from reviewer.store.project import Project as Store
from tests.benchmarks.corpus import SCANENTS, SCANREFER_TRAIN, Corpus
from tests.support.simulation import audit_of

COPIES = 20  # of each labelled row, so that an audit is a small part of its population, as in a whole split
TRIALS = 300


def labelled_rows(data, folder):
    """The blind reader's rows with the geometry engine's scores, and whether each is toxic."""
    fits = {key: reading["fits"] for key, reading in Corpus(data).json("full/blind_reader.json").items()}
    with Project(folder / "p.reviewer") as project:
        project.import_files([data / SCANREFER_TRAIN, data / SCANENTS], scans=[data / "tables", data / "full/tables"])
        project.judge(scenes=sorted({key.split("/")[0] for key in fits}))
    with Store(folder / "p.reviewer") as store:
        labelled = [row for rows in rows_by_file(store).values() for row in rows if row.key in fits]
    copies = [(row, f"{row.key} {copy}") for row in labelled for copy in range(COPIES)]
    rows = {key: row._replace(key=key) for row, key in copies}
    return rows, {key: fits[row.key] != list(row.targets) for row, key in copies}


def audited(rows, truth, draw):
    audit = audit_of(rows, draw)
    return source_rate(audit, {key: Answer(truth[key]) for key in audit.keys}, rows).interval


def measure(data, folder):
    rows, truth = labelled_rows(data, folder)
    rate = fmean(truth.values())
    lines = []
    for size in (50, 100, 200):
        intervals = [audited(rows, truth, Draw(size, seed=seed, of_the_source=True)) for seed in range(TRIALS)]
        width = fmean(high - low for low, high in intervals)
        plain = next(count for count in range(1, 10 * size) if wilson(rate, count)[1] - wilson(rate, count)[0] <= width)
        covered = fmean(low <= rate <= high for low, high in intervals)
        lines.append((str(size), f"±{50 * width:.1f}", percent(covered), str(plain), percent(size / plain)))
    columns = ("Answers", "Points", "Covers the truth", "A plain audit needs", "Share of that")
    yield Table(f"Audits of {len(rows) // COPIES:,} labelled rows, {rate:.0%} toxic", columns, lines)
