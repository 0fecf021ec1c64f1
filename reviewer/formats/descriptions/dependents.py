"""Fields that are derived from a row's text, its target or the target's label, in any dataset.

An edit updates those that can be recomputed, and reports the rest as stale.
"""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from fnmatch import fnmatch
from typing import Any

from reviewer.core.sample import Sample
from reviewer.core.scenes.scene import Scene
from reviewer.formats.descriptions.dataset import Dataset, Retarget, has_view_word, is_easy, underscored
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields

_WORD = re.compile(r"\w+|\S")
_LETTER = re.compile(r"[^\W\d]")
_LONGEST_NAME = 2  # words
_TEXT_COLUMNS = ("description", "utterance", "sentence", "text", "caption", "query")

# Only a person or a model could make these again.
_LOST_WITH_THE_TEXT = (
    *("program", "anchors", "anchor_ids", "anchors_types", "reference_type", "coarse_reference_type"),
    *("num_*", "granularity", "sub_class", "spatial", "color", "shape", "texture"),
    *("enc_tokens", "input_ids"),
)
_LOST_WITH_THE_TARGET = ("bbox", "gt_bbox", "target_box")
_LOST_WITH_THE_CLASS = ("unique", "sub_class", "entities")

_OWN_NAME_FIELDS = ("object_name", "instance_type", "label", "class")  # each dataset spells these in its own way
_OTHER_NAME_FIELDS = ("target", "obj_name")

# What the code below raises for a field in an unexpected form.
_OF_ANOTHER_FORM = (ValueError, TypeError, KeyError, IndexError, AttributeError, SyntaxError)


class _CannotUpdateError(Exception):
    """A field's new value cannot be worked out."""


@dataclass(frozen=True)
class EditedRow:
    """A record before an edit, and after its dataset's own changes."""

    source: Sample
    before: Fields
    after: Fields
    retarget: Retarget | None

    def text_in(self, fields: Fields) -> str:
        return str(next(fields[name] for name in _TEXT_COLUMNS if name in fields))

    @property
    def has_new_text(self) -> bool:
        return self.text_in(self.before) != self.text_in(self.after)

    @property
    def has_new_class(self) -> bool:
        if self.retarget is None:
            return False
        known = self.retarget.scene.by_id
        return set(self.retarget.labels) != {known[each].label for each in self.source.targets if each in known}


@dataclass(frozen=True)
class Followed:
    """The new values of a record's dependent fields, and the fields that could not be updated."""

    changes: Changes
    stale: list[str]  # their names, or the pattern that they share


def _parsed(value: object) -> Any:
    """Parse a list that a table's cell holds as text. Only Python literals are evaluated."""
    return ast.literal_eval(value.strip()) if isinstance(value, str) else value


def _matcher(old: Sequence[str], new: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [word.lower() for word in old], [word.lower() for word in new], autojunk=False)


