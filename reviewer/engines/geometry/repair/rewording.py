"""Changing a description as little as it takes, in its writer's style."""

import random
import re
from collections.abc import Collection

from reviewer.engines.geometry.clauses import Clause, Parse, Span
from reviewer.engines.geometry.repair.contrast import TrueClause
from reviewer.engines.geometry.repair.phrasing import WORDINGS, one_of

_SENTENCE = re.compile(r"\S.*?(?:[.!?;]+(?=\s|$)|$)", re.DOTALL)
_ARTICLE = re.compile(r"\b(a)n? +(?=(\w)\w*\W*$)", re.IGNORECASE)
# What is left of a sentence that said nothing but the dropped clause.
_EMPTY = re.compile(
    r"((it|they|th(e|is|ese) \w+( \w+)?)\W+(is|are|s|sits|sets)\W*)?((located|placed|sitting|set|to|on|the)\W*)*\W*",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(r"(this|there|it) is an? [\w -]+", re.IGNORECASE)
_ONE_STATEMENT = re.compile(r"it is (?!the\b|an?\b)(?!.*\b(and|that|with|which|is)\b)[\w -]{,40}", re.IGNORECASE)
_HAS_A_SUBJECT = re.compile(
    r"(it|they|there|this|these|facing|of the|when|if|the [\w ]+?(?<! that)(?<! which) (is|are|has))\b", re.IGNORECASE
)
_BY_NEARNESS = r"\b(next to|near\w*|beside|by|against|close\w*|far|f[au]rthe\w+)\b[^.]{,32}"
BY_DISTANCE = re.compile(r"the one (close|near|f[au]rthe)")
_MOST_LEFT_OUT = 6  # words, from the middle of a sentence
_JOINED_SHARE = 0.4  # of the clauses that could join the writer's last sentence


def _in_style(sentence: str, text: str) -> str:
    """Give a sentence the text's case and spacing. ScanRefer is in lower case, and some copies space their stops."""
    if text != text.lower():
        sentence = sentence[:1].upper() + sentence[1:]
    space = " " if text.rstrip().endswith(" .") else ""
    return f"{sentence.replace(',', f'{space},')}{space}."


def _varied(clause: TrueClause, seed: str) -> str:
    """Choose among the wordings of the engine's own clauses. Another writer's words stay as they are."""
    words = clause.words
    for meaning in WORDINGS if clause.kind != "borrowed" and not clause.names_a_side else ():
        words = re.sub(rf"^(the one )?{meaning} ", rf"\g<1>{one_of(meaning, seed)} ", words)
    return words


def _subject(parsed: Parse) -> str:
    if parsed.target.plural:
        return "they are"
    noun = parsed.quote(parsed.target.span).lower()
    return one_of("subject", parsed.text).format(noun) if parsed.names_its_target else "it is"


def with_sentence(text: str, sentence: str) -> str:
    stop = "" if text.rstrip().endswith((".", "!", "?")) else "."
    return f"{text.rstrip()}{stop} {_in_style(sentence, text)}"


def with_clause(parsed: Parse, clause: TrueClause) -> str:
    """Return the description with a clause worked into its last sentence, or else added as a new one."""
    text = parsed.text.rstrip()
    words = _varied(clause, text)
    if parsed.target.plural:
        words = re.sub(r"\bon it$", "on them", re.sub(r"\bone\b", "ones", words, count=1))
    if clause.opening:
        return with_sentence(text, f"{clause.opening}, {'they are' if parsed.target.plural else 'it is'} {words}")
    if words.startswith("the "):
        return with_sentence(text, f"{'they are' if parsed.target.plural else 'it is'} {words}")
    kept = text.rstrip(" .")
    *earlier, last = _SENTENCE.findall(kept) or [""]
    is_bare = not any(each.landmarks or each.family == "place" for each in parsed.target.clauses)
    if not earlier and is_bare and not parsed.unchecked and _INTRODUCTION.fullmatch(last):
        return f"{kept} {words}{text[len(kept) :]}"
    if _ONE_STATEMENT.fullmatch(last) and random.Random(text).random() < _JOINED_SHARE:
        return f"{kept} and is {words}{text[len(kept) :]}"
    return with_sentence(text, f"{_subject(parsed)} {words}")


def sounds_repeated(parsed: Parse, clause: TrueClause, landmark_nouns: Collection[str]) -> bool:
    """Return whether a reader would take a clause for a second saying of what the description says."""
    text = parsed.text.lower()
    if clause.words in text:
        return True
    if side := re.fullmatch(r"the one on the (left|right)", clause.words):
        return not clause.opening and side[1] in re.findall(r"\w+", _SENTENCE.findall(text)[-1])
    if clause.opening:
        return False
    is_a_comparison = bool(BY_DISTANCE.match(clause.words))
    named_already = (found[0] for found in re.finditer(_BY_NEARNESS, text)) if is_a_comparison else [text]
    return any(re.search(rf"\b{re.escape(noun)}s?\b", words) for words in named_already for noun in landmark_nouns)


def with_own_words(parsed: Parse, words: str) -> str:
    """Return the description with a curator's words: a sentence, or a clause that could follow "it is"."""
    words = words.strip().rstrip(". ")
    if _HAS_A_SUBJECT.match(words):
        return with_sentence(parsed.text, words[:1].lower() + words[1:])
    return with_clause(parsed, TrueClause(words, "borrowed"))


def replaced(text: str, span: Span, words: str) -> str:
    """Replace a span, and let the article before it agree with what now follows."""
    after = words + text[span.end :] if words else text[span.end :].lstrip(" ,")
    first_word = after[: len(after) - len(after.lstrip())] + "".join(after.split()[:1])
    joint = _ARTICLE.sub(
        lambda found: f"{found[1]}n " if found[2].lower() in "aeiou" else f"{found[1]} ",
        text[: span.start] + first_word,
    )
    return joint + after[len(first_word) :]


def _with_its_joint(text: str, span: Span) -> Span | None:
    """Widen a span by the "and" or the comma that ties it to the words after it or before it, if there is one."""
    if after := re.match(r"\s*(,? and|,)\s+", text[span.end :]):
        return Span(span.start, span.end + after.end())
    before = re.search(r"\s*(,? and( it)?( is)?|,)\s+$", text[: span.start])
    return Span(before.start(), span.end) if before else None


def without(parsed: Parse, clause: Clause) -> str | None:
    """Return the description without one clause, or None if what is left would not be grammatical."""
    text = parsed.text
    span = clause.span
    is_adjective = parsed.target.start <= span.start < parsed.target.span.start
    has_the_noun = span.start <= parsed.target.span.start < span.end
    if (
        has_the_noun
        or clause.shared_words
        or any(landmark.clauses and landmark.clauses[-1].landmarks for landmark in clause.landmarks)
    ):
        return None
    sentence = next(Span(*found.span()) for found in _SENTENCE.finditer(text) if found.end() >= span.end)
    rest = text[sentence.start : span.start] + text[span.end : sentence.end]
    if sentence.start and _EMPTY.fullmatch(rest):
        return f"{text[: sentence.start].rstrip()} {text[sentence.end :].lstrip()}".strip()
    if len(parsed.quote(span).split()) > _MOST_LEFT_OUT or any(
        sentence.start <= each.start < sentence.end for each in parsed.unchecked
    ):
        return None
    if joined := _with_its_joint(text, span):
        ends_with_it = not text[joined.end : sentence.end].strip(" .")
        if is_adjective or joined.start == span.start or ends_with_it:
            return (
                text[: joined.start] + text[joined.end :] if joined.start < span.start else replaced(text, joined, "")
            )
    return replaced(text, span, "") if is_adjective else None
