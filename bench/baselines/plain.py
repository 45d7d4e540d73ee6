"""The plain way: each request reads Redis, inserts a row and writes Redis. There is no game.

`python -m bench.baselines.plain PORT POSTGRES_URL REDIS_URL`
"""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
import msgspec
from litestar import Litestar, post
from litestar.params import FromPath
from redis.asyncio import Redis

from bench.baselines.serve import serve

SCHEMA = """
CREATE TABLE events (game text, version integer, event text NOT NULL, PRIMARY KEY (game, version))
"""
INSERT = "INSERT INTO events VALUES ($1, $2, $3)"


class Action(msgspec.Struct):
    type: str
    card: str


class State(msgspec.Struct):
    version: int = 0
    table: str = "x" * 600  # about the size of a game's state


async def no_reset(_: Any) -> None:
    """By default the pool spends a second round trip on each connection that comes back."""


def application(database_url: str, redis_url: str) -> Litestar:
    pool: asyncpg.Pool
    # Without a time-out for each command, which costs the client a timer.
    redis = Redis.from_url(redis_url, socket_timeout=None)
    decode = msgspec.json.Decoder(State).decode

    @asynccontextmanager
    async def connected(_: Litestar) -> AsyncIterator[None]:
        nonlocal pool
        pool = asyncpg.create_pool(database_url, min_size=16, max_size=16, reset=no_reset)
        async with pool, redis:
            await pool.execute(SCHEMA)
            yield

    @post("/v1/games/{game_id:str}/actions", status_code=200)
    async def act(game_id: FromPath[str], data: Action) -> State:
        cached = await redis.get(game_id)
        state = decode(cached) if cached else State()
        state.version += 1
        await pool.execute(INSERT, game_id, state.version, msgspec.json.encode(data).decode())
        await redis.set(game_id, msgspec.json.encode(state))
        return state

    return Litestar([act], lifespan=[connected], openapi_config=None)


if __name__ == "__main__":
    serve(application(*sys.argv[2:]), int(sys.argv[1]))
