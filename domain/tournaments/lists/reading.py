"""The people on a list. A line that cannot be read refuses the whole list, by its number."""

import re
import unicodedata
from typing import NamedTuple

from manille.domain.sentences import say
from manille.domain.text import MAX_NAME_LENGTH, one_line, quoted, safe_name, shows_nothing
from manille.domain.tournaments.lists.layout import Layout, layout_of
from manille.domain.tournaments.lists.rows import Row, bad_quote, read_rows, refused
from manille.domain.tournaments.lists.words import NO, YES, Role, plain, role_of
from manille.domain.tournaments.tournament import MAX_ENTRANTS

_BULLET = re.compile(r"^(\d{1,4} ?[.):-]\s+|\d{1,4}[.)](?=[^\W\d])|[-*•–]\s+)")
_BETWEEN_PARTNERS = re.compile(r" [&+/] ")
_BROKEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]|^#(N/A|N/B|REF!|VERW!|NAME\?|NAAM\?)$")


class Listed(NamedTuple):
    line: int
    name: str
    club: str | None = None
    partner: str | None = None
    reserve: bool = False


class Roll(NamedTuple):
    people: list[Listed]
    skipped: list[int]  # the lines that hold something, but nobody


def read_list(data: bytes, *, pairs: bool = False) -> Roll:
    """In a list of `pairs`, a line can hold two partners."""
    rows = read_rows(data)
    layout = layout_of(rows, pairs=pairs)
    people: list[Listed] = []
    reserves = False
    for row in layout.rows:
        if len(row.filled) == 1 and row.filled[0].endswith(":") and role_of(row.filled[0]):
            reserves = role_of(row.filled[0]) == "reserve"
        elif listed := _person(row, layout, pairs=pairs, reserve=reserves):
            people.append(listed)
    if not people:
        raise refused(say("list.empty", "The list has no names"))
    if sum(2 if each.partner else 1 for each in people) > MAX_ENTRANTS:
        raise refused(say("list.too_many", "A list has at most {limit} names", limit=MAX_ENTRANTS))
    used = {each.line for each in people}
    return Roll(people, [row.line for row in rows if row.line not in used])


def _person(row: Row, layout: Layout, *, pairs: bool, reserve: bool) -> Listed | None:
    def cell(role: Role) -> str:
        return row.cell(layout.columns.get(role))

    _check_width(row, layout)
    # "Name" is the surname beside "First name", and the first name beside "Surname".
    first, last = cell("first_name"), cell("surname")
    parts = (first, last) if first and last else (first, cell("name"), last)
    name, partner = _BULLET.sub("", " ".join(filter(None, parts))), cell("partner")
    if shows_nothing(name):
        if not any(each.isalpha() for each in "".join(row.cells) if not shows_nothing(each)):
            return None  # numbered in advance, and never filled in
        raise refused(
            say(
                "list.no_name",
                "Line {line} has no name: {text}",
                line=row.line,
                text=quoted("; ".join(row.filled)),
            )
        )
    if pairs and not partner and len(two := _BETWEEN_PARTNERS.split(name)) == 2:
        name, partner = two
    reserve = _is_ticked(row, cell("reserve")) or reserve
    if _text(row, partner) and (reserve or not pairs):
        raise refused(
            say(
                "list.partner",
                "Line {line} gives a partner, but only fixed pairs have one, and no reserve does",
                line=row.line,
            )
        )
    club = _text(row, cell("club"))
    return Listed(row.line, _text(row, name) or name, club, _text(row, partner), reserve)


def _check_width(row: Row, layout: Layout) -> None:
    if layout.width and any(row.cells[layout.width :]):
        raise refused(
            say(
                "list.extra_cells",
                "Line {line} has more columns than the header: {text}",
                line=row.line,
                text=quoted("; ".join(row.filled)),
            )
        )


def _text(row: Row, cell: str) -> str | None:
    if "\n" in cell:
        raise bad_quote(row.line)
    if _BROKEN.search(cell):
        raise refused(
            say(
                "list.broken",
                "Line {line} has something that cannot be read: {text}",
                line=row.line,
                text=quoted(cell),
            )
        )
    if shows_nothing(cell) or cell == "-":
        return None
    text = unicodedata.normalize("NFC", one_line(safe_name(cell))).strip("\u200b\ufeff ")
    if len(text) > MAX_NAME_LENGTH:
        raise refused(
            say(
                "list.long_name",
                "Line {line} has a name of more than {limit} characters: {text}",
                line=row.line,
                limit=MAX_NAME_LENGTH,
                text=quoted(text),
            )
        )
    return text


def _is_ticked(row: Row, cell: str) -> bool:
    if plain(cell) in YES or cell in ("✓", "✔"):
        return True
    if plain(cell) in NO:
        return False
    raise refused(
        say(
            "list.reserve",
            "Line {line} needs yes or no for a reserve, and has {text}",
            line=row.line,
            text=quoted(cell),
        )
    )
