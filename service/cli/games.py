"""manille games"""

import os

import click

from manille.infra.signing import DEFAULT_KEY_FILE, Signer, load_signer
from manille.infra.stores.events import read_signing_keys
from manille.service.cli.database import CannotStart, configured
from manille.service.cli.operator import an_id, with_node
from manille.service.runtime.node import Node


@click.group()
def games() -> None:
    """Rule on games."""


@games.command()
@click.argument("game", callback=an_id)
def void(game: str) -> None:
    """Void the game with the id GAME, so that it counts for nobody.

    A game that is still on ends now, and is signed, which takes the servers' signing key.
    """

    async def work(node: Node) -> None:
        known = {key.public_key for key in await read_signing_keys(node.database)}
        if not (await node.states.current(game)).game.ended and node.signer.public_key not in known:
            raise CannotStart(
                "Voiding ends this game, so it must be signed: "
                "give the servers' key in MANILLE_SIGNING_KEY"
            )
        await node.voiding.void(game, key_id=None)

    with_node(work, _configured_signer())
    click.echo(f"Voided {game}")


def _configured_signer() -> Signer | None:
    """Unlike a server, this makes no key file."""
    setting = configured().signing_key
    try:
        return load_signer(setting) if setting or os.path.exists(DEFAULT_KEY_FILE) else None
    except ValueError as error:
        raise CannotStart(str(error)) from None
