"""What an operation can answer with, beside a struct."""

from collections.abc import Awaitable, Callable, Sequence
from zlib import crc32

import msgspec
from msgspec import Struct

from manille.domain.view import View

Headers = Sequence[tuple[bytes, bytes]]
Write = Callable[[bytes], Awaitable[None]]

JSON = b"application/json"
PRIVATE: Headers = (
    (b"cache-control", b"private, no-cache"),
    (b"vary", b"Authorization, Manille-Player"),
)

encode = msgspec.json.Encoder().encode


class Reply(Struct, gc=False):
    """With no status of its own, it gets the operation's."""

    body: bytes
    media_type: bytes = JSON
    headers: Headers = PRIVATE
    status: int = 0


class Streamed(Struct):
    """`run` may still refuse, until it first writes."""

    run: Callable[[Write], Awaitable[None]]
    media_type: bytes
    headers: Headers


def download(body: bytes, media_type: bytes, filename: str) -> Reply:
    disposition = f'attachment; filename="{filename}"'.encode()
    return Reply(body, media_type, [*PRIVATE, (b"content-disposition", disposition)])


def view_reply(view: View, if_none_match: bytes | None) -> Reply:
    """The tag starts with the version, for If-Match. The rest changes with the reader and names."""
    body = encode(view)
    etag = b'"%d-%08x"' % (view.version, crc32(body))
    headers = [*PRIVATE, (b"etag", etag)]
    if if_none_match and (etag in if_none_match or if_none_match == b"*"):
        return Reply(b"", JSON, headers, 304)
    return Reply(body, JSON, headers)
