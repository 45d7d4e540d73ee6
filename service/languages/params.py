"""A sentence as data, for a client that words it by itself."""

from typing import Any

from manille.domain.sentences import Sentence, say

MAX_TEXT_LENGTH = 400


def keyed(text: str) -> Sentence:
    """Text from outside Manille, such as a host's refusal, has a key but no translation."""
    return text if isinstance(text, Sentence) else say("other", "{text}", text=text)


def params_of(sentence: Sentence) -> dict[str, Any]:
    """As JSON can hold them. A sentence among them is its own `message` and `params`."""
    return {name: _as_json(value) for name, value in sentence.params.items()}


def clipped(text: str) -> str:
    """A text may quote what was sent, which can be anything."""
    return text[:MAX_TEXT_LENGTH].encode(errors="replace").decode()


def _as_json(value: object) -> object:
    if isinstance(value, Sentence):
        return {"message": value.key, "params": params_of(value)}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    return value if isinstance(value, int | float | None) else clipped(str(value))
