"""What can be wrong with a typed-in game, and on which line."""

from collections.abc import Iterator
from contextlib import contextmanager

from manille.domain.refusal import Refusal


class Misplay(Refusal):
    """The text was understood, but what it says breaks the rules or does not add up."""


def unclear(detail: str) -> Refusal:
    return Refusal("invalid_request", detail)


def misplay(detail: str) -> Misplay:
    return Misplay("invalid_request", detail)


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)("invalid_request", f"line {number}: {refusal}") from None
