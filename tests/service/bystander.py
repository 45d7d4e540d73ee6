"""A host that runs Manille on its main thread, and fails if Manille changed the process."""

import asyncio
import gc
import logging
import signal
import sys
import warnings

import httpx
from litestar import Litestar
from litestar.exceptions import LitestarDeprecationWarning, LitestarWarning


def process_state():
    loggers = [logging.getLogger(name) for name in (None, "litestar", "uvicorn", "httpx")]
    return {
        "logging": [(log.level, list(log.handlers), log.propagate) for log in loggers],
        "log records": (logging.getLogRecordFactory(), logging.logThreads, logging._srcfile),
        "signals": {number: signal.getsignal(number) for number in signal.valid_signals()},
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "hooks": (sys.excepthook, sys.unraisablehook, warnings.showwarning),
        "loop": asyncio.get_running_loop().get_exception_handler(),
    }


async def main():
    before = process_state()
    from manille.service.plugin import ManillePlugin

    app = Litestar(plugins=[ManillePlugin(prefix="/cards")], logging_config=None)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://host/cards")
    async with app.lifespan(), client:
        player = (await client.post("/v1/players", json={"name": "Ann"})).json()
        client.headers["Authorization"] = f"Bearer {player['token']}"
        game = (await client.post("/v1/games", json={})).json()
        for path in (f"/v1/games/{game['id']}", "/", "/web/js/main.js", "/docs", "/openapi.json"):
            (await client.get(path)).raise_for_status()
        assert (await client.get("/v1/games/none")).status_code == 404
        assert process_state() == before, (process_state(), before)
    assert process_state() == before, (process_state(), before)


if __name__ == "__main__":
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        asyncio.run(main())
    litestars = (LitestarWarning, LitestarDeprecationWarning, DeprecationWarning)
    assert [str(each) for each in raised if issubclass(each.category, litestars)] == []
