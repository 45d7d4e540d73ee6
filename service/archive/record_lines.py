"""Splitting a file into records, however it was saved, with one record in memory at a time."""

import io
import json
from collections.abc import Iterator

from manille.domain.proof import MAX_RECORD_BYTES, Unreadable

MAX_BLANK_LINES = 10_000

_PADDING = " \t\n\ufeff\x1a"  # joined files keep their byte-order marks, and DOS its Ctrl-Z


class RecordLines:
    """JSON Lines, or a single record on any number of lines. `line` is where the last began."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.line = 0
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

    def _next_line(self) -> str:
        for _ in range(MAX_BLANK_LINES):
            line = self._text.readline(MAX_RECORD_BYTES + 1)
            self.line += 1
            if len(line) > MAX_RECORD_BYTES:
                raise Unreadable(f"too large: a record is at most {MAX_RECORD_BYTES // 2**20} MiB")
            if (content := line.lstrip(_PADDING)) or not line:
                return content
        raise Unreadable(f"more than {MAX_BLANK_LINES:,} lines in a row are blank")

    def _as_bytes(self, text: str) -> bytes:
        return text.rstrip(_PADDING).encode(errors="surrogateescape")
