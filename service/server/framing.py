"""Where a body starts and ends, in three cases that uvicorn or Litestar gets wrong."""

from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle


class Framing(HttpToolsProtocol):
    """Declines offers to upgrade, trims Content-Length, and sends HTTP/1.0 no chunks.

    Over plain HTTP, Java's client and `curl --http2` offer to upgrade to HTTP/2. The parser then
    stops at the end of the head, and uvicorn would serve the request without its body. So such a
    request is parsed again, without the offer.
    """

    _head_without_offer = b""

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserError:
                self.logger.warning("Invalid HTTP request received.")
                self.send_400_response("The request is not valid HTTP")
                return
            except HttpParserUpgrade as stop:
                if not self._head_without_offer:  # CONNECT: what follows it is not HTTP
                    return
                data = self._head_without_offer + data[stop.args[0] :]
                self._head_without_offer = b""
                self.parser = HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's

    def on_headers_complete(self) -> None:
        parser, headers = self.parser, self.headers
        if parser.should_upgrade() and b"upgrade" in dict(headers):
            version = b"HTTP/" + parser.get_http_version().encode()
            start = b" ".join([parser.get_method(), self.url, version])
            kept = [b"%b: %b" % (name, value) for name, value in headers if name != b"upgrade"]
            self._head_without_offer = b"\r\n".join([start, *kept, b"", b""])
            return
        for index, (name, value) in enumerate(headers):
            if name == b"content-length":  # HTTP allows more leading zeros than `int` reads
                headers[index] = name, value.lstrip(b"0") or b"0"
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._head_without_offer:
            super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        is_old = cycle.scope["http_version"] == "1.0"
        super()._start_asgi_task(cycle, _without_chunks(app, cycle) if is_old else app)


def _without_chunks(app: Any, cycle: RequestResponseCycle) -> Any:
    """An answer to HTTP/1.0 needs no length: it ends when uvicorn closes the connection."""

    async def send_as_it_is(message: Any) -> None:
        cycle.chunked_encoding = False
        cycle.expected_content_length = len(message.get("body", b""))
        await cycle.send(message)

    return lambda scope, receive, _: app(scope, receive, send_as_it_is)
