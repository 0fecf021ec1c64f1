"""Only an act that is meant to changes which rows an export by threshold keeps."""

import random
import shutil

import pytest

import reviewer
from reviewer.core.results.run import Progress, Scoring
from reviewer.curation.bundles import merge_all
from reviewer.engines.changes import open_project
from reviewer.engines.importing import import_run
from reviewer.export.plan import Policy, plan_export
from reviewer.formats.results.predictions import Scale
from tests.support.lineups import descriptions
from tests.support.server import completion

STEPS = 14
MODELS = (None, "first", "second")  # None is the geometry engine
FREE = "geometry"


def fickle_reader(request):
    """Each model finds its own objects in a description, and the same ones every time."""
    rows = []
    for number, text in enumerate(descriptions(request), 1):
        fits = random.Random(request["model"] + text).sample(range(10), 5)
        rows.append({"row": number, "fits": fits[:1], "chances": [[object_id, 20] for object_id in fits]})
    return completion({"rows": rows})


class History:
    """Does random things to a project. Each act returns the keys of the rows whose fate it may change."""

    def __init__(self, path, server, seed):
        self.path = path
        self.server = server
        self.random = random.Random(seed)
        self.api = reviewer.Project(path)
        self.project = open_project(path)
        self.keys = [row["key"] for row in self.api.samples()]
        self.by_a_model = set()  # scored by a whole run of a model, or by a whole file
        self.has_chosen = False
        self.last_run = None

    def rows(self):
        return {row["key"]: row for row in self.api.samples()}

    def fates(self):
        if not self.project.runs.all("jury"):
            return dict.fromkeys(self.keys, "unscored")
        return {row.key: row.outcome for row in plan_export(self.project, Policy(3, unscored="drop")).rows()}

    def without_a_score(self):
        return {key for key, row in self.rows().items() if row["score"] is None or row["stale"]}

    def engine(self, model):
        return {"model": model, "base_url": self.server.url, "lineup": True, "rewrites": False} if model else {}

    def judge(self):
        model = self.random.choice(MODELS)
        scene = self.random.choice(["room0", "room1"])
        keys = {key for key in self.keys if key.startswith(scene)}
        may_change = self.without_a_score() if self.has_chosen else keys - (set() if model else self.by_a_model)
        self.last_run = self.engine(model) | {"scenes": scene}
        if not self.api.judge(**self.last_run)["done"]:
            return set()
        self.by_a_model |= keys if model else set()
        return may_change

    def trial(self):
        may_change = self.without_a_score()
        self.api.judge(**self.engine(self.random.choice(MODELS)), limit=self.random.randint(1, 11))
        return may_change

    def import_scores(self):
        keys = self.random.sample(self.keys, self.random.choice([3, 11, 12]))
        file = self.path.with_name(f"{self.random.random()}.csv")
        file.write_text("key,score\n" + "".join(f"{key},{self.random.choice([1, 9])}\n" for key in keys))
        is_whole = len(keys) == len(self.keys)
        may_change = set(keys) if is_whole and not self.has_chosen else self.without_a_score()
        import_run(self.project, file, name=None, scale=Scale(0, 10))
        self.by_a_model |= set(keys) if is_whole else set()
        return may_change

    def merge(self):
        """A colleague has repeated our last command, and tried a model of their own."""
        may_change = self.without_a_score()
        copy = shutil.copy(self.path, self.path.with_name("copy.reviewer"))
        with reviewer.Project(copy) as theirs:
            if self.last_run:
                theirs.judge(**self.last_run)
            theirs.judge(**self.engine("theirs"), limit=5)
        list(merge_all(self.project, [copy], Progress()))
        return may_change

    def correct(self):
        """The geometry engine may think again. A model's row may lose its score, but never changes sides."""
        scene = self.random.choice(["room0", "room1"])
        self.api.correct(scene, self.random.randrange(10), names=self.random.choice(["vase", "lamp", "desk"]))
        self.last_run = None
        rows = self.rows().items()
        return {key for key, row in rows if key.startswith(scene) and (row["engine"] == FREE or row["stale"])}

    def decide(self):
        key = self.random.choice(self.keys)
        action = self.random.choice(["accept", "discard", "edit"])
        self.api.decide(key, action, text=f"thing {self.random.random()}" if action == "edit" else None)
        self.last_run = None
        return {key}

    def choose(self):
        if runs := self.project.runs.all("jury"):
            self.project.runs.choose(Scoring((self.random.choice(runs).id,)))
            self.has_chosen = True
        return set(self.keys)


@pytest.mark.parametrize("seed", range(8))
def test_only_the_acts_that_are_meant_to_change_what_an_export_keeps(path, server, seed):
    server.script = fickle_reader
    history = History(path, server, seed)
    acts = [history.judge, history.trial, history.import_scores, history.merge, history.correct, history.decide]
    with history.api, history.project:
        before = history.fates()
        for act in history.random.choices([*acts, history.choose], weights=[9, 5, 4, 3, 4, 3, 1], k=STEPS):
            may_change = act()
            after = history.fates()
            assert {key for key in after if after[key] != before[key]} <= may_change, act.__name__
            stale = [key for key, row in history.rows().items() if row["stale"] and row["status"] == "pending"]
            assert all(after[key] == "unscored" and history.rows()[key]["engine"] != FREE for key in stale)
            before = after
