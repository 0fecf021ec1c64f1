"""Telling an answer from a copy of the prompt's example.

The examples are not valid JSON. But a server that enforces a schema makes them so, when a weak model copies them.
"""

import re
from collections.abc import Collection

from reviewer.core.words import WORD

_EXAMPLE_LINE = re.compile(r'^(?:\{"| "command").*', re.MULTILINE)
_TEXT_VALUE = re.compile(r'[:\[]\s*"([^"]+)"')
_FEWEST_WORDS = 3  # shorter values, such as "yes", are choices that an answer may well repeat


def _words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower()))


def placeholders_in(prompt: str) -> frozenset[tuple[str, ...]]:
    """Return the words of each text that stands for an answer in a prompt's example reply."""
    values = (_words(value) for line in _EXAMPLE_LINE.findall(prompt) for value in _TEXT_VALUE.findall(line))
    return frozenset(words for words in values if len(words) >= _FEWEST_WORDS)


def is_echo(value: object, placeholders: Collection[tuple[str, ...]]) -> bool:
    """Whether a JSON value is one of the placeholders, or holds one."""
    if isinstance(value, str):
        return _words(value) in placeholders
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(is_echo(part, placeholders) for part in value)
