"""`manille verify`: check records with no server."""

import re
from itertools import chain, islice

import click

from manille.domain.notation.write import write_pair, write_result
from manille.domain.proof import findings
from manille.domain.proof.headline import headline
from manille.service.archive.pieces import pieces_in
from manille.service.archive.verdicts import Piece, Pins
from manille.service.cli.files import UnreadableFile, is_json, verified_record
from manille.service.cli.verify_tournament import names_a_tournament, tournament_verdict


def _hex_values(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    cleaned = [value.strip().lower() for value in values]
    if not all(re.fullmatch("[0-9a-f]{64}", value) for value in cleaned):
        raise click.BadParameter("it must be 64 hex digits")
    return cleaned


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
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
    help="A hash seen during play, which must be in a chain. May be repeated.",
)
@click.option(
    "--games",
    multiple=True,
    metavar="FILE",
    help="For a tournament: a game's record or an export, with games that its record lacks.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each game.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many processes verify. The default is one for each core.",
)
def verify(
    files: tuple[str, ...],
    keys: list[str],
    hashes: list[str],
    games: tuple[str, ...],
    as_json: bool,
    jobs: int | None,
) -> None:
    """Check that games and tournaments are unchanged, and their deals fair.

    FILE is a record, an export, a folder of them, or - for standard input. The exit code is 0 for
    a sound record, 1 for an unsound one, and 2 for one that is unreadable or made by a newer
    version. Of many, each is checked and the highest code counts.
    """
    pieces = pieces_in(files)
    first = list(islice(pieces, 2))
    alone = len(first) == 1
    if alone and not as_json:
        click.echo(_verdict_in_full(first[0], games, keys, hashes))
        return
    # Imported here, so that one record does not wait for the progress bar and the processes.
    from manille.service.cli.verify_bulk import verify_in_bulk

    pins = Pins(keys, hashes, alone)
    code = verify_in_bulk(files, chain(first, pieces), pins, games, jobs=jobs, as_json=as_json)
    raise SystemExit(code)


def _verdict_in_full(
    piece: Piece, games: tuple[str, ...], keys: list[str], hashes: list[str]
) -> str:
    file, data = piece.file, piece.data
    if piece.fault:
        raise UnreadableFile(file, piece.fault)
    if not is_json(data):
        raise UnreadableFile(
            file,
            "this is not a record, which is JSON. "
            "A typed-in game has no proof: `manille replay` referees it",
        )
    if names_a_tournament(data):
        return tournament_verdict(file, data, games, keys, hashes)
    _, verified = verified_record(file, data, keys, hashes)
    game, found = verified.game, findings(verified)
    assert game.ended
    lines = [
        headline(verified),
        f"Result: {write_result(game.ended)} at {write_pair(game.score)}, "
        f"in {verified.version} entries.",
    ]
    for heading, sentences in (("Checked", found.checked), ("Not proved", found.unproved)):
        if sentences:
            lines.append("\n  - ".join([f"{heading}:", *sentences]))
    return "\n".join(lines)
