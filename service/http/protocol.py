"""uvicorn's HTTP protocol, with the limits that it lacks, and problem documents for bad HTTP."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from manille.domain.refusal import Refusal
from manille.service.http.problems import problem

MAX_HEAD_BYTES = 64 * 1024
STUCK_READER_SECONDS = 60
SLOW_SENDER_SECONDS = 60


class Protocol(HttpToolsProtocol):
    _head_bytes: int | None = 0  # None while a body is being read
    _stuck: asyncio.TimerHandle | None = None
    _unfinished: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        room = len(data) if self._head_bytes is None else MAX_HEAD_BYTES - self._head_bytes
        if self._head_bytes is not None:
            self._head_bytes += min(len(data), room)
        super().data_received(data[:room])
        if self._head_bytes == MAX_HEAD_BYTES:
            limit = f"A request's line and headers may have at most {MAX_HEAD_BYTES // 1024} KB"
            self._refuse(Refusal("too_large", limit))
        elif len(data) > room and not self.transport.is_closing():
            self.data_received(data[room:])
        elif self._head_bytes != 0:
            self._await_request()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        self._stop_waiting()
        super().on_message_complete()

    def pause_writing(self) -> None:
        # Closing would wait for the reader too.
        self._stuck = self.loop.call_later(STUCK_READER_SECONDS, self.transport.abort)
        super().pause_writing()

    def resume_writing(self) -> None:
        if self._stuck:
            self._stuck.cancel()
        super().resume_writing()

    def send_400_response(self, msg: str) -> None:
        self._refuse(Refusal("invalid_request", "The request is not valid HTTP"))

    def _await_request(self) -> None:
        """uvicorn's own timer runs only from an answer to the next byte."""
        if not self._unfinished:
            self._unfinished = self.loop.call_later(SLOW_SENDER_SECONDS, self.transport.abort)

    def _stop_waiting(self) -> None:
        if self._unfinished:
            self._unfinished.cancel()
            self._unfinished = None

    def _refuse(self, refusal: Refusal) -> None:
        if not self.transport.is_closing():
            reply = problem(refusal)
            self.transport.write(
                b"%bcontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%b"
                % (STATUS_LINE[reply.status], reply.media_type, len(reply.body), reply.body)
            )
            self.transport.close()
