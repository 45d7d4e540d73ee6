"""Nodes of two releases answer each other's retries, so a sign-up's stored outcome is fixed."""

from manille.infra.stores import apps
from manille.service.accounts.schemas import SignUp
from manille.service.api.caller import Caller
from manille.service.api.idempotency import IdempotencyKey
from manille.service.runtime.node import running_node
from manille.service.runtime.settings import Settings


async def test_a_sign_up_is_stored_and_repeated_as_in_the_first_release(store):
    async with running_node(Settings(**store.settings)) as node:
        async with node.database.transaction() as tx:
            app = Caller(app=await apps.ensure_app(tx, "café", "app", 0), by_key=True)

        def sign_up(name, key):
            request = SignUp(name, external_id="ann")
            return node.players.sign_up(app, "", request, IdempotencyKey(key, 0), b"seed")

        new, known = await sign_up("Ann", 1), await sign_up("Anna", 2)
        assert (known.id, known.name) == (new.id, "Ann")
        assert store.query("SELECT version, answer FROM idempotency ORDER BY key") == [
            (0, f"{new.id} {new.token_id}"),
            (1, f"{new.id} {known.token_id}"),
        ]
        assert [await sign_up("Ann", 1), await sign_up("Anna", 2)] == [new, known]
