"""Serving the web table: its page at `/`, and the files that it loads under `/web/`."""

import hashlib
from pathlib import Path
from typing import Any

from litestar import HttpMethod, Request, Response, route
from litestar.types import ControllerRouterHandler

_FOLDER = Path(__file__).parent

# Not from `mimetypes`, which on some systems calls JavaScript plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)

_HEADERS = {
    # File names carry no version, so a browser must ask again, or it would mix two releases.
    "cache-control": "no-cache",
    "content-security-policy": "; ".join(_POLICY),
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def web_routes() -> list[ControllerRouterHandler]:
    """A route for each file, so that no request names a path on disk."""
    return [_serve(file) for file in sorted(_FOLDER.rglob("*")) if file.suffix in _MEDIA_TYPES]


def _serve(file: Path) -> ControllerRouterHandler:
    name, body = file.relative_to(_FOLDER).as_posix(), file.read_bytes()
    media_type, etag = _MEDIA_TYPES[file.suffix], f'"{hashlib.sha256(body).hexdigest()[:16]}"'
    headers = _HEADERS | {"etag": etag}
    path = "/" if name == "index.html" else f"/web/{name}"

    @route(path, http_method=[HttpMethod.GET, HttpMethod.HEAD])
    async def serve(request: Request[Any, Any, Any]) -> Response[bytes]:
        if etag in request.headers.get("if-none-match", ""):
            return Response(b"", status_code=304, media_type=media_type, headers=headers)
        return Response(body, media_type=media_type, headers=headers)

    return serve
