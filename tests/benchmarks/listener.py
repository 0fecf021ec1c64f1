"""A small listener that learns from scratch to pick a description's target among the objects with the target's label.

It is given the true boxes, labels and mean colours. It imports nothing from Reviewer and reads the files itself, so
that it shares no code, lexicon or weights with the engine whose cleaning it measures.
"""

import csv
import json
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

# These were chosen on the raw training set alone, with a fifth of its rooms held out.
STEPS = 1000
BATCH = 64
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05
WIDTH = 48
RELATIONS = 32
PHRASE = 7  # words
EMBEDDING_SCALE = 0.3
UNNAMED = 4.0  # the logit with which a label attends to no word

FEWEST_USES = 3  # of a word in the vocabulary
LABEL_WORDS = 2  # a longer label is known by its last words
PADDING, UNKNOWN, START = range(3)
IMPOSSIBLE = -1e4  # a logit
TINY = 0.05  # metres, added before a logarithm or a division


class Row(NamedTuple):
    scene_id: str
    target: int
    text: str


class Room(NamedTuple):
    place_of: dict[int, int]  # by object id, its place in the arrays
    labels: list[str]  # each once
    label_of: np.ndarray  # for each object, a place in `labels`
    own: torch.Tensor  # objects by features
    pairs: torch.Tensor  # objects by labels by features


class Example(NamedTuple):
    scene_id: str
    words: torch.Tensor
    labels: torch.Tensor  # the room's labels by their words
    own: torch.Tensor  # candidates by features
    pairs: torch.Tensor  # candidates by labels by features
    answer: int  # a place among the candidates


def read_rows(path):
    """Return the rows that have one target, from a file in the layout of ScanRefer, Multi3DRefer or Nr3D."""
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return [Row(row["scan_id"], int(row["target_id"]), row["utterance"]) for row in csv.DictReader(file)]
        records = json.load(file)
    rows = []
    for record in records:
        targets = record["object_ids"] if "object_ids" in record else [record["object_id"]]
        if len(targets) == 1:
            rows.append(Row(record["scene_id"], int(targets[0]), record["description"]))
    return rows


def words_of(text):
    return re.findall(r"[a-z]+|[0-9]+|[.,]", text.lower())


def vocabulary_of(rows):
    uses = Counter(word for row in rows for word in words_of(row.text))
    common = sorted(word for word, count in uses.items() if count >= FEWEST_USES)
    return {word: number for number, word in enumerate(common, START + 1)}


def seen_from_the_middle(offsets, places):
    """Return how far each offset points to the right and away, for one who faces its place from the room's middle."""
    ahead = places[..., :2] / (np.linalg.norm(places[..., :2], axis=-1, keepdims=True) + TINY)
    right = offsets[..., 0] * ahead[..., 1] - offsets[..., 1] * ahead[..., 0]
    away = (offsets[..., :2] * ahead).sum(-1)
    return np.tanh(right), np.tanh(away)


def among_lookalikes(values, alike):
    """Return each object's values less the mean of the objects with its label."""
    return values - alike @ values / alike.sum(1, keepdims=True)


def own_features(centres, sizes, colours, alike):
    """Describe each object by its size, place and colour, outright and beside its look-alikes."""
    extents = np.column_stack([sizes[:, :2].max(1), sizes[:, :2].min(1), sizes[:, 2]])
    from_middle = np.linalg.norm(centres[:, :2], axis=1)
    brightness = colours.mean(1, keepdims=True)
    tints = colours - brightness
    plain = np.column_stack([np.log(extents + TINY), centres[:, 2], from_middle, 4 * brightness - 2, 10 * tints])
    in_group = among_lookalikes(centres, alike)
    sides = seen_from_the_middle(in_group, centres - in_group)
    from_group = np.linalg.norm(in_group, axis=1, keepdims=True)
    return np.column_stack([plain, 2 * among_lookalikes(plain, alike), *sides, among_lookalikes(from_group, alike)])


