"""A client that falls silent does not keep its connection."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
import uvicorn
from uvicorn.server import ServerState

from manille.service.server import protocol

POST = b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n"


async def respond(send, body=b"done"):
    headers = [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


@asynccontextmanager
async def connected_to(app):
    config = uvicorn.Config(app, log_config=None, timeout_keep_alive=0.05)
    server = await asyncio.get_running_loop().create_server(
        lambda: protocol.Protocol(config, ServerState(), {}), "127.0.0.1"
    )
    async with server, asyncio.timeout(30):
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        yield reader, writer
        writer.close()


@pytest.mark.parametrize(
    "sent", [b"", b"GET /healthz HT", POST + b"{"], ids=["nothing", "half a line", "half a body"]
)
async def test_a_request_that_never_ends_is_cut_off(monkeypatch, sent):
    async def app(scope, receive, send):
        while (await receive())["type"] != "http.disconnect":
            pass

    monkeypatch.setattr(protocol, "SLOW_SENDER_SECONDS", 0.05)
    async with connected_to(app) as (reader, writer):
        writer.write(sent)
        with suppress(ConnectionResetError):
            assert await reader.read() == b""


async def test_an_idle_connection_is_closed_but_not_while_it_waits_for_its_answer():
    async def app(scope, receive, send):
        await asyncio.sleep(0.2)
        await respond(send)

    async with connected_to(app) as (reader, writer):
        writer.write((POST + b"{}") * 2)
        assert (await reader.read()).count(b"done") == 2


async def test_a_connection_is_idle_once_the_body_of_an_answered_request_has_come():
    async def app(scope, receive, send):
        await respond(send)

    async with connected_to(app) as (reader, writer):
        writer.write(POST)
        await reader.readuntil(b"done")
        writer.write(b"{}")
        assert await reader.read() == b""


async def test_a_client_that_reads_nothing_is_cut_off(monkeypatch):
    gone = asyncio.Event()

    async def app(scope, receive, send):
        await receive()
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"x" * 30_000_000, "more_body": True})
        assert (await receive())["type"] == "http.disconnect"
        gone.set()

    monkeypatch.setattr(protocol, "STUCK_READER_SECONDS", 0.05)
    async with connected_to(app) as (_, writer):
        writer.write(POST + b"{}")
        await gone.wait()
