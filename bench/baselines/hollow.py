"""A move's shape with none of its work. `python -m bench.baselines.hollow PORT`

The handler has a middleware, a guard, a path parameter, a typed body, one dependency and an answer
with headers. It judges and stores nothing. It counts a version, and sends an empty table's view
with that version to the caller and to the game's streams.
"""

import asyncio
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
from litestar import Litestar, Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, SkipValidation
from litestar.response import Stream
from litestar.types import ASGIApp, Receive, Scope, Send

from bench.baselines.serve import serve
from manille.domain import Action, Seat
from manille.domain.game import NO_GAME
from manille.domain.view import View, view


@dataclass
class Table:
    view: View = field(default_factory=lambda: view(NO_GAME, None))
    moved: asyncio.Event = field(default_factory=asyncio.Event)


Tables = NamedDependency[SkipValidation[dict[str, Table]]]
TABLES = defaultdict[str, Table](Table)


def pass_on(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, send)

    return middleware


async def let_in(connection: Any, handler: Any) -> None:
    """A guard that refuses nobody."""


async def provide_tables() -> dict[str, Table]:
    return TABLES


@post("/v1/games/{game_id:str}/actions", status_code=200, guards=[let_in])
async def act(game_id: FromPath[str], data: JSONBody[Action], tables: Tables) -> Response[View]:
    table = tables[game_id]
    table.view.version += 1
    table.moved.set()
    table.moved.clear()
    return Response(table.view, headers={"etag": f'"{table.view.version}"'})


@get("/v1/games/{game_id:str}/stream", media_type="text/event-stream")
async def follow(game_id: FromPath[str], seat: FromQuery[Seat], tables: Tables) -> Stream:
    async def frames(table: Table) -> AsyncIterator[bytes]:
        while True:
            own = msgspec.structs.replace(table.view, you=seat)
            yield b"event: view\ndata: %b\n\n" % msgspec.json.encode(own)
            await table.moved.wait()

    return Stream(frames(tables[game_id]))


if __name__ == "__main__":
    app = Litestar(
        [act, follow],
        middleware=[pass_on],
        dependencies={"tables": provide_tables},
        response_headers={"cache-control": "private, no-cache", "vary": "Authorization"},
        openapi_config=None,
    )
    serve(app, int(sys.argv[1]))