def pair_features(centres, sizes, label_of, alike):
    """Describe how each object lies to the nearest other object of each label."""
    offsets = centres[:, None] - centres[None]
    clearances = np.abs(offsets) - (sizes[:, None] + sizes[None]) / 2
    gaps = np.linalg.norm(clearances.clip(min=0), axis=-1)
    distances = np.linalg.norm(offsets, axis=-1)
    features = np.dstack(
        [
            np.log(gaps + 4 * TINY),
            np.log(distances + TINY),
            np.tanh(offsets[..., 2]),
            np.tanh(2 * clearances[..., :2].max(-1)),
            np.tanh(2 * clearances[..., 2]),
            *seen_from_the_middle(offsets, centres[None]),
            alike,
            np.eye(len(centres)),  # an object that is alone with its label is paired with itself
        ]
    )
    remoteness = gaps + distances / 10
    np.fill_diagonal(remoteness, remoteness.max() + 1)
    has_label = label_of == np.unique(label_of)[:, None]
    nearest = np.where(has_label, remoteness[:, None], np.inf).argmin(-1)
    objects = np.arange(len(centres))[:, None]
    reach = distances[objects, nearest]
    share_nearer = (alike[..., None] & (reach[None] < reach[:, None])).sum(1) / alike.sum(1, keepdims=True)
    return np.dstack(
        [features[objects, nearest], np.tanh(among_lookalikes(reach, alike)), 2 * share_nearer, share_nearer == 0]
    )


def read_room(path):
    """Read an object table. An object that it lists twice counts once."""
    distinct = {}
    place_of = {}
    for item in json.loads(path.read_bytes())["objects"]:
        identity = (item["label"], *item["center"])
        distinct.setdefault(identity, item)
        place_of[item["id"]] = list(distinct).index(identity)
    objects = list(distinct.values())
    labels, label_of = np.unique([item["label"] for item in objects], return_inverse=True)
    centres = np.array([item["center"] for item in objects])
    centres[:, :2] -= (centres[:, :2].min(0) + centres[:, :2].max(0)) / 2
    sizes = np.array([item["size"] for item in objects])
    colours = np.array([item["rgb"] for item in objects]) / 255
    alike = label_of[:, None] == label_of
    return Room(
        place_of=place_of,
        labels=labels.tolist(),
        label_of=label_of,
        own=torch.tensor(own_features(centres, sizes, colours, alike), dtype=torch.float32),
        pairs=torch.tensor(pair_features(centres, sizes, label_of, alike), dtype=torch.float32),
    )


class Encoder:
    """Turns rows into examples, with one vocabulary and the object tables in some folders."""

    def __init__(self, vocabulary, folders):
        self.vocabulary = vocabulary
        tables = [path for folder in folders for path in folder.glob("*.objects.json")]
        self.rooms = {path.name.removesuffix(".objects.json"): read_room(path) for path in tables}
        self.labels = {
            scene_id: torch.tensor([self.label_numbers(label) for label in room.labels])
            for scene_id, room in self.rooms.items()
        }

    def numbers(self, text):
        return [self.vocabulary.get(word, UNKNOWN) for word in words_of(text)]

    def label_numbers(self, label):
        return ([PADDING] * LABEL_WORDS + self.numbers(label))[-LABEL_WORDS:]

    def examples(self, rows):
        """Return the rows whose target has look-alikes. The others leave nothing to choose or to learn."""
        examples = []
        for row in rows:
            room = self.rooms[row.scene_id]
            target = room.place_of[row.target]
            candidates = np.flatnonzero(room.label_of == room.label_of[target]).tolist()
            if len(candidates) > 1:
                example = Example(
                    scene_id=row.scene_id,
                    words=torch.tensor([START, *self.numbers(row.text)]),
                    labels=self.labels[row.scene_id],
                    own=room.own[candidates],
                    pairs=room.pairs[candidates],
                    answer=candidates.index(target),
                )
                examples.append(example)
        return examples


def padded(tensors):
    return pad_sequence(tensors, batch_first=True, padding_value=PADDING)


