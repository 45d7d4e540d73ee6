"""The way of a move past Litestar's layers and uvicorn's two-step answer.

Together they cost a quarter of a move. Every other request, and a move that needs CORS headers,
takes the usual way.
"""

import re
from typing import Any

from litestar import Litestar
from litestar.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

from manille.service.http.endpoint import Exchange
from manille.service.http.operation import Operation
from manille.service.http.replies import Headers


def with_shortcut(app: Litestar, operation: Operation) -> ASGIApp:
    """`operation` has the game's id as its one path parameter, and answers with a body."""
    matches = re.compile(operation.path.format(game_id="(?P<game_id>[a-z0-9]+)")).fullmatch

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        if (
            scope.get("method") == operation.method
            and (match := matches(scope["path"]))
            and not (app.cors_config and b"origin" in dict(scope["headers"]))
        ):
            scope["app"], scope["path_params"] = app, match.groupdict()
            await _Quick(operation, scope, receive, send).run()
        else:
            await app(scope, receive, send)

    return serve


class _Quick(Exchange):
    __slots__ = ()

    async def respond(self, status: int, headers: Headers, body: bytes) -> None:
        """In one write, and without checking headers that are all our own."""
        cycle = getattr(self.send, "__self__", None)
        if (
            not isinstance(cycle, RequestResponseCycle)
            or not cycle.keep_alive
            or cycle.disconnected
            or cycle.flow.write_paused
        ):
            await super().respond(status, headers, body)
            return
        lines = b"\r\n".join(map(b": ".join, [*cycle.default_headers, *headers]))
        cycle.transport.write(b"%b%b\r\n\r\n%b" % (STATUS_LINE[status], lines, body))
        cycle.response_started = cycle.response_complete = True
        cycle.on_response()
