"""What is decided about a notice only when it is about to be sent."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from manille.infra.db.database import Database
from manille.infra.recent import Recent
from manille.infra.stores.events import read_entries
from manille.infra.stores.metadata import read_metadata
from manille.infra.stores.webhooks import StoredWebhook
from manille.service.accounts.apart import KeptApart
from manille.service.accounts.identities import Identities
from manille.service.apps.notices import OFFERS, keeps_turn

Json = dict[str, Any]
Verdict = Literal["send", "later", "never"]

PLAYER_FIELDS = ("player", "by")  # those of a notice's data that hold a player's id
_GAMES_REMEMBERED = 4000
_LONGEST_TURN = 500  # events that can come while one player has to move


@dataclass
class Sifter:
    database: Database
    identities: Identities
    kept_apart: KeptApart
    present: Callable[[str], Awaitable[Collection[str]]]  # the players who are at a game
    _metadata: Recent[str, dict[str, str]] = field(
        default_factory=lambda: Recent(_GAMES_REMEMBERED)
    )

    async def verdict(self, webhook: StoredWebhook, notice: Json) -> Verdict:
        data = notice["data"]
        if notice["type"] in OFFERS and "by" in data:
            apart = await self.kept_apart(self.database, [data["player"], data["by"]])
            return "never" if apart else "send"
        if notice["type"] != "game.your_turn" or not webhook.only_absent:
            return "send"
        game, version = data["game"], data["version"]
        since = await read_entries(self.database, game, version, version + 1)
        if since and keeps_turn(since[0].public_event()):
            since = await read_entries(self.database, game, version, version + _LONGEST_TURN)
        if not all(keeps_turn(entry.public_event()) for entry in since):
            return "never"
        # They may yet leave without moving.
        return "later" if data["player"] in await self.present(game) else "send"

    async def complete(self, app: str, data: Json) -> None:
        """Outside ids and metadata are added only now, so that erasure leaves no copy of them."""
        named = [*data.get("players", {}).values(), *map(data.get, PLAYER_FIELDS)]
        known = await self.identities.players([id for id in dict.fromkeys(named) if id])
        ids = {id: p.external_id for id, p in known.items() if p.app == app and p.external_id}
        if ids:
            data["external_ids"] = ids
        if data.get("player") in ids:
            data["external_id"] = ids[data["player"]]
        if (game_id := data.get("game")) and (noted := await self._metadata_of(game_id)):
            data["metadata"] = noted

    async def _metadata_of(self, game_id: str) -> dict[str, str]:
        """That of an app's game never changes."""
        if (noted := self._metadata.get(game_id)) is None:
            noted = (await read_metadata(self.database, [game_id])).get(game_id, {})
            self._metadata.put(game_id, noted)
        return noted
