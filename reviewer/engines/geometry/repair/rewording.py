"""Changing a description as little as it takes, in its writer's style."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

from reviewer.core.nouns import singular
from reviewer.engines.geometry.clauses import Clause, Parse, Span

_SENTENCE = re.compile(r"[^\s.!?;][^.!?;]*[.!?;]*")
_INTRODUCTION = re.compile(r"(there|this|it|here|that)\W*(is|are|s)\W*|the (object|item) is\W*|", re.IGNORECASE)
_COMMAND = re.compile(r"(please )?(choose|select|pick|find|you want)\W*", re.IGNORECASE)
_COMPARING = re.compile(r"\b(clos|near|f[au]rth)e(r|st)\b", re.IGNORECASE)  # it belongs to a clause after the noun
_ARTICLE = re.compile(r"\b(a)n? +(?=(\w))", re.IGNORECASE)
_LEFT_HANGING = re.compile(r"^(an?|the|this)\b[\s,]*(and\b)?|(,|\band)[\s,]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Style:
    """A writer's case and spacing. ScanRefer is in lower case, and some copies have a space before punctuation."""

    is_lower_case: bool
    before_a_stop: str

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(is_lower_case=text == text.lower(), before_a_stop=" " if text.rstrip().endswith(" .") else "")

    def sentence(self, words: str) -> str:
        if not self.is_lower_case:
            words = words[:1].upper() + words[1:]
        return f"{words.replace(',', f'{self.before_a_stop},')}{self.before_a_stop}."


def with_sentence(text: str, sentence: str) -> str:
    text = text.rstrip()
    missing_stop = "" if text.endswith((".", "!", "?")) else "."
    return f"{text}{missing_stop} {sentence}"


def _contains(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start < outer.end


def _with_fitting_article(words: str) -> str:
    return _ARTICLE.sub(
        lambda found: f"{found[1]}n " if found[2].lower() in "aeiou" else f"{found[1]} ", words, count=1
    )


def introduction(name: str, style: Style) -> str:
    """Return a sentence that says only what the target is. `name` may have adjectives before its noun."""
    is_plural = not name.lower().endswith(singular(name.lower().split()[-1]))
    return style.sentence(f"this is a set of {name}" if is_plural else _with_fitting_article(f"this is a {name}"))


def _naming(parsed: Parse, dropped: Collection[Clause], noun: str | None) -> str:
    """Return the target's noun phrase without the dropped adjectives, and with `noun` as its head if given."""
    target = parsed.target
    text = parsed.text
    kept = ""
    start = target.start
    for span in sorted(clause.span for clause in dropped if _contains(Span(start, target.span.start), clause.span)):
        kept += text[start : span.start]
        start = span.end
    kept += text[start : target.span.start]
    article = re.match(r"(an?|the|this)\b|", kept, re.IGNORECASE)
    assert article is not None
    adjectives = _LEFT_HANGING.sub("", (_COMPARING.sub("", kept) if dropped else kept).strip())
    words = f"{article[0]} {adjectives} {noun or parsed.quote(target.span)}"
    return _with_fitting_article(" ".join(words.split()))


def _first_sentence(parsed: Parse, sentence: Span, dropped: Collection[Clause], noun: str | None) -> str:
    """Rewrite the sentence that names the target. The words after the noun stay only if none of them is dropped."""
    text = parsed.text
    target = parsed.target
    naming = _naming(parsed, dropped, noun)
    before = text[sentence.start : target.start]
    elsewhere = [clause for clause in dropped if _contains(sentence, clause.span)]
    if all(clause.is_attribute and _contains(target.whole_span, clause.span) for clause in elsewhere):
        return f"{before}{naming}{text[target.span.end : sentence.end]}"
    style = Style.of(text)
    is_introduced = _INTRODUCTION.fullmatch(before) and not naming.lower().startswith("the ")
    if before and (is_introduced or _COMMAND.fullmatch(before)):
        return style.sentence(f"{before}{naming}")
    return introduction(re.sub(r"^(an?|the|this) ", "", naming, flags=re.IGNORECASE), style)


def _kept_sentences(parsed: Parse, dropped: Collection[Clause], noun: str | None) -> Iterator[str]:
    for found in _SENTENCE.finditer(parsed.text):
        sentence = Span(*found.span())
        if parsed.target.span.length and _contains(sentence, parsed.target.span):
            yield _first_sentence(parsed, sentence, dropped, noun)
        elif not any(_contains(sentence, clause.span) for clause in dropped):
            yield found[0]


def without(parsed: Parse, dropped: Collection[Clause], noun: str | None = None) -> str:
    """Return the description without some clauses, and with another noun for its target if one is given.

    An adjective is removed alone. Any other clause is removed with the rest of its sentence, to keep it grammatical.
    """
    text = " ".join(_kept_sentences(parsed, dropped, noun))
    if noun:
        named_again = rf"\b(the|this) {re.escape(parsed.quote(parsed.target.span))}(?= is\b| has\b)"
        text = re.sub(named_again, lambda found: f"{found[1]} {noun}", text, flags=re.IGNORECASE)
    return text
