"""What the geometry engine's first repairs do to the text of ScanRefer, and how fast a split's are listed."""

import re
from collections import Counter, defaultdict

from reviewer import Project
from reviewer.core.choices import DEFAULT_THRESHOLD
from reviewer.core.differences import words_lost
from reviewer.reports.table import Table
from tests.benchmarks.accuracy import linked_objects
from tests.benchmarks.corpus import SCANENTS, SCANREFER_TRAIN, Corpus, share_of
from tests.benchmarks.timing import command, shown

COUNTS_DISTANCES = re.compile(r"\b(second|third|fourth|fifth|sixth) (closest|nearest|f[au]rthest)\b")
FEW_WORDS = 3


def links_of(corpus, name):
    if name == SCANREFER_TRAIN:
        return corpus.json("full/scanents_train_links.json")
    return {key: fields["entities"] for key, fields in corpus.fields(name).items()}


def named_by_writers(corpus, name):
    """By room and label: the objects that ScanEnts3D's annotators linked in descriptions of such an object."""
    links = links_of(corpus, name)
    named = defaultdict(set)
    for sample in corpus.samples(name):
        linked = linked_objects(corpus.scene(sample.scene_id), links.get(sample.key, []))
        named[sample.scene_id, corpus.target(sample).label] |= linked
    return named


def figures(corpus, name, rows):
    samples = {sample.key: sample for sample in corpus.samples(name)}
    flagged = [row for row in rows if row["score"] is not None and row["score"] <= DEFAULT_THRESHOLD]
    firsts = [(samples[row["key"]], row["repairs"][0]) for row in flagged if row["repairs"]]
    named = named_by_writers(corpus, name)
    landmarks = [(sample, landmark) for sample, repair in firsts for landmark in repair["landmarks"]]

    def of_flags(holds):
        return share_of([samples[row["key"]] for row in flagged], [bool(holds(row)) for row in flagged])

    def of_repairs(holds):
        return share_of([sample for sample, _ in firsts], [bool(holds(*first)) for first in firsts])

    kinds = Counter(repair["kind"] for _, repair in firsts)
    return {
        "Flags": f"{len(flagged):,}",
        "Flags with a repair": of_flags(lambda row: row["repairs"]),
        "Flags with a trusted repair": of_flags(lambda row: row["repairs"] and row["repairs"][0]["trusted"]),
        "Flags for which a discard is proposed": of_flags(lambda row: row["beyond_words"]),
        "Repairs that lose more than three words": of_repairs(
            lambda sample, repair: words_lost(sample.description, repair["text"]) > FEW_WORDS
        ),
        "Repairs that count distances": of_repairs(lambda _, repair: COUNTS_DISTANCES.search(" ".join(repair["adds"]))),
        "Landmarks that writers named for such an object in that room": share_of(
            [sample for sample, _ in landmarks],
            [landmark in named[sample.scene_id, corpus.target(sample).label] for sample, landmark in landmarks],
        ),
        "Kinds": ", ".join(f"{kind} {count / len(firsts):.0%}" for kind, count in kinds.most_common()),
    }


def measure(data, folder):
    corpus = Corpus(data)
    for number, name in enumerate((SCANENTS, SCANREFER_TRAIN)):
        path = folder / f"{number}.reviewer"
        with Project(path) as project:
            project.import_files(data / name, scans=[data / "tables", data / "full/tables"])
            project.judge()
            found = figures(corpus, name, project.samples(repairs=True))
        seconds, _ = command("list", path, "--repairs", "--json")
        yield Table(f"First repairs of {name}", ("Measure", "Measured"), [*found.items(), ("Listing", shown(seconds))])
