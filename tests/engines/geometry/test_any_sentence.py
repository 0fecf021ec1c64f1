"""No sentence and no room makes the engine fail."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.core.box import Box
from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.demo.plan import read_plan
from reviewer.engines.geometry.lexicon import lexicon
from reviewer.engines.geometry.repair.repairs import propose
from reviewer.engines.geometry.room import Room
from reviewer.engines.geometry.score.verdict import assess, judge
from reviewer.engines.grounder.finders.by_label import LabelFinder
from reviewer.engines.grounder.geometry import ground
from reviewer.gui.state.colouring import coloured_words
from tests.support.library import LIBRARY, pick
from tests.support.rooms import lounge, verdict_on

OBJECTS = lounge().objects
ROOMS = {
    "ordinary": OBJECTS,
    "one object": OBJECTS[8:9],
    "only walls": OBJECTS[11:],
    "no colours": [replace(item, rgb=None) for item in OBJECTS],
    "flat boxes": [replace(item, box=Box(item.box.center, (*item.box.size[:2], 0))) for item in OBJECTS],
    "points for boxes": [replace(item, box=Box(item.box.center, (0, 0, 0))) for item in OBJECTS],
    "all in one place": [replace(item, box=Box((0, 0, 0), (1, 1, 1))) for item in OBJECTS],
    "unknown labels": [replace(item, label=["?", "椅子", "7"][item.id % 3], score=0.0) for item in OBJECTS],
}
WRITTEN = [text for room in read_plan().rooms for _, text in room.sound + room.toxic]
COUNTING = ["the second lamp from the door and couch", "third chair from the left , the desk and the window"]


def sentences(rng, count):
    """Two sentences spliced, then sometimes shuffled, and sometimes strewn with the engine's own vocabulary."""
    vocabulary = sorted(" ".join(words) for words in lexicon().phrases)
    for _ in range(count):
        first = rng.choice(COUNTING if rng.random() < 0.2 else WRITTEN).split()
        second = rng.choice(WRITTEN).split()
        words = first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :]
        for _ in range(rng.choice([0, 0, 1, 4])):
            words.insert(rng.randint(0, len(words)), rng.choice(vocabulary))
        if rng.random() < 0.3:
            rng.shuffle(words)
        yield " ".join(words)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ROOMS)
def test_spliced_and_shuffled_sentences_get_a_score_and_a_pick(name):
    rng = random.Random(name)
    scene = Scene("room", tuple(ROOMS[name]))
    room = Room(scene.distinct)
    finder = LabelFinder(scene.distinct, has_true_objects=True)
    for text in sentences(rng, 200):
        targets = rng.sample(list(scene.by_id), min(rng.choice([0, 1, 1, 1, 2]), room.size))
        sample = Sample("key", scene.id, text, tuple(targets))
        assert 0 <= judge(sample, scene, room).score <= 10, text
        assert ground(sample.query, finder).pick.object_id in scene.by_id, text
        for repair in propose(assess(sample, scene, room)):
            assert repair.applied(sample) != sample, text
            assert repair.targets or judge(repair.applied(sample), scene, room).score > 3, text


# A sample of the lexicon, and the words on which the parser's state turns.
WORDS = sorted(" ".join(words) for words in list(lexicon().phrases)[::7])
WORDS += ["chair", "box", "desk", "wall", "the", "it", ".", ",", "and", "of", "from"]
COMMON = [
    "the chair",
    "a box",
    "it",
    "is",
    "between",
    "and",
    "left of",
    "second",
    "from",
    "with",
    "not",
    "facing",
    "one",
    "wall",
    "that",
    "you",
    ".",
    "in the middle of",
]


TEXTS = st.lists(st.sampled_from(COMMON) | st.sampled_from(WORDS) | st.text(max_size=4), max_size=25).map(" ".join)


@settings(max_examples=600)
@given(TEXTS, st.lists(st.integers(0, 12), max_size=2, unique=True))
def test_any_text_gets_a_verdict_and_a_trace(text, targets):
    verdict = verdict_on(text, *targets, scene=LIBRARY)
    assert 0 <= verdict.score <= 10
    assert pick(text, LIBRARY) in LIBRARY.by_id
    words = coloured_words(LIBRARY, Sample("key", "room", text, tuple(targets)), verdict)
    assert "".join(part.text for part in words) == text
