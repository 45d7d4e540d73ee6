"""`manille verify`: check a record with no server."""

import re

import click

from manille.domain.notation.write import write_pair, write_result
from manille.domain.proof import findings
from manille.service.cli.files import UnreadableFile, is_json, read_bytes, verified_record
from manille.service.cli.verify_tournament import names_a_tournament, tournament_verdict


def _hex_values(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    cleaned = [value.strip().lower() for value in values]
    if not all(re.fullmatch("[0-9a-f]{64}", value) for value in cleaned):
        raise click.BadParameter("it must be 64 hex digits")
    return cleaned


@click.command()
@click.argument("file")
@click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="HEX",
    callback=_hex_values,
    help="The public key that must have signed. Repeat it to allow any of several.",
)
@click.option(
    "--hash",
    "hashes",
    multiple=True,
    metavar="HEX",
    callback=_hex_values,
    help="A hash seen during play, which must be in the chain. May be repeated.",
)
@click.option(
    "--games",
    multiple=True,
    metavar="FILE",
    help="For a tournament: a game's record or an export, with games that its record lacks.",
)
def verify(file: str, keys: list[str], hashes: list[str], games: tuple[str, ...]) -> None:
    """Check that a game's or a tournament's record is fair and unaltered.

    The exit code is 0 if the record is sound, 1 if it is not, and 2 if the file is unreadable.
    FILE may be - for standard input.
    """
    data = read_bytes(file)
    if not is_json(data):
        raise UnreadableFile(
            file,
            "this is not a record, which is JSON. "
            "A typed-in game has no proof: `manille replay` referees it",
        )
    if names_a_tournament(data):
        click.echo(tournament_verdict(file, data, games, keys, hashes))
        return
    _, verified = verified_record(file, data, keys, hashes)
    game, found = verified.game, findings(verified)
    assert game.ended
    verdict = "Typed in, so not proved" if game.created.origin == "typed_in" else "Sound"
    click.echo(
        f"{verdict}: game {verified.id}, {verified.version} entries, "
        f"{write_result(game.ended)} at {write_pair(game.score)}."
    )
    for heading, sentences in (("Checked", found.checked), ("Not proved", found.unproved)):
        if sentences:
            click.echo("\n  - ".join([f"{heading}:", *sentences]))
