"""For the operator."""

import asyncio

from litestar import get
from msgspec import Struct

from manille.service.api.controller import ApiController
from manille.service.api.parameters import (
    Service,
)
from manille.service.probes.readiness import Readiness
from manille.service.runtime.metrics import render_metrics


class Health(Struct):
    """A good answer to a probe."""

    status: str


class ProbesController(ApiController):
    tags = ("probes",)
    opt = {"probe": True, "uncompressed": True}  # noqa: RUF012
    response_headers = {"cache-control": "no-store"}  # noqa: RUF012

    @get("/healthz")
    async def check_health(self) -> Health:
        """Check that the process lives.

        It needs neither Postgres nor Redis.
        """
        return Health("ok")

    @get("/readyz", errors="unavailable")
    async def check_readiness(self, readiness: Service[Readiness]) -> Health:
        """Check that this node can write to its database.

        Redis does not count, since play goes on without it.
        """
        await readiness.check()
        return Health("ok")

    @get("/metrics", media_type="text/plain; version=0.0.4")
    async def get_metrics(self) -> bytes:
        """Read the Prometheus metrics of all of this node's workers.

        They hold no ids. A public proxy should still keep this route inside.
        """
        return await asyncio.to_thread(render_metrics)
