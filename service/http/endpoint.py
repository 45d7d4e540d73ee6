"""Serving operations, with each request judged in one order: load, caller, form, then the rest.

Litestar routes the request, and the exchange here does the rest. Litestar's own parsing reads the
body before it knows the caller, and its dependency injection costs more than the game's rules do.
"""

import logging
import re
from collections.abc import Iterable
from functools import cache
from random import getrandbits
from time import perf_counter
from typing import Any

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp, Receive, Scope, Send
from msgspec import Struct

from manille.domain.refusal import Refusal
from manille.domain.times import format_time
from manille.domain.view import View
from manille.infra.database import Unavailable
from manille.service import logs
from manille.service.accounts.identities import SPECTATOR
from manille.service.clock import now_ms
from manille.service.http.call import Call
from manille.service.http.operation import Operation
from manille.service.http.parsing import ClientLeft, parse_body, parse_path, parse_query, read_body
from manille.service.http.problems import DATABASE_AWAY, FAULT, OVERLOADED, problem
from manille.service.http.replies import Headers, Reply, Streamed, encode, view_reply
from manille.service.metrics import REQUEST_SECONDS
from manille.service.retries import once_for

log = logging.getLogger("manille")

_is_request_id = re.compile(rb"[\w.:-]{1,64}").fullmatch
_BUSY = problem(OVERLOADED)


class _AccessLine(Struct, gc=False, omit_defaults=True):
    """Never a header, a query, a body or a refusal's detail: they can hold a token or a card."""

    time: str
    level: str
    message: str
    request_id: str
    status: int
    ms: float
    game: str | None = None
    player: str | None = None
    app: str | None = None


def endpoint(operation: Operation) -> HTTPRouteHandler:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await Exchange(operation, scope, receive, send).run()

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


class Exchange:
    """One request and its answer."""

    __slots__ = ("began", "call", "id", "operation", "scope", "send", "started")

    def __init__(self, operation: Operation, scope: Any, receive: Receive, send: Any) -> None:
        headers, client = dict(scope["headers"]), scope["client"]
        given = headers.get(b"x-request-id")
        self.id: bytes = given if given and _is_request_id(given) else b"%016x" % getrandbits(64)
        self.call = Call(scope["app"].state["node"], headers, client[0] if client else "", receive)
        self.operation, self.scope, self.send = operation, scope, send
        self.began, self.started = perf_counter(), False

    async def run(self) -> None:
        logs.request_id.set(self.id.decode())
        try:
            reply = await self._answer()
        except ClientLeft:
            return
        except Refusal as refusal:
            reply = problem(refusal)
        except Unavailable:
            reply = problem(DATABASE_AWAY)
        except Exception:
            log.exception("%s failed", self.operation.id)
            reply = problem(FAULT)
        if self.started or reply is None:  # a stream, which ends in one way whatever the cause
            await self.send({"type": "http.response.body", "body": b""})
        else:
            status = reply.status or self.operation.status
            headers = [*reply.headers, *self._account(status)]
            if status not in (204, 304):
                length = b"%d" % len(reply.body)
                headers += (b"content-type", reply.media_type), (b"content-length", length)
            await self.respond(status, headers, reply.body)

    async def respond(self, status: int, headers: Headers, body: bytes) -> None:
        await self.send({"type": "http.response.start", "status": status, "headers": headers})
        await self.send({"type": "http.response.body", "body": body})

    async def _answer(self) -> Reply | None:
        operation, call = self.operation, self.call
        node = call.node
        if operation.who == "probe":
            reply: Reply = await operation.handler(call)
            return reply
        if node.requests >= node.settings.max_requests:
            return _BUSY
        node.requests += 1
        try:
            await self._identify()
            answer = await operation.handler(call, **await self._arguments())
            if isinstance(answer, Streamed):
                await answer.run(lambda chunk: self._write(answer, chunk))
                await self._write(answer, b"")
                return None
        finally:
            node.requests -= 1
        if isinstance(answer, View):
            fresh = call.headers.get(b"if-none-match") if operation.method == "GET" else None
            return view_reply(answer, fresh)
        if isinstance(answer, Reply):
            return answer
        return Reply(b"" if answer is None else encode(answer))

    async def _identify(self) -> None:
        call = self.call
        try:
            call.caller = await call.authenticate()
        except Refusal:
            call.node.limits.admit(SPECTATOR, call.address)
            raise
        call.node.limits.admit(call.caller, call.address)
        call.check(self.operation.who)

    async def _arguments(self) -> dict[str, Any]:
        operation, call, scope = self.operation, self.call, self.scope
        arguments: dict[str, Any] = {}
        request = b""
        if operation.takes_idempotency_key:
            call.node.requests -= 1  # a slow sender is no load, and must not crowd others out
            try:
                declared = call.headers.get(b"content-length")
                request = await read_body(call.receive, declared, operation.max_body)
            finally:
                call.node.requests += 1
            body = parse_body(operation, request)
            if operation.body:
                arguments["body"] = body
            if operation.decode:  # a retry may space or order its JSON differently
                request = encode(body)
        if operation.query or scope["query_string"]:
            query = parse_query(operation, scope["query_string"])
            if operation.query:
                arguments["query"] = query
        path = parse_path(operation, scope["path_params"])
        key = call.headers.get(b"idempotency-key")
        if key is not None and operation.takes_idempotency_key:
            scope_of_key = f"{call.caller.app} {call.caller.player}"
            request = b"%b %b %b" % (operation.id.encode(), encode(path), request)
            call.once = once_for(call.node.database.secret, scope_of_key, key, request)
        return arguments | path

    async def _write(self, stream: Streamed, chunk: bytes) -> None:
        if not self.started:
            self.started = True
            headers = [(b"content-type", stream.media_type), *stream.headers, *self._account(200)]
            await self.send({"type": "http.response.start", "status": 200, "headers": headers})
        await self.send({"type": "http.response.body", "body": chunk, "more_body": True})

    def _account(self, status: int) -> Headers:
        """Count and log the request, and give the headers that every answer has."""
        operation, caller = self.operation, self.call.caller
        seconds, now = perf_counter() - self.began, format_time(now_ms())
        if operation.who != "probe":
            _timer(operation.id, status).observe(seconds)
            if self.call.node.settings.access_log:
                # An id that led nowhere could be anything, even a token put in the wrong place.
                game = self.scope["path_params"].get("game_id") if status < 400 else None
                line = (
                    now,
                    "info",
                    operation.id,
                    self.id.decode(),
                    status,
                    int(seconds * 1e4) / 10,
                )
                logs.write_line(_AccessLine(*line, game, caller.player, caller.app))
        return (b"x-request-id", self.id), (b"manille-time", now.encode())


@cache
def _timer(operation_id: str, status: int) -> Any:
    return REQUEST_SECONDS.labels(operation_id, f"{status // 100}xx")
