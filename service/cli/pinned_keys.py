"""The `--key` option of the commands that verify many games."""

import click

from manille.domain.proof.form import HEX_32_BYTES


def _public_key(text: str) -> str:
    if not HEX_32_BYTES.fullmatch(key := text.strip().lower()):
        raise ValueError("a public key has 64 hex digits")
    return key


key_option = click.option(
    "--key",
    "keys",
    multiple=True,
    type=_public_key,
    metavar="HEX",
    help="A public key that may have signed. Repeat it for each; any other signer is a fault.",
)