class Listener(nn.Module):
    """Each label in the room attends to the words, and what they say of it weighs how a candidate lies to it."""

    def __init__(self, vocabulary, example):
        super().__init__()
        self.embedding = nn.Embedding(START + 1 + len(vocabulary), WIDTH, padding_idx=PADDING)
        with torch.no_grad():
            self.embedding.weight *= EMBEDDING_SCALE
        self.reader = nn.Conv1d(WIDTH, WIDTH, kernel_size=PHRASE, padding="same")
        self.query = nn.Linear(WIDTH, WIDTH)
        self.wanted_own = nn.Linear(WIDTH, RELATIONS)
        self.wanted_pair = nn.Linear(WIDTH, RELATIONS)
        self.own = nn.Sequential(nn.Linear(example.own.shape[-1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, RELATIONS))
        self.pair = nn.Sequential(nn.Linear(example.pairs.shape[-1], RELATIONS), nn.ReLU())

    def read(self, words, labels):
        """Return what each text asks of its target, and what it asks of the target's relation to each label."""
        is_padding = words == PADDING
        embedded = self.embedding(words)
        phrases = self.reader(embedded.mT).mT.relu()
        sentence = (phrases * ~is_padding[..., None]).max(1).values
        names = self.embedding(labels).sum(2) / (labels != PADDING).sum(2, keepdim=True).clamp(min=1)
        same_word = names @ embedded.mT / EMBEDDING_SCALE**2
        matches = (same_word + self.query(names) @ phrases.mT) / WIDTH**0.5
        # A label that the text does not name attends to the start, which asks for nothing.
        matches[..., 0] = UNNAMED
        attention = matches.masked_fill(is_padding[:, None], IMPOSSIBLE).softmax(-1)
        asked = self.wanted_pair(phrases)
        return self.wanted_own(sentence), attention[..., 1:] @ asked[:, 1:]

    def forward(self, batch):
        """Return the logits, examples by candidates."""
        labels = padded([example.labels for example in batch])
        wanted_own, wanted_pairs = self.read(padded([example.words for example in batch]), labels)

        # Rooms differ much in size, so the candidates and pairs of a batch are joined without padding.
        counts = torch.tensor([len(example.own) for example in batch])
        example_of = torch.repeat_interleave(counts)
        candidate_of, label_of = (labels != PADDING).any(-1)[example_of].nonzero().T
        own = self.own(torch.cat([example.own for example in batch]))
        pairs = self.pair(torch.cat([example.pairs.flatten(0, 1) for example in batch]))

        own_scores = (own * wanted_own.index_select(0, example_of)).sum(-1)
        wanted = wanted_pairs.flatten(0, 1).index_select(0, example_of[candidate_of] * labels.shape[1] + label_of)
        scores = own_scores.index_add(0, candidate_of, (pairs * wanted).sum(-1)) / RELATIONS**0.5
        is_candidate = torch.arange(counts.max()) < counts[:, None]
        return torch.full(is_candidate.shape, IMPOSSIBLE).masked_scatter(is_candidate, scores)


def answers(batch):
    return torch.tensor([example.answer for example in batch])


def train(examples, vocabulary, seed):
    """Return a listener after `STEPS` steps, however many examples there are."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    listener = Listener(vocabulary, examples[0])
    optimizer = torch.optim.AdamW(listener.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=STEPS, pct_start=0.1)
    epochs = STEPS * BATCH // len(examples) + 1
    order = torch.cat([torch.randperm(len(examples)) for _ in range(epochs)])
    for places in order.split(BATCH)[:STEPS]:
        batch = [examples[place] for place in places.tolist()]
        optimizer.zero_grad()
        cross_entropy(listener(batch), answers(batch)).backward()
        optimizer.step()
        schedule.step()
    return listener.eval()


@torch.no_grad()
def hits(listener, examples):
    """Return, for each example, whether the listener picks its target."""
    batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    return torch.cat([listener(batch).argmax(1) == answers(batch) for batch in batches]).numpy()
