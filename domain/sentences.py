"""Sentences for people, which can be worded again in their own language."""

from collections.abc import Mapping


class Sentence(str):
    """The English text, which also knows its stable key and what was filled in."""

    key: str
    params: Mapping[str, object]


def say(key: str, english: str, /, **params: object) -> Sentence:
    """`key` and `english` must be literals: the catalogues are made by reading the source."""
    sentence = Sentence(english.format_map(params))
    sentence.key, sentence.params = key, params
    return sentence
