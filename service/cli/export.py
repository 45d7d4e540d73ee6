"""`manille export`: write the games as JSON Lines."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import click

from manille.domain.record import FORMAT
from manille.domain.tournaments import record as tournament_record
from manille.service.archive.export import export_games
from manille.service.cli.database import NEWER, with_database
from manille.service.cli.files import UnreadableFile
from manille.service.cli.progress import counted, progress_bar
from manille.service.cli.tournaments import report_tournaments

_FORMATS = (FORMAT, tournament_record.FORMAT)


@click.command()
@click.argument("file", default="-")
@click.option(
    "--no-names", is_flag=True, help="Leave out the names at typed-in games and in tournaments."
)
def export(file: str, no_names: bool) -> None:
    """Write the record of every game and tournament that has ended, one to a line.

    Without FILE they go to standard output. Running games are left out, since their records would
    show the hands. Exits 1 if a game was too damaged to write.
    """
    try:
        with _output(file) as output, progress_bar("Exporting") as bar:
            done = with_database(
                lambda database: export_games(database, output.write, bar, names=not no_names),
                only_reads=True,
            )
    except BrokenPipeError:
        raise  # Click ends quietly
    except OSError as error:
        raise UnreadableFile(file, f"cannot write: {error.strerror}") from None
    running = f" Left out {counted(done.running, 'running game')}." if done.running else ""
    click.echo(f"Exported {counted(done.games)}.{running}", err=True)
    report_tournaments("Exported", done.tournaments, err=True)
    if done.damaged:
        raise click.ClickException(f"{counted(done.damaged)} left out: run `manille audit`")
    if done.newer:
        raise click.ClickException(f"{counted(done.newer)} left out: {NEWER}")


@contextmanager
def _output(file: str) -> Iterator[IO[bytes]]:
    if file == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif os.path.exists(file) and not os.path.isfile(file):  # a pipe or a device
        with open(file, "wb") as output:
            yield output
    else:
        with _replacing(Path(os.path.realpath(file))) as draft:
            yield draft


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, and only ever replaces an export."""
    with suppress(FileNotFoundError), path.open("rb") as old:
        if (start := old.read(64)) and not any(name.encode() in start for name in _FORMATS):
            raise UnreadableFile(path, "it exists and is not an export, so it is left alone")
    descriptor, draft_path = tempfile.mkstemp(dir=path.parent, prefix=".export-")
    try:
        with open(descriptor, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
        os.replace(draft_path, path)  # after closing: Windows does not rename an open file
    finally:
        Path(draft_path).unlink(missing_ok=True)
