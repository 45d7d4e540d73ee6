"""Splitting a file into records, however it was saved, with one record in memory at a time."""

import io
import json
from collections.abc import Iterator

import msgspec

from manille.domain.proof import MAX_RECORD_BYTES, Unreadable

MAX_BLANK_LINES = 10_000

_TOO_LARGE = f"too large: a record is at most {MAX_RECORD_BYTES // 2**20} MiB"
_PADDING = " \t\n\ufeff\x1a"  # joined files keep their byte-order marks, and DOS its Ctrl-Z


class _TooLarge(Unreadable):
    pass


class _Named(msgspec.Struct):
    format: str


class RecordLines:
    """JSON Lines, or a single record on any number of lines. `line` is where the last began."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.line = 0
        self._within_a_line = False
        self._encoding = json.detect_encoding(file.peek(4)[:4])
        # Bytes that are not UTF-8 pass through, for the record's reader to try as Windows-1252.
        errors = "surrogateescape" if self._encoding.startswith("utf-8") else "replace"
        self._text = io.TextIOWrapper(file, self._encoding, errors)

    def __iter__(self) -> Iterator[bytes]:
        """Raises Unreadable."""
        line = self._next_line()
        if not line:
            self.line = 0
            raise Unreadable("the file is empty")
        if line.startswith("{") and not line.rstrip(_PADDING).endswith("}"):
            yield self._as_bytes(line + self._text.read(MAX_RECORD_BYTES + 1))
            return
        while line:
            if not line.startswith("{"):
                raise Unreadable("this is not a record or an export, which start with {")
            yield self._as_bytes(line)
            line = self._next_line()

    def past_faults(self) -> Iterator[tuple[int | None, bytes | Unreadable]]:
        """Each line of an export with its number, whatever is in it, or else the whole file.

        It is an export if it has two lines or more, and one of the first two is a whole record.
        """
        first, first_at = self._next_line(), self.line
        second, second_at = self._next_line(), self.line
        if not first:
            raise Unreadable("the file is empty")
        if not (second and (self._is_whole(first) or self._is_whole(second))):
            whole = first + second + self._text.read(MAX_RECORD_BYTES + 1)
            if len(whole) > MAX_RECORD_BYTES:
                raise Unreadable(_TOO_LARGE)
            yield None, self._as_bytes(whole)
            return
        yield first_at, self._as_bytes(first)
        yield second_at, self._as_bytes(second)
        while True:
            try:
                if not (line := self._next_line()):
                    return
                yield self.line, self._as_bytes(line)
            except _TooLarge as fault:
                yield self.line, fault
                while self._within_a_line and (rest := self._text.readline(2**20)):
                    self._within_a_line = not rest.endswith("\n")

    def _is_whole(self, line: str) -> bool:
        try:
            named = msgspec.json.decode(self._as_bytes(line), type=_Named)
        except (ValueError, RecursionError):
            return False
        return named.format.startswith("manille-")

    def _next_line(self) -> str:
        for _ in range(MAX_BLANK_LINES):
            line = self._text.readline(MAX_RECORD_BYTES + 1)
            self.line += 1
            if len(line) > MAX_RECORD_BYTES:
                self._within_a_line = not line.endswith("\n")
                raise _TooLarge(_TOO_LARGE)
            if (content := line.lstrip(_PADDING)) or not line:
                return content
        raise Unreadable(f"more than {MAX_BLANK_LINES:,} lines in a row are blank")

    def _as_bytes(self, text: str) -> bytes:
        return text.rstrip(_PADDING).encode(errors="surrogateescape")
