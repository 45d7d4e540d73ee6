"""uvicorn's HTTP protocol, with limits on slow clients and long heads, and problem documents."""

import asyncio
from math import inf
from time import monotonic
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.service.api.problems import PROBLEM_JSON, STATUS, language_headers, problem_body
from manille.service.languages import asked_in
from manille.service.server.framing import Framing

MAX_HEAD_BYTES = 64 * 1024
STUCK_READER_SECONDS = 60
SLOW_SENDER_SECONDS = 60


class Protocol(Framing):
    head_bytes: int | None = 0  # None while a body is being read
    _stuck: asyncio.TimerHandle | None = None
    _watch: asyncio.TimerHandle
    _finish_by = inf  # for a request that has come in part
    _idle_until = inf  # since the last answer

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._finish_by = monotonic() + SLOW_SENDER_SECONDS
        self._check_time()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        room = len(data) if self.head_bytes is None else MAX_HEAD_BYTES - self.head_bytes
        if self.head_bytes is not None:
            self.head_bytes += min(len(data), room)
        super().data_received(data[:room])
        if self.head_bytes == MAX_HEAD_BYTES:
            limit = say(
                "request.head_too_large",
                "A request's line and headers may have at most {limit} KB",
                limit=MAX_HEAD_BYTES // 1024,
            )
            self._refuse(Refusal("too_large", limit))
        elif len(data) > room and not self.transport.is_closing():
            self.data_received(data[room:])
        elif self.head_bytes != 0:
            self._finish_by = min(self._finish_by, monotonic() + SLOW_SENDER_SECONDS)

    def on_headers_complete(self) -> None:
        self.head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self.request_is_whole()
        super().on_message_complete()

    def request_is_whole(self) -> None:
        self.head_bytes, self._finish_by = 0, inf

    def on_response_complete(self) -> None:
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()
            self._idle_until = monotonic() + self.timeout_keep_alive

    def pause_writing(self) -> None:
        # Closing would wait for the reader too.
        self._stuck = self.loop.call_later(STUCK_READER_SECONDS, self.transport.abort)
        super().pause_writing()

    def resume_writing(self) -> None:
        if self._stuck:
            self._stuck.cancel()
        super().resume_writing()

    def send_400_response(self, msg: str) -> None:
        self._refuse(
            Refusal("invalid_request", say("request.not_http", "The request is not valid HTTP"))
        )

    def _check_time(self) -> None:
        """One timer for the connection's life: uvicorn would make one for each request."""
        now = monotonic()
        idle = self.head_bytes == 0 and self.cycle and self.cycle.response_complete
        close_at = self._idle_until if idle else inf
        if now >= self._finish_by:
            self.transport.abort()
        elif now >= close_at:
            self.transport.close()
        else:
            longest = min(SLOW_SENDER_SECONDS, self.timeout_keep_alive)
            pause = min(self._finish_by - now, close_at - now, longest)
            self._watch = self.loop.call_later(pause, self._check_time)

    def _refuse(self, refusal: Refusal) -> None:
        if not self.transport.is_closing():
            language = asked_in(self.headers or ())  # those that were read before the fault
            body = problem_body(refusal, language=language)
            head = STATUS_LINE[STATUS[refusal.code]]
            head += b"".join(b"%b: %b\r\n" % each for each in language_headers(refusal, language))
            self.transport.write(
                b"%bcontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%b"
                % (head, PROBLEM_JSON.encode(), len(body), body)
            )
            self.transport.close()
