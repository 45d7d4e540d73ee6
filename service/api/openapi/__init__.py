"""The OpenAPI document, and the page that shows it. Neither is made until someone asks."""

import asyncio
import gzip
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from litestar import Request, Response, route
from litestar.handlers import HTTPRouteHandler
from litestar.types import ControllerRouterHandler

# Swagger UI styles its elements inline, and draws its icons from data: URLs.
_OWN_FILES_ONLY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"


def documentation_routes() -> list[ControllerRouterHandler]:
    return [
        _file("/openapi.json", "application/json", _document),
        _file("/docs", "text/html", partial(_own, "docs.html")),
        _file("/docs/start.js", "text/javascript", partial(_own, "docs.js")),
        _file("/docs/ui.js", "text/javascript", partial(_swagger_ui, "swagger-ui-bundle.js")),
        _file("/docs/ui.css", "text/css", partial(_swagger_ui, "swagger-ui.css")),
    ]


def _document() -> bytes:
    from manille.service.api.openapi.document import render

    return render()


def _own(name: str) -> bytes:
    return files(__package__).joinpath(name).read_bytes()


def _swagger_ui(name: str) -> bytes:
    """The package is there for its files alone. Importing it would load Flask."""
    package = find_spec("flask_swagger_ui")
    assert package and package.origin
    return (Path(package.origin).with_name("dist") / name).read_bytes()


def _file(path: str, media_type: str, read: Callable[[], bytes]) -> HTTPRouteHandler:
    first_reader = asyncio.Lock()

    @cache
    def load() -> tuple[bytes, bytes, str]:
        body = read()
        return body, gzip.compress(body, 6), f'W/"{sha256(body).hexdigest()[:16]}"'

    async def serve(request: Request[Any, Any, Any]) -> Response[bytes]:
        async with first_reader:
            body, zipped, etag = await asyncio.to_thread(load)
        headers = {
            "etag": etag,
            "cache-control": "no-cache",
            "vary": "Accept-Encoding",
            "content-security-policy": _OWN_FILES_ONLY,
            "x-content-type-options": "nosniff",
        }
        if etag in request.headers.get("if-none-match", ""):
            return Response(b"", status_code=304, media_type=media_type, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            body, headers["content-encoding"] = zipped, "gzip"
        return Response(body, media_type=media_type, headers=headers)

    return route(path, http_method=["GET", "HEAD"], status_code=200)(serve)
