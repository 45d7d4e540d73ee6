"""The public keys that have signed records here."""

from dataclasses import dataclass

from manille.domain.times import format_time
from manille.infra.db.database import Database
from manille.infra.stores.events import read_signing_keys
from manille.service.history.schemas import SigningKey, SigningKeyList


@dataclass
class SigningKeys:
    database: Database
    current: str

    async def listed(self) -> SigningKeyList:
        rows = await read_signing_keys(self.database)
        return SigningKeyList(
            [SigningKey(key, format_time(at), key == self.current) for key, at in rows]
        )
