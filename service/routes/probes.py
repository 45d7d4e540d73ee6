"""For the operator."""

import asyncio

from msgspec import Struct

from manille.domain.refusal import Refusal
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.http.replies import Reply, encode
from manille.service.runtime.metrics import render_metrics


class Health(Struct):
    """A good answer to a probe."""

    status: str


_OK = Reply(encode(Health("ok")), headers=[(b"cache-control", b"no-store")])


@operation("GET /healthz", who="probe", answer=Health)
async def check_health(call: Call) -> Reply:
    """Check that the process lives.

    It needs neither Postgres nor Redis.
    """
    return _OK


@operation("GET /readyz", who="probe", errors="unavailable", answer=Health)
async def check_readiness(call: Call) -> Reply:
    """Check that this node can reach its database.

    Redis does not count, since play goes on without it.
    """
    if call.node.hub.closing:
        raise Refusal("unavailable", "This server is shutting down")
    await call.node.database.fetch("SELECT 1 FROM installation")
    return _OK


@operation("GET /metrics", who="probe", media_type="text/plain")
async def get_metrics(call: Call) -> Reply:
    """Read the Prometheus metrics of all of this node's workers.

    They hold no ids. A public proxy should still keep this route inside.
    """
    body = await asyncio.to_thread(render_metrics)
    return Reply(body, b"text/plain; version=0.0.4; charset=utf-8", _OK.headers)
