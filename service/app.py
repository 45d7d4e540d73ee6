"""Manille as an application of its own."""

from typing import Any

from litestar import Litestar
from litestar.config.cors import CORSConfig

from manille.service.api.problems import handle_exception
from manille.service.plugin import ManillePlugin

_EXPOSED = [
    "Content-Disposition",
    "ETag",
    "Manille-Skipped-Lines",
    "Manille-Time",
    "Retry-After",
    "X-Request-Id",
]


def create_app(plugin: ManillePlugin | None = None) -> Litestar:
    """The plugin, and what only an application can decide: CORS, and the answer to a wrong path."""
    plugin = plugin or ManillePlugin()
    origins = list(plugin.settings.cors_origins)
    return Litestar(
        plugins=[plugin],
        cors_config=CORSConfig(origins, expose_headers=_EXPOSED, max_age=3600) if origins else None,
        before_send=[_restore_vary] if origins else [],
        exception_handlers={Exception: handle_exception},
        openapi_config=None,
        logging_config=None,
    )


async def _restore_vary(message: Any, scope: Any) -> None:
    """Litestar's CORS middleware replaces Vary, where it should add to it."""
    if message["type"] == "http.response.start" and (b"vary", b"Origin") in message["headers"]:
        message["headers"].append((b"vary", b"Authorization, Manille-Player, Accept-Encoding"))
        if any(name == b"content-language" for name, _ in message["headers"]):
            message["headers"].append((b"vary", b"Accept-Language"))
