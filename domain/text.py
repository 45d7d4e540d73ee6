"""Text as editors save it, and text that is safe to show."""

import json
import re
import unicodedata

MAX_NAME_LENGTH = 64

NO_NAME = "\ufffd"

# Marks, embeddings, overrides and isolates.
_BIDI_CONTROLS = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
# What is drawn as nothing though its category does not say so: Hangul fillers, the empty Braille
# cell, the null notehead, the stand-in for an object, and what Unicode keeps for more of the kind.
_is_blank = re.compile(
    "[\u115f\u1160\u3164\uffa0\u2800\U0001d159\ufffc\u2065\ufff0-\ufff8\U000e0000-\U000e0fff]"
).match


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, without its byte-order mark. Raises ValueError."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").rstrip("\x1a")  # DOS ends a file with Ctrl-Z
    raise ValueError("this is not a text file: it has zero bytes or a broken character")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    marked = json.detect_encoding(data)
    if marked in ("utf-8-sig", "utf-16", "utf-32"):  # the codecs that read a byte-order mark
        return (marked,)
    # With no mark, `detect_encoding` needs an ASCII first character, but a typed-in game may
    # start with a title like "♠ Manille ♠". So count the zero halves of its Latin letters.
    even, odd = data[:512:2].count(0), data[1:512:2].count(0)
    if max(even, odd) * 4 > len(data[:512]):
        return (
            ("utf-16-be", "utf-32-be") if data[0] == 0 or even > odd else ("utf-16-le", "utf-32-le")
        )
    return ("utf-8", "cp1252")


def is_unsafe(character: str) -> bool:
    """Whether it could break a line, drive a terminal or reorder the text around it."""
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or (
        character in _BIDI_CONTROLS
    )


def one_line(text: str) -> str:
    """`text` with a space for each run of white space or unsafe characters."""
    return " ".join("".join(" " if is_unsafe(each) else each for each in text).split())


def shows_nothing(text: str) -> bool:
    """Whether it is all spaces, invisible characters, and accents with no letter to sit on."""
    return all(
        unicodedata.category(each).startswith(("Z", "M", "Cc", "Cf")) or _is_blank(each)
        for each in text
    )


def safe_name(name: str) -> str:
    """The name without what would reorder or break the text around it, and otherwise as it is.

    That is dropped and not refused, since a phone puts it around a name copied from its contacts.
    """
    if name.isprintable():
        return name
    kept = (" " if is_unsafe(each) else each for each in name if each not in _BIDI_CONTROLS)
    return "".join(kept) or NO_NAME


def quoted(text: str, limit: int = 40) -> str:
    """Someone else's text, short and harmless enough for an error message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
