"""The Litestar application."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from litestar import Litestar, Request, Response
from litestar.config.cors import CORSConfig
from litestar.exceptions import HTTPException

from manille.domain.refusal import Refusal
from manille.service.api.openapi import documentation_routes
from manille.service.api.problems import FAULT, problem
from manille.service.http.endpoint import endpoint, options_routes
from manille.service.routes import OPERATIONS
from manille.service.runtime.node import running_node
from manille.service.runtime.settings import Settings, read_settings
from manille.service.server.logs import flush_logs, start_logging
from manille.service.shortcut import Shortcut
from manille.service.web.routes import web_routes

log = logging.getLogger("manille")


def create_app() -> Litestar:
    """Each worker calls this."""
    settings = read_settings(os.environ)
    start_logging()

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        try:
            async with running_node(settings) as node:
                app.state["node"] = Shortcut.node = node
                _on_shutdown_signal(node.hub.close)
                node.background.start(_leave_with_parent())
                _calm_the_collector()
                yield
        finally:
            flush_logs()

    return Litestar(
        [
            *options_routes(OPERATIONS),
            *map(endpoint, OPERATIONS),
            *documentation_routes(),
            *(web_routes() if settings.web else ()),
        ],
        lifespan=[lifespan],
        cors_config=_cors(settings),
        before_send=[_restore_vary] if settings.cors_origins else [],
        exception_handlers={Exception: _as_problem},
        openapi_config=None,
        logging_config=None,
    )


def _cors(settings: Settings) -> CORSConfig | None:
    if not settings.cors_origins:
        return None
    return CORSConfig(
        allow_origins=list(settings.cors_origins),
        expose_headers=[
            "Content-Disposition",
            "ETag",
            "Manille-Time",
            "Retry-After",
            "X-Request-Id",
        ],
        max_age=3600,
    )


async def _restore_vary(message: Any, scope: Any) -> None:
    """The CORS middleware replaces Vary, where it should add to it."""
    if message["type"] == "http.response.start" and (b"vary", b"Origin") in message["headers"]:
        message["headers"].append((b"vary", b"Authorization, Manille-Player"))


def _as_problem(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    """For what goes wrong outside an operation."""
    if not isinstance(error, HTTPException) or error.status_code >= 500:
        log.error("A request failed", exc_info=error)
        reply = problem(FAULT)
    elif error.status_code == 404:
        reply = problem(Refusal("not_found", "There is no such route: see /docs"))
    else:
        reply = problem(Refusal("invalid_request", error.detail), error.status_code)
    return Response(
        reply.body,
        status_code=reply.status,
        media_type=reply.media_type.decode(),
        headers=error.headers if isinstance(error, HTTPException) else None,
    )


def _on_shutdown_signal(end_streams: Callable[[], None]) -> None:
    """uvicorn waits for open answers before it tells the application, and a stream never ends."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        if callable(uvicorns := signal.getsignal(number)):

            def handle(number: int, frame: Any, then: Any = uvicorns) -> None:
                loop.call_soon_threadsafe(end_streams)
                then(number, frame)

            signal.signal(number, handle)


async def _leave_with_parent() -> None:
    """A worker whose supervisor was killed would keep the port for ever."""
    if parent := multiprocessing.parent_process():
        while parent.is_alive():
            await asyncio.sleep(0.5)
        signal.raise_signal(signal.SIGTERM)


def _calm_the_collector() -> None:
    """Requests make few cycles, and looking through start-up's objects again only adds pauses."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
