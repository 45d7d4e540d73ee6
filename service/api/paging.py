"""Opaque cursors, and pages that end in one."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from manille.domain.refusal import Refusal
from manille.domain.sentences import say

T = TypeVar("T")

BigInt = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
NEWEST = 2**63 - 1
Next = Annotated[str | None, Meta(description="The cursor of the next page; null on the last.")]


class PageQuery(Struct):
    cursor: str | None
    limit: int


def write_cursor(position: Sequence[object]) -> str:
    return urlsafe_b64encode(msgspec.msgpack.encode(position)).decode().rstrip("=")


def read_cursor(cursor: str | None, shape: Any, start: T) -> T:
    if cursor is None:
        return start
    try:
        position: T = msgspec.msgpack.decode(urlsafe_b64decode(cursor + "=="), type=shape)
    except (ValueError, msgspec.DecodeError):
        raise Refusal(
            "invalid_request",
            say("request.bad_cursor", "The cursor is not one that this list gave"),
        ) from None
    return position


def cut_page(
    items: Sequence[T], limit: int, position: Callable[[T], Sequence[object]]
) -> tuple[Sequence[T], str | None]:
    """`items` were read with a limit of one more, which tells whether a next page exists."""
    return items[:limit], write_cursor(position(items[limit - 1])) if len(items) > limit else None
