"""One request, judged in one order: load, caller, form, then the rest."""

import logging
import re
from functools import cache
from random import getrandbits
from time import perf_counter
from typing import Any

from msgspec import Struct

from manille.domain.refusal import Refusal
from manille.domain.times import format_time
from manille.domain.view import View
from manille.infra.db.database import Unavailable
from manille.service.api.caller import SPECTATOR
from manille.service.api.idempotency import key_for_request
from manille.service.api.problems import DATABASE_AWAY, FAULT, OVERLOADED, problem
from manille.service.http.call import Call
from manille.service.http.operation import Operation
from manille.service.http.parsing import ClientLeft, parse_body, parse_path, parse_query, read_body
from manille.service.http.replies import Headers, Reply, Streamed, encode, view_reply
from manille.service.runtime.clock import now_ms
from manille.service.runtime.metrics import REQUEST_SECONDS
from manille.service.server import logs

log = logging.getLogger("manille")

BUSY = problem(OVERLOADED)
_is_request_id = re.compile(rb"[\w.:-]{1,64}").fullmatch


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


class Exchange:
    """If `admit` lets it in, `answer` must follow."""

    __slots__ = ("began", "body", "call", "id", "operation", "path", "query")

    def __init__(
        self, operation: Operation, call: Call, path: dict[str, Any], query: bytes = b""
    ) -> None:
        given = call.headers.get(b"x-request-id")
        self.id = given.decode() if given and _is_request_id(given) else f"{getrandbits(64):016x}"
        self.operation, self.call = operation, call
        self.path, self.query = path, query
        self.body: bytes | None = None  # unless it is set, the call receives it
        self.began = perf_counter()

    def admit(self) -> bool:
        node = self.call.node
        if self.operation.who == "probe":
            return True
        if node.requests >= node.settings.max_requests:
            return False
        node.requests += 1
        return True

    async def answer(self) -> Reply:
        """Raises only ClientLeft."""
        operation, call = self.operation, self.call
        logs.request_id.set(self.id)
        try:
            if operation.who == "probe":
                reply: Reply = await operation.handler(call)
                return reply
            try:
                call.caller = await call.authenticate()
            except Refusal:
                call.node.limits.spend_request(SPECTATOR, call.address)
                raise
            call.node.limits.spend_request(call.caller, call.address)
            call.check(operation.who)
            if self.body is None and operation.takes_idempotency_key:
                self.body = await self._read_body()
            answer = await operation.handler(call, **self._arguments())
            if isinstance(answer, View):
                fresh = call.headers.get(b"if-none-match") if operation.method == "GET" else None
                return view_reply(answer, fresh)
            if isinstance(answer, Streamed):
                await self.stream(answer)
                answer = None
            if isinstance(answer, Reply):
                return answer
            return Reply(b"" if answer is None else encode(answer))
        except ClientLeft:
            raise
        except Refusal as refusal:
            return problem(refusal)
        except Unavailable:
            return problem(DATABASE_AWAY)
        except Exception:
            log.exception("%s failed", operation.id)
            return problem(FAULT)
        finally:
            if operation.who != "probe":
                call.node.requests -= 1

    async def stream(self, answer: Streamed) -> None:
        raise NotImplementedError("only a routed request can stream")

    def head(self, reply: Reply) -> tuple[int, Headers]:
        status = reply.status or self.operation.status
        headers = [*reply.headers, *self.account(status)]
        if status not in (204, 304):
            length = b"%d" % len(reply.body)
            headers += (b"content-type", reply.media_type), (b"content-length", length)
        return status, headers

    def account(self, status: int) -> Headers:
        """Count and log the request, and give the headers that every answer has."""
        operation, caller = self.operation, self.call.caller
        seconds, now = perf_counter() - self.began, format_time(now_ms())
        if operation.who != "probe":
            _timer(operation.id, status).observe(seconds)
            if self.call.node.settings.access_log:
                # An id that led nowhere could be anything, even a token put in the wrong place.
                game = self.path.get("game_id") if status < 400 else None
                ms, who = int(seconds * 1e4) / 10, (caller.player, caller.app)
                logs.write_line(
                    _AccessLine(now, "info", operation.id, self.id, status, ms, game, *who)
                )
        return (b"x-request-id", self.id.encode()), (b"manille-time", now.encode())

    async def _read_body(self) -> bytes:
        call = self.call
        call.node.requests -= 1  # a slow sender is no load, and must not crowd others out
        try:
            declared = call.headers.get(b"content-length")
            return await read_body(call.receive, declared, self.operation.max_body)
        finally:
            call.node.requests += 1

    def _arguments(self) -> dict[str, Any]:
        operation, call, request = self.operation, self.call, self.body
        arguments: dict[str, Any] = {}
        if request is not None:
            body = parse_body(operation, request)
            if operation.body:
                arguments["body"] = body
            if operation.decode:  # a retry may space or order its JSON differently
                request = encode(body)
        if operation.query or self.query:
            query = parse_query(operation, self.query)
            if operation.query:
                arguments["query"] = query
        path = parse_path(operation, self.path)
        key = call.headers.get(b"idempotency-key")
        if key is not None and request is not None:
            request = b"%b %b %b" % (operation.id.encode(), encode(path), request)
            call.once = key_for_request(call.node.database.secret, call.caller, key, request)
        return arguments | path


@cache
def _timer(operation_id: str, status: int) -> Any:
    return REQUEST_SECONDS.labels(operation_id, f"{status // 100}xx")
