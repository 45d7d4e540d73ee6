"""Which rows of a list hold people, and which column holds what."""

from itertools import dropwhile
from typing import NamedTuple

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.text import quoted
from manille.domain.tournaments.lists.rows import HEADER_WITHIN, Row, refused
from manille.domain.tournaments.lists.words import (
    Columns,
    columns_of,
    is_total,
    role_of,
    sounds_like_a_title,
)

_TITLE_ROWS = 3
_ENOUGH_TO_TELL = 4  # rows


class Layout(NamedTuple):
    columns: Columns
    rows: list[Row]
    width: int | None = None  # of the header


def layout_of(rows: list[Row], *, pairs: bool) -> Layout:
    rows = [row for row in rows if not _is_aside(row)]
    if header := _header(rows):
        below = [row for row in rows if row.line > header.line and row.filled != header.filled]
        return Layout(columns_of(header.cells), below, len(header.cells))
    for row in rows[: _TITLE_ROWS + 1]:
        if "club" in map(role_of, row.cells):  # a header, with no word for the names
            raise _needs_header(row)
    rows = _without_title(rows)
    return Layout(_guess_columns(rows, pairs=pairs), rows)


def _is_aside(row: Row) -> bool:
    """A total, a ruled line or a remark."""
    first = row.filled[0]
    ruled = not "".join(row.cells).strip("-=_*: ") or first.startswith("```")
    return ruled or is_total(first) or (first.startswith("# ") and not columns_of(row.cells))


def _header(rows: list[Row]) -> Row | None:
    """The row with most headings: a title such as "Players" can be one too."""
    best, most = None, 0
    for place, row in enumerate(rows[:HEADER_WITHIN]):
        # One word far down a list of names does not make a title of all that is above it.
        could_be = len(row.filled) > 1 or place <= _TITLE_ROWS
        if could_be and (found := len(columns_of(row.cells))) > 0:
            after_a_title = best and len(best.filled) == 1 and found == most
            if found > most or after_a_title:
                best, most = row, found
    if best and len(best.filled) == most == 1:
        below = [row for row in rows if row.line > best.line]
        if sounds_like_a_title(best.filled[0]) and any(len(row.filled) > 1 for row in below):
            return None
    return best


def _without_title(rows: list[Row]) -> list[Row]:
    """With no header, a first line is a name unless it is plain that it is not."""
    numbered = [row for row in rows if row.cells[0][:1].isdigit()]
    if len(numbered) > max(len(rows) - _TITLE_ROWS - 1, len(rows) / 2):
        rows = list(dropwhile(lambda row: row is not numbered[0], rows))
    for _ in range(_TITLE_ROWS):
        if len(rows) > 1 and _is_title(rows[0], rows[1:]):
            rows = rows[1:]
    return rows


def _is_title(row: Row, rest: list[Row]) -> bool:
    if len(row.filled) > 1 or role_of(row.filled[0]) == "reserve":
        return False
    if sounds_like_a_title(row.filled[0]):  # unless most do, as with a year after each name
        return sum(sounds_like_a_title(each.filled[0]) for each in rest) * 2 < len(rest)
    bare = len(row.cells) == 1 and rest[0].line > row.line + 1
    return bare and all(len(each.cells) > 1 for each in rest)


def _is_wordy(cell: str) -> bool:
    """Unlike a number, a date, a tick or an e-mail address."""
    return "@" not in cell[1:] and cell not in "xX" and any(each.isalpha() for each in cell)


def _guess_columns(rows: list[Row], *, pairs: bool) -> Columns:
    width = max((len(row.cells) for row in rows), default=0)
    cells = {place: [row.cell(place) for row in rows if row.cell(place)] for place in range(width)}
    used = [place for place, column in cells.items() if column]
    wordy = [place for place in used if sum(map(_is_wordy, cells[place])) * 2 > len(cells[place])]
    match wordy or used:
        case []:
            return {}
        case [name]:
            return {"name": name}
        case [name, club] if wordy and not (pairs or _may_be_surnames(cells[name], cells[club])):
            return {"name": name, "club": club}
    raise _needs_header(max(rows, key=lambda row: len(row.filled)))


def _needs_header(row: Row) -> Refusal:
    return refused(
        say(
            "list.needs_header",
            "It is not clear what the columns of line {line} hold: {text}. Put a header above "
            "the list, with words such as Name, First name, Club or Partner",
            line=row.line,
            text=quoted("; ".join(row.filled)),
        )
    )


def _may_be_surnames(first: list[str], second: list[str]) -> bool:
    """Everyone has a surname and few share one, whereas a club has several members."""
    one_word = sum(" " not in cell for cell in first) * 2 > len(first)
    everyone = len(first) == len(second) >= _ENOUGH_TO_TELL
    return one_word and everyone and len(set(second)) * 4 > len(second) * 3
