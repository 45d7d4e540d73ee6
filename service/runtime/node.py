"""A node: every part of the server, wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from manille.infra.db.connect import open_database
from manille.infra.db.database import Database
from manille.infra.outbound.addresses import AddressGuard
from manille.infra.redis.link import RedisLink
from manille.infra.signing import Signer, load_signer
from manille.infra.stores import idempotency
from manille.infra.stores.events import add_signing_key
from manille.service.accounts.identities import LEASE_SECONDS, Identities
from manille.service.accounts.players import Players
from manille.service.api.limits import SHARE_SECONDS, Limits
from manille.service.apps.sender import Sender
from manille.service.apps.webhooks import Webhooks
from manille.service.games import scheduler
from manille.service.games.states import States
from manille.service.games.tables import Tables
from manille.service.games.viewer import Viewer
from manille.service.games.writer import Writer
from manille.service.history.lists import Lists
from manille.service.history.past import Past
from manille.service.live.follow import Follower
from manille.service.live.hub import Hub
from manille.service.matching import matchmaker
from manille.service.runtime.background import Background, every
from manille.service.runtime.clock import now_ms
from manille.service.runtime.settings import Settings
from manille.service.runtime.solver_pool import SolverPool

_PURGED_AT_ONCE = 2000


class Node:
    def __init__(self, settings: Settings, database: Database, signer: Signer) -> None:
        self.settings, self.database, self.signer = settings, database, signer
        self.requests = 0  # being worked on now
        self.background = background = Background()
        url = settings.redis_url
        self.redis = redis = RedisLink(url, database.secret) if url else None
        self.solver_pool = solver_pool = SolverPool(settings.bot_processes)
        self.identities = identities = Identities(database)
        self.limits = limits = Limits(settings, redis)
        self.states = states = States(database, redis)
        self.writer = writer = Writer(database, states, signer, settings)
        self.viewer = viewer = Viewer(database, identities, states)
        self.tables = Tables(database, identities, limits, states, writer)
        self.players = Players(database, identities, limits, self.tables, settings.open_signup)
        self.matchmaker = matchmaker.Matchmaker(database, identities, writer)
        self.past = Past(database, redis, states, viewer, solver_pool)
        self.lists = Lists(database, identities)
        self.hub = Hub(database, states, redis, background, limits, settings.max_listeners)
        self.follower = Follower(database, identities, viewer, settings.heartbeat_seconds)
        self.scheduler = scheduler.Scheduler(
            database, identities, states, writer, solver_pool, background, settings
        )
        guard = AddressGuard(settings.webhook_allowed_networks)
        self.sender = Sender(database, identities, background, guard, settings.webhook_timeout)
        self.webhooks = Webhooks(database, limits, guard, self.sender)
        writer.on_commit += [self.hub.notice, self.scheduler.notice, self.sender.notice]
        identities.on_change = self.hub.doubt

    def start(self) -> None:
        start = self.background.start
        start(every(LEASE_SECONDS / 2, self.identities.renew))
        start(every(scheduler.POLL_SECONDS, self.scheduler.attend_due))
        start(every(matchmaker.POLL_SECONDS, self.matchmaker.match))
        start(every(10, self.players.finish_erasures))
        start(every(60, self._purge))
        start(self.sender.keep_sending())
        start(self.hub.keep_polling())
        if self.hub.wakeups:
            start(self.hub.wakeups.run())
            start(every(SHARE_SECONDS, self.limits.share))

    async def close(self) -> None:
        await self.background.close()
        self.sender.close()
        await self.solver_pool.close()
        if self.redis:
            await self.redis.close()

    async def _purge(self) -> None:
        await self.matchmaker.purge()
        await self.webhooks.purge()
        while await idempotency.purge(self.database, now_ms(), _PURGED_AT_ONCE):
            await asyncio.sleep(0.01)


async def connect(settings: Settings, *, patient: bool = False) -> Database:
    """The configured database, migrated. Commands are `patient`: their calls have no time limit."""
    return await open_database(
        settings.database_url,
        pool_size=settings.database_pool,
        prepare=settings.database_prepare,
        timeout=None if patient else settings.database_timeout,
    )


@asynccontextmanager
async def running_node(settings: Settings) -> AsyncIterator[Node]:
    database = await connect(settings)
    try:
        signer = load_signer(settings.signing_key)
        await add_signing_key(database, signer.public_key, now_ms())
        node = Node(settings, database, signer)
        node.start()
        try:
            yield node
        finally:
            await node.close()
    finally:
        await database.close()
