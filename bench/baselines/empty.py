"""The limit: a Litestar handler that does nothing. `python -m bench.baselines.empty PORT`"""

import sys

from litestar import Litestar, post

from bench.baselines.serve import serve


@post("/v1/games/{game_id:str}/actions", status_code=200)
async def act() -> bytes:
    return b"{}"


@post("/notices", status_code=204)
async def receive() -> None:
    """It also serves as the receiver of an app's webhook."""


if __name__ == "__main__":
    serve(Litestar([act, receive], openapi_config=None), int(sys.argv[1]))
