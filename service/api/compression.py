"""Litestar's compression, for the reads whose client asks for it."""

import re
from typing import Any

from litestar.config.compression import CompressionConfig
from litestar.middleware.compression import CompressionMiddleware
from litestar.types import ASGIApp, Receive, Send

_CONFIG = CompressionConfig(
    "gzip", minimum_size=2048, gzip_compress_level=4, exclude_opt_key="uncompressed"
)
# Litestar looks only for the word, and would take "gzip;q=0" for a yes.
_refuses_gzip = re.compile(rb"gzip\s*;\s*q=0(?:\.0*)?\s*(?:,|$)", re.IGNORECASE).search


class Compression:
    """A handler with `uncompressed=True` is left out: it streams, or is small and often called."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._compressing: ASGIApp = CompressionMiddleware(app, _CONFIG)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        wanted = scope["method"] in ("GET", "HEAD") and not any(
            name == b"accept-encoding" and _refuses_gzip(value) for name, value in scope["headers"]
        )
        await (self._compressing if wanted else self.app)(scope, receive, send)
