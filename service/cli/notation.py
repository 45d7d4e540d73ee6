"""`manille notation`: write a game as text."""

import click

from manille.domain.notation import LANGUAGES, Language, write_notation
from manille.service.cli.files import read_game, write_out


@click.command()
@click.argument("file")
@click.option(
    "--language",
    type=click.Choice(LANGUAGES),
    default="en",
    show_default=True,
    help="Write it in English, Dutch or French.",
)
def notation(file: str, language: Language) -> None:
    """Write a record in the notation for people, or tidy a typed-in game.

    FILE may be - for standard input.
    """
    game = read_game(file)
    # A typed-in game's id and time were made up on reading it.
    game_id, at = (game.id, game.entries[0].at) if game.signature else (None, None)
    write_out(write_notation(game.events(), game.names, game_id=game_id, at=at, language=language))
