"""Operations as Litestar routes.

Litestar routes the request, and an exchange does the rest. Litestar's own parsing reads the body
before it knows the caller, and its dependency injection costs more than the game's rules do.
"""

from collections.abc import Iterable
from typing import Any

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp, Receive, Scope, Send

from manille.service.http.call import Call
from manille.service.http.exchange import BUSY, Exchange
from manille.service.http.operation import Operation
from manille.service.http.parsing import ClientLeft
from manille.service.http.replies import Streamed


def endpoint(operation: Operation) -> HTTPRouteHandler:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await _Routed(operation, scope, receive, send).run()

    async def handler() -> ASGIApp:
        return serve

    methods: Any = _methods(operation)
    return route(_path(operation), http_method=methods, status_code=200, name=operation.id)(handler)


def options_routes(operations: Iterable[Operation]) -> list[HTTPRouteHandler]:
    """Register these first: Litestar's own would list only the methods of a path's first route."""
    allowed: dict[str, list[str]] = {}
    for operation in operations:
        allowed.setdefault(_path(operation), ["OPTIONS"]).extend(_methods(operation))
    return [_options(path, ", ".join(sorted(methods))) for path, methods in allowed.items()]


def _options(path: str, allow: str) -> HTTPRouteHandler:
    async def handler() -> Response[None]:
        return Response(None, status_code=204, headers={"allow": allow})

    return route(path, http_method=["OPTIONS"], status_code=204)(handler)


def _path(operation: Operation) -> str:
    return operation.path.replace("}", ":str}")


def _methods(operation: Operation) -> list[str]:
    has_head = operation.method == "GET" and operation.answer is not Streamed
    return [operation.method, "HEAD"] if has_head else [operation.method]


class _Routed(Exchange):
    __slots__ = ("send", "streaming")

    def __init__(self, operation: Operation, scope: Any, receive: Receive, send: Any) -> None:
        address = scope["client"][0] if scope["client"] else ""
        call = Call(scope["app"].state["node"], dict(scope["headers"]), address, receive)
        super().__init__(operation, call, scope["path_params"], scope["query_string"])
        self.send, self.streaming = send, False

    async def run(self) -> None:
        try:
            reply = await self.answer() if self.admit() else BUSY
        except ClientLeft:
            return
        if self.streaming:  # it ends in one way, whatever the cause
            await self.send({"type": "http.response.body", "body": b""})
        else:
            status, headers = self.head(reply)
            await self.send({"type": "http.response.start", "status": status, "headers": headers})
            await self.send({"type": "http.response.body", "body": reply.body})

    async def stream(self, answer: Streamed) -> None:
        await answer.run(lambda chunk: self._write(answer, chunk))
        await self._write(answer, b"")

    async def _write(self, stream: Streamed, chunk: bytes) -> None:
        if not self.streaming:
            self.streaming = True
            headers = [(b"content-type", stream.media_type), *stream.headers, *self.account(200)]
            await self.send({"type": "http.response.start", "status": 200, "headers": headers})
        await self.send({"type": "http.response.body", "body": chunk, "more_body": True})