def _moves(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map the old index of each unchanged word to its new index."""
    blocks = _matcher(old, new).get_matching_blocks()
    return {start + step: to + step for start, to, size in blocks for step in range(size)}


def _in_place_of(places: Sequence[int], old: Sequence[str], new: Sequence[str]) -> range:
    """Return the new indices of a short name that replaced exactly the words at `places`."""
    for change, start, end, new_start, new_end in _matcher(old, new).get_opcodes():
        if change == "replace" and list(range(start, end)) == places and new_end - new_start <= _LONGEST_NAME:
            return range(new_start, new_end)
    raise _CannotUpdateError


def _moved_span(span: Sequence[int], old: str, new: str) -> list[int]:
    """Map a character span to the new text. If an end word has moved, find the phrase or its replacement."""
    start, end = span
    old_words = list(_WORD.finditer(old))
    new_words = list(_WORD.finditer(new))
    texts = [word[0] for word in old_words], [word[0] for word in new_words]
    moves = _moves(*texts)
    inside = [index for index, word in enumerate(old_words) if word.start() < end and word.end() > start]
    if inside and inside[0] in moves and inside[-1] in moves:
        return [new_words[moves[inside[0]]].start(), new_words[moves[inside[-1]]].end()]
    found = list(re.finditer(rf"\b{re.escape(old[start:end].strip())}\b", new, re.IGNORECASE)) if inside else []
    if len(found) == 1:
        return list(found[0].span())
    places = _in_place_of(inside, *texts)
    return [new_words[places[0]].start(), new_words[places[-1]].end()]


def _moved_spans(spans: Any, old: str, new: str) -> Any:
    """Map spans to the new text. `spans` is a span, nested lists of spans, or a mapping from object ids to those."""
    if isinstance(spans, Mapping):
        return {object_id: _moved_spans(own, old, new) for object_id, own in spans.items()}
    if spans and isinstance(spans[0], int):
        return _moved_span(spans, old, new)
    return [_moved_spans(each, old, new) for each in spans]


def _spans_by_new_targets(spans: Mapping[Any, Any], old_ids: list[str], new_ids: list[str]) -> dict[Any, Any]:
    """Give each new target the words of the first old one, in spans that are keyed by object."""
    by_id = {str(object_id): own for object_id, own in spans.items()}
    if by_id.keys() & (set(new_ids) - set(old_ids)):  # a new target was a landmark
        raise _CannotUpdateError
    of_targets = {new_id: by_id.get(new_id, by_id[old_ids[0]]) for new_id in new_ids}
    of_landmarks = {object_id: own for object_id, own in by_id.items() if object_id not in old_ids}
    key_type = type(next(iter(spans)))
    return {key_type(object_id): own for object_id, own in (of_targets | of_landmarks).items()}


def _tokens_positive(row: EditedRow, old: object) -> object:
    spans = _parsed(old)
    if row.has_new_text:
        spans = _moved_spans(spans, row.text_in(row.before), row.text_in(row.after))
    if row.retarget is None:
        return spans
    old_ids = list(map(str, row.source.targets))
    new_ids = list(map(str, row.retarget.targets))
    if isinstance(spans, Mapping):
        return _spans_by_new_targets(spans, old_ids, new_ids)
    if len(old_ids) == len(new_ids) == 1:
        return spans
    # EmbodiedScan gives a lone target a span for each word of its name, and each of several targets one span.
    if len(old_ids) == 1:
        spans = [[min(start for start, _ in spans), max(end for _, end in spans)]]
    by_id = dict(zip(old_ids, spans, strict=True))
    return [by_id.get(new_id, spans[0]) for new_id in new_ids]


def _with_new_target(entities: list[Any], row: EditedRow, retarget: Retarget) -> list[Any]:
    """Point every entity that named only the old target at the new targets."""
    if len(row.source.targets) != 1 or not retarget.targets:
        raise _CannotUpdateError
    new = [f"{target}_{underscored(label)}" for target, label in zip(retarget.targets, retarget.labels, strict=True)]
    old = f"{row.source.targets[0]}_"
    return [[places, new if len(names) == 1 and names[0].startswith(old) else names] for places, names in entities]


def _entities(row: EditedRow, old: object) -> object:
    """Update ScanEnts3D's entities, which pair positions in `token` with objects. Drop any whose words are gone."""
    entities = _parsed(old)
    if row.has_new_text:
        moves = _moves(_parsed(row.before["token"]), _parsed(row.after["token"]))
        moved = [[[moves[place] for place in places if place in moves], names] for places, names in entities]
        entities = [entity for entity in moved if entity[0]]
    return _with_new_target(entities, row, row.retarget) if row.retarget else entities


def names_like(old: object, labels: Sequence[str]) -> object:
    """Return labels in the form of a field's old value: as a list or the first alone, and with or without spaces."""
    names = [underscored(label) if "_" in str(old) else label for label in labels]
    return names if isinstance(old, list) else names[0]


def _class_name(row: EditedRow, old: object) -> object:
    if row.retarget is None or not (row.retarget.targets or isinstance(old, list)):
        return old
    return names_like(old, row.retarget.labels)


def _distractor_ids(row: EditedRow, old: object) -> object:
    if row.retarget is None:
        return old
    return row.retarget.distractors


def _stimulus_id(row: EditedRow, old: object) -> object:
    return row.retarget.stimulus_id if row.retarget else old


def _easy(row: EditedRow, old: object) -> object:
    return is_easy(row.retarget.distractors) if row.retarget and row.has_new_class else old


def _view_dependence(row: EditedRow, old: object) -> object:
    return has_view_word(row.text_in(row.after)) if row.has_new_text else old


_UPDATERS: dict[str, Callable[[EditedRow, object], object]] = {
    "tokens_positive": _tokens_positive,
    "entities": _entities,
    "target": _class_name,
    "obj_name": _class_name,
    "distractor_ids": _distractor_ids,
    "stimulus_id": _stimulus_id,
    "easy": _easy,
    "is_easy": _easy,
    "view_dep": _view_dependence,
    "is_view_dep": _view_dependence,
}


def is_known(name: str) -> bool:
    """Return whether `follow` updates a field, or knows when it cannot."""
    patterns = (*_UPDATERS, *_LOST_WITH_THE_TEXT, *_LOST_WITH_THE_TARGET, *_LOST_WITH_THE_CLASS)
    return any(fnmatch(name, pattern) for pattern in patterns)


def _lost_patterns(row: EditedRow) -> list[str]:
    patterns: list[str] = []
    if row.has_new_text:
        patterns += _LOST_WITH_THE_TEXT
        words = [set(_WORD.findall(row.text_in(fields).lower())) for fields in (row.before, row.after)]
        if words[1] - words[0]:
            patterns.append("entities")  # its new words have no links
    if row.retarget:
        patterns += _LOST_WITH_THE_TARGET
        if set(map(str, row.retarget.targets)) & set(re.findall(r"\d+", str(row.before.get("anchor_ids")))):
            patterns.append("anchor_ids")
        if set(map(str, row.retarget.targets)) & set(re.findall(r"(\d+)_", str(row.before.get("entities")))):
            patterns.append("entities")  # the new target was a landmark, or one of "the other chairs"
    if row.has_new_class:
        patterns += _LOST_WITH_THE_CLASS
    return patterns


def _is_a_code(value: object) -> bool:
    """Return whether a value that is usually words has numbers instead, from a vocabulary or a list of classes."""
    return bool(re.search(r"\d", str(value))) and not _LETTER.search(str(value))


def follow(row: EditedRow) -> Followed:
    """Update a record's dependent fields, except those that its dataset's own rules have already changed."""
    untouched = {name: value for name, value in row.before.items() if row.after[name] is value}
    filled = [name for name, value in untouched.items() if not cells.is_blank(value)]
    stale = [pattern for pattern in _lost_patterns(row) if any(fnmatch(name, pattern) for name in filled)]
    changes: Changes = {}
    for name in (row.before.keys() - untouched.keys()) & {*_OWN_NAME_FIELDS, "token", "tokens"}:
        if _is_a_code(row.before[name]) and not _is_a_code(row.source.description):
            changes[name] = row.before[name]
            stale.append(name)
    for name in _UPDATERS.keys() & untouched.keys():
        old = untouched[name]
        is_the_object_column = name == "target" and str(old).strip("[] ")[:1].isdigit()
        if is_the_object_column or (cells.is_blank(old) and name != "distractor_ids"):
            continue
        try:
            changes[name] = _UPDATERS[name](row, old)
        except (_CannotUpdateError, *_OF_ANOTHER_FORM):
            stale.append(name)
    return Followed(changes, sorted(set(stale)))


def _renamed_entities(old: Any, labels: dict[int, str]) -> object:
    """Put new labels into ScanEnts3D's entities, which name objects as in `12_office_chair`."""
    renamed = {str(object_id): f"{object_id}_{underscored(label)}" for object_id, label in labels.items()}
    return [[places, [renamed.get(name.partition("_")[0], name) for name in names]] for places, names in _parsed(old)]


def with_labels(fields: Fields, dataset: Dataset, scene: Scene, targets: Sequence[int]) -> Followed | None:
    """Update a record's names of its targets, or return None if `scene` has a corrected label for none of them."""
    imported = scene.as_imported().by_id
    if any(target not in imported for target in targets):
        return None
    labels = {target: scene.by_id[target].label for target in targets}
    labels = {target: label for target, label in labels.items() if label != imported[target].label}
    if not labels:
        return None
    same_targets = Retarget(scene, tuple(targets), free_id=lambda: 0)
    retargeted = dataset.with_target(fields, same_targets)
    changes = {name: retargeted[name] for name in _OWN_NAME_FIELDS if name in retargeted}
    for name in _OTHER_NAME_FIELDS:
        old = fields.get(name)
        if old and name not in retargeted:  # otherwise it is the column of object ids
            changes[name] = names_like(old, same_targets.labels)
    parts = str(fields.get("stimulus_id")).split("-", 2)
    if len(parts) > 2:  # the scene, the class, and the objects that the writer was shown
        changes["stimulus_id"] = "-".join([parts[0], underscored(same_targets.labels[0]).replace("-", "_"), parts[2]])
    stale = {name for name in _LOST_WITH_THE_CLASS if not cells.is_blank(fields.get(name))}
    if "entities" in stale:
        with suppress(*_OF_ANOTHER_FORM):
            changes["entities"] = _renamed_entities(fields["entities"], labels)
            stale.remove("entities")
    changes = {name: value for name, value in changes.items() if name in fields and value != fields[name]}
    stale.update(name for name in changes if _is_a_code(fields[name]))
    return Followed({name: value for name, value in changes.items() if name not in stale}, sorted(stale))
