"""What a row of a line-up says: its sentence, and under it a brief remark or, in focus, its reason and repairs."""

from typing import NamedTuple

from reviewer.curation.cases.case import BEYOND_WORDS
from reviewer.gui.state.colouring import Words, difference
from reviewer.gui.state.lineup_rows import LineupRow, LineupRows
from reviewer.gui.state.reasons import Tags
from reviewer.gui.state.shown import Shown


class Paragraph(NamedTuple):
    """Words that wrap together. `repair` is the index of the repair that they give, if any."""

    words: tuple[Words, ...]
    repair: int | None = None


def _sentence(row: LineupRow) -> Paragraph:
    """Return the row's description, with the words that an edit added marked."""
    if row.state.edit.text is None:
        return Paragraph((Words(row.state.sample.description),))
    parts = difference(row.state.source.description, row.state.edit.text)
    return Paragraph(tuple(part for part in parts if part.role != "removed"))


def _asides(row: LineupRow, rows: LineupRows) -> list[Words]:
    remarks = [rows.remark_on(row)]
    if row.is_undecided and row.state.score_stale:
        remarks.append("stale")
    if row.is_undecided and row.engine and row.engine != rows.engine:
        remarks.append(f"by {row.engine}")
    return [Words(f"  {remark}", "aside") for remark in remarks if remark]


def closed_row(row: LineupRow, rows: LineupRows) -> list[Paragraph]:
    sample = row.state.sample
    tags = Tags(rows.scene, rows.numbers, sample.targets, row.rivals)
    remark = tags.briefly(row.state.cause) if row.has_finding else []
    if row.is_flagged and row.repair:
        remark += [Words("   "), *tags.repair(row.repair, sample.description)]
    remark += _asides(row, rows)
    return [_sentence(row), Paragraph(tuple(remark))] if remark else [_sentence(row)]


def _key_of(index: int, shown: Shown) -> str:
    if index == shown.focus:
        return "R"
    return "Tab" if index == (shown.focus + 1) % len(shown.repairs) else ""


def open_row(row: LineupRow, rows: LineupRows, shown: Shown, *, with_repairs: bool) -> list[Paragraph]:
    """Return the row in focus. While it is being edited, the editor has the repairs."""
    case = shown.case
    tags = shown.tags(rows.numbers)
    is_as_listed = "".join(part.text for part in shown.words) == row.state.sample.description
    paragraphs = [Paragraph(tuple(shown.words)) if is_as_listed else _sentence(row)]
    for miss in case.blind_misses[:1]:
        chosen = tags.whole(f"A blind reader chose {case.names_of(miss.fits or ()) or 'nothing'}.")
        paragraphs.append(Paragraph(tuple(chosen)))
    verdict = shown.headline.verdict
    reason = tags.whole(verdict.rationale) if verdict and (verdict.cause != "sound" or verdict.rivals) else []
    if remark := [*reason, *_asides(row, rows)]:
        paragraphs.append(Paragraph(tuple(remark)))
    if not with_repairs:
        return paragraphs
    for index, repair in enumerate(shown.repairs):
        words = tags.repair(repair, shown.sample.description)
        paragraphs.append(Paragraph((Words(_key_of(index, shown), "key"), *words), index))
    if case.is_beyond_words:
        paragraphs.append(Paragraph((Words("D", "key"), Words(BEYOND_WORDS))))
    return paragraphs
