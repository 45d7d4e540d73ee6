"""Taking the signing key into use."""

import logging

from manille.infra.db.database import Database
from manille.infra.signing import DEFAULT_KEY_FILE, Signer, load_signer
from manille.infra.stores.events import add_signing_key, read_signing_keys

log = logging.getLogger("manille")


async def start_signing(database: Database, setting: str | None, now: int) -> Signer:
    """Says so if the installation has signed with other keys, and never with this one."""
    signer = load_signer(setting)
    known = [key.public_key for key in await read_signing_keys(database)]
    if signer.public_key in known:
        return signer
    await add_signing_key(database, signer.public_key, now)
    if known and setting:
        log.info("Games are now signed with a new key, %s", signer.public_key)
    elif known:
        log.warning(
            "Games are now signed with a new key, %s, which those who pinned %s will refuse. "
            "If %s was lost, or is another node's, put the old key in MANILLE_SIGNING_KEY",
            signer.public_key,
            known[-1],
            DEFAULT_KEY_FILE,
        )
    return signer
