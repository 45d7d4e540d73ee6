"""Litestar's compression, for the reads whose client asks for it."""

import re
from collections.abc import Awaitable
from typing import Any

from litestar.config.compression import CompressionConfig
from litestar.middleware.compression import CompressionMiddleware
from litestar.types import ASGIApp, Receive, Send

SMALLEST, LEVEL = 2048, 4
_CONFIG = CompressionConfig("gzip", minimum_size=SMALLEST, gzip_compress_level=LEVEL)
# Litestar looks only for the word in lower case, and would take "gzip;q=0" for a yes.
accepts_gzip = re.compile(rb"gzip(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))", re.IGNORECASE).search


class Compression:
    """A handler with `uncompressed=True` is left out: it streams, is small and often called,
    or keeps its answer compressed.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._compressing = CompressionMiddleware(app, _CONFIG).create_compression_send_wrapper

    def __call__(self, scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        if (
            scope["method"] in ("GET", "HEAD")
            and "uncompressed" not in scope["route_handler"].opt
            and accepts_gzip(dict(scope["headers"]).get(b"accept-encoding", b""))
        ):
            send = self._compressing(send, "gzip", scope)
        return self.app(scope, receive, send)
