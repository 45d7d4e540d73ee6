"""What can be wrong with a typed-in game, and on which line."""

from collections.abc import Iterator
from contextlib import contextmanager

from manille.domain.refusal import Refusal
from manille.domain.sentences import Sentence, say


class Misplay(Refusal):
    """The text was understood, but what it says breaks the rules or does not add up."""


def unclear(detail: str) -> Refusal:
    return Refusal("invalid_request", detail)


def misplay(detail: str) -> Misplay:
    return Misplay("invalid_request", detail)


def given_twice(what: str) -> Refusal:
    return unclear(say("notation.given_twice", "{what} is given twice", what=what))


def at_line(number: int, reason: str) -> Sentence:
    return say("notation.on_line", "line {line}: {reason}", line=number, reason=reason)


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)("invalid_request", at_line(number, refusal.detail)) from None
