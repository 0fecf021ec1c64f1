"""The reason for an edit or a discard, worked out from what it changes and from what the jury found wrong."""

from difflib import SequenceMatcher

from reviewer.core.choices import REASONS
from reviewer.core.results.verdict import Cause, SpanRole, Verdict
from reviewer.core.sample import Sample
from reviewer.core.words import WORD
from reviewer.engines.geometry.lexicon import corrected

_LIKE_A_TYPO = 0.8  # the share of their letters that a word and its correction have in common

# Where the edit takes words out.
_BY_CAUSE: dict[Cause | None, str] = {
    "nothing_fits": "wrong_class",
    "wrong_class": "wrong_class",
    "false_attribute": "false_attribute",
    "false_relation": "false_relation",
    "missing_landmark": "missing_object",
    "depends_on_viewpoint": "depends_on_viewpoint",
    "several_fit": "several_fit",
    "paradox": "several_fit",
}
_FOR_DISCARDING: dict[Cause | None, str] = {
    **_BY_CAUSE,
    "nothing_fits": "nothing_fits",
    "another_fits_better": "wrong_target",
}
_NEXT_LIKELIEST = {
    "several_fit": ("depends_on_viewpoint", "false_relation", "wrong_target"),
    "depends_on_viewpoint": ("several_fit", "false_relation", "wrong_target"),
    "wrong_target": ("several_fit", "false_relation", "false_attribute"),
    "nothing_fits": ("wrong_class", "missing_object", "nonsense"),
    "wrong_class": ("wrong_target", "bad_mask", "nonsense"),
}
DISCARD_REASONS = [code for code in REASONS if code != "typo"]  # on the number keys; a typo is edited instead
_BY_ROLE: dict[SpanRole, str] = {"target": "wrong_class", "attribute": "false_attribute"}


def _is_typo(old: str, new: str) -> bool:
    """Return whether `new` only fixes the spelling of `old`. Each is a few words or none; spaces are ignored."""
    old = old.replace(" ", "")
    new = new.replace(" ", "")
    return corrected(old) == new or SequenceMatcher(None, old, new).ratio() >= _LIKE_A_TYPO


def _for_targets(targets: tuple[int, ...]) -> str:
    if not targets:
        return "nothing_fits"
    return "wrong_target" if len(targets) == 1 else "several_fit"


def _for_words_at(start: int, check: Verdict | None) -> str:
    roles = [span.role for span in check.spans if span.start <= start < span.end] if check else []
    return _BY_ROLE.get(roles[-1], "false_relation") if roles else "false_relation"


def reason_for_edit(source: Sample, wanted: Sample, cause: Cause | None, check: Verdict | None) -> str:
    """Infer an edit's reason code. `cause` is what a jury found in the source, and `check` has its text's spans."""
    if set(wanted.targets) != set(source.targets):
        return _for_targets(wanted.targets)
    if wanted.description == source.description:
        return "bad_mask"
    found = list(WORD.finditer(source.description))
    old = [word.group().lower() for word in found]
    new = WORD.findall(wanted.description.lower())
    removed_at = []
    only_mends_typos = True
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal" or _is_typo(" ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])):
            continue
        only_mends_typos = False
        if old_end > old_start:
            removed_at.append(found[old_start].start())
    if only_mends_typos:
        return "typo"
    if not removed_at:
        return "depends_on_viewpoint" if cause == "depends_on_viewpoint" else "several_fit"
    return _BY_CAUSE.get(cause) or _for_words_at(removed_at[0], check)


def likely_discard_reasons(cause: Cause | None) -> list[str]:
    """Return the few reasons that a curator is likely to give for a sample with this cause, the likeliest first."""
    first = reason_for_discard(cause) or "several_fit"
    return [first, *_NEXT_LIKELIEST.get(first, ("nothing_fits", "wrong_target", "several_fit"))]


def reason_for_discard(cause: Cause | None) -> str | None:
    """Return the guideline's reason code for the cause that a jury found."""
    return _FOR_DISCARDING.get(cause)
