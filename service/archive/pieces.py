"""Files, folders and exports become records, one at a time. A bad one never stops the rest."""

import io
import os
from collections.abc import Iterable, Iterator
from typing import cast

import click

from manille.domain.proof import Unreadable
from manille.service.archive.record_lines import RecordLines
from manille.service.archive.verdicts import Piece


def pieces_in(paths: Iterable[str]) -> Iterator[Piece]:
    """`-` is standard input."""
    for path in paths:
        found = False
        for file, fault in _files_in(path):
            found = True
            yield from [_bad(file, fault)] if fault else _pieces_of(file)
        if not found:
            yield _bad(path, "this directory has no files")


def size_of(paths: Iterable[str]) -> int | None:
    """In bytes, where that can be known."""
    files = (file for path in paths for file, _ in _files_in(path))
    return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) or None


def _files_in(path: str) -> Iterator[tuple[str, str | None]]:
    """Each with the reason, if any, not to open it. Hidden files are the system's, not games."""
    if path == "-" or not os.path.isdir(path):
        yield path, None
        return
    try:
        names = sorted(name for name in os.listdir(path) if not name.startswith("."))
    except OSError as error:
        yield path, error.strerror
        return
    for name in names:
        inside = os.path.join(path, name)
        if os.path.isfile(inside) or (os.path.isdir(inside) and not os.path.islink(inside)):
            yield from _files_in(inside)
        else:  # a link to a folder may lead in a circle, and a pipe may never end
            yield inside, "within a folder, only files and real folders are read"


def _pieces_of(path: str) -> Iterator[Piece]:
    name = click.format_filename(path)
    try:
        with click.open_file(path, "rb") as file:
            # Standard input cannot always be peeked at, as a buffered reader can.
            buffered: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, file))
            for line, data in RecordLines(buffered).past_faults():
                if isinstance(data, Unreadable):
                    yield Piece(name, line, fault=str(data))
                else:
                    yield Piece(name, line, data)
    except OSError as error:
        yield _bad(path, error.strerror or "it cannot be read")
    except Unreadable as error:
        yield _bad(path, str(error))


def _bad(path: str, fault: str) -> Piece:
    return Piece(click.format_filename(path), None, fault=fault)
