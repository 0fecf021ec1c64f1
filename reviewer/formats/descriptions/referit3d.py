"""The records of Nr3D and Sr3D."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reviewer.core.choices import Listener
from reviewer.core.sample import Sample, Stimulus
from reviewer.core.scenes.scene import Scene
from reviewer.formats.descriptions.dataset import (
    Dataset,
    Retarget,
    has_view_word,
    is_easy,
    warn_of_unloaded_box,
)
from reviewer.formats.tables import cells
from reviewer.formats.tables.cells import Changes, Fields

MAX_TOKENS = 24
_MOST_DISTRACTORS = 6  # that ReferIt3D's loader has room for
_COLUMNS = {"scan_id", "target_id", "utterance"}
_STIMULUS_ID = re.compile(r"[^-]+-[^-]+-\d+((?:-\d{1,9})+)")  # scene, class, count, the target, its distractors
_GUESSES: dict[str, Listener] = {"true": "found", "1": "found", "false": "missed", "0": "missed"}
_CONTRACTIONS = (
    (r"\b(?:can't|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"'m\b", " am"),
    (r"'d\b", " would"),
    (r"\b(it|that|there|what|here|he|she)'s\b", r"\1 is"),
    (r"'", ""),
)


def tokenize(text: str) -> list[str]:
    """Tokenize as ReferIt3D did (lower case, contractions expanded, no punctuation), but correct no spelling."""
    text = text.lower().replace("’", "'")
    for pattern, expansion in _CONTRACTIONS:
        text = re.sub(pattern, expansion, text)
    return re.findall(r"[^\W_]+", text)


def _sample(fields: Fields) -> Sample:
    scene_id = cells.text(fields, "scan_id")
    target = cells.integer(fields, "target_id")
    return Sample(
        key=f"{scene_id}/{target}",
        scene_id=scene_id,
        description=cells.description(fields, "utterance"),
        targets=(target,),
        label=cells.label(fields, "instance_type"),
    )


def _candidates(fields: Fields) -> tuple[int, ...]:
    found = _STIMULUS_ID.fullmatch(str(fields.get("stimulus_id")).strip())
    return tuple(map(int, found[1].split("-")[1:])) if found else ()


def _played_stimulus(fields: Fields) -> Stimulus:
    guess = str(fields.get("correct_guess")).strip().lower().removesuffix(".0")
    return Stimulus(_candidates(fields), _GUESSES.get(guess))


def _mentions(text: str, label: str) -> bool:
    """Return whether the text has the label's last word, in the singular or the plural."""
    stem = label.rpartition(" ")[2].removesuffix("s")
    return any(token.startswith(stem) for token in tokenize(text))


def _with_text(fields: Fields, text: str) -> Changes:
    changes: Changes = {"utterance": text, "tokens": tokenize(text), "is_view_dep": has_view_word(text)}
    label = cells.label(fields, "instance_type")
    mentioned_before = _mentions(str(fields["utterance"]), label)
    mentioned_now = _mentions(text, label)
    # The source's flag also knows synonyms, so it is left alone where neither text has the class's own word.
    if mentioned_before or mentioned_now:
        changes["mentions_target_class"] = mentioned_now
    return changes


def _with_target(fields: Fields, retarget: Retarget) -> Changes:
    (target,) = retarget.targets
    scene = retarget.scene
    label = scene.by_id[target].label
    distractors = retarget.distractors
    changes: Changes = {
        "target_id": cells.id_like(fields["target_id"], target),
        "instance_type": label,
        "distractor_ids": distractors,
        "is_easy": is_easy(distractors),
    }
    if label != cells.label(fields, "instance_type"):
        changes["mentions_target_class"] = _mentions(str(fields["utterance"]), label)
    return changes


def _warnings(fields: Fields) -> list[str]:
    warnings = []
    if len(tokenize(str(fields["utterance"]))) > MAX_TOKENS:
        warnings.append(f"ReferIt3D's loader drops rows of more than {MAX_TOKENS} tokens")
    if str(fields.get("mentions_target_class")).strip().lower() == "false":
        warnings.append("ReferIt3D's loader drops rows that do not mention the target's class")
    if _played_stimulus(fields).listener == "missed":
        warnings.append("BUTD-DETR and EDA drop test rows whose correct_guess is False, even once they are repaired")
    if "uses_color_lang" in fields:
        warnings.append("correct_guess and the uses_* flags still describe the source row")
    return warnings


def _own_fields(fields: Fields) -> list[str]:
    warned_of = [name for name in fields if name.startswith("uses_") and "uses_color_lang" in fields]
    return [*_COLUMNS, "instance_type", "tokens", "mentions_target_class", *warned_of]


def _target_warnings(scene: Scene, targets: Sequence[int]) -> list[str]:
    warnings = warn_of_unloaded_box(scene, targets)
    distractors = len(scene.classmates(targets[0]))
    if not distractors:
        warnings.append("ReferIt3D's loader drops test rows whose target is alone in its class")
    if distractors > _MOST_DISTRACTORS:
        warnings.append(
            f"ReferIt3D's code has room for only {_MOST_DISTRACTORS} distractors, and the new target has more"
        )
    return warnings


NR3D = Dataset(
    name="nr3d",
    recognises=_COLUMNS.issubset,
    sample=_sample,
    has_row_ids=False,
    stimulus=_played_stimulus,
    own_fields=_own_fields,
    with_text=_with_text,
    with_target=_with_target,
    record_warnings=_warnings,
    target_warnings=_target_warnings,
)
SR3D = replace(
    NR3D,
    name="sr3d",
    recognises={*_COLUMNS, "reference_type"}.issubset,
    stimulus=lambda fields: Stimulus(_candidates(fields)),  # no listener played, and `correct_guess` is constant
    fitting_weight=0.3,  # its sentences come from templates: there are many, all alike
)
