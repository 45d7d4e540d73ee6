"""A view as an answer, with its ETag."""

from functools import lru_cache
from typing import Any
from zlib import crc32

import msgspec
from litestar import Litestar, MediaType, Request, Response
from litestar.response.base import ASGIResponse

from manille.service.api.context import context_of

Headers = list[tuple[bytes, bytes]]

_encode = msgspec.json.Encoder().encode


def etag_of(version: int, body: bytes) -> str:
    """The tag starts with the version, for If-Match. The rest changes with the reader and names."""
    return f'"{version}-{crc32(body):08x}"'


class ViewResponse(Response[Any]):
    def to_asgi_response(
        self, app: Litestar | None, request: Request[Any, Any, Any], **options: Any
    ) -> ASGIResponse:
        body = _encode(self.content)
        etag = etag_of(self.content.version, body)
        if request.method in ("GET", "HEAD"):
            known = context_of(request.scope).headers.get(b"if-none-match", b"")
            if etag.encode() in known or known == b"*":
                body, self.status_code = b"", 304
        elif self.status_code and self._is_plain() and not options.get("cookies"):
            return _Plain(self.status_code, options.get("headers") or {}, etag, body)
        self.content, self.headers["etag"] = body, etag
        return super().to_asgi_response(app, request, **options)

    def _is_plain(self) -> bool:
        added = self.headers or self.cookies or self.background
        return not added and self.media_type == MediaType.JSON


class _Plain(ASGIResponse):
    """The answer to a move, unless a host has added to it.

    Litestar's own encodes the route's headers anew for each answer, and searches them four times.
    """

    __slots__ = ("_headers",)

    def __init__(self, status: int, of_route: dict[str, str], etag: str, body: bytes) -> None:
        self.status_code, self.body = status, body
        self.is_head_response, self.background = False, None
        self._headers = [
            *_encoded(tuple(of_route.items())),
            (b"etag", etag.encode()),
            (b"content-length", b"%d" % len(body)),
        ]

    def encode_headers(self) -> Headers:
        return self._headers


@lru_cache(maxsize=64)
def _encoded(headers: tuple[tuple[str, str], ...]) -> Headers:
    made = ASGIResponse(headers=headers).encode_headers()
    return [(name, value) for name, value in made if name not in (b"etag", b"content-length")]
