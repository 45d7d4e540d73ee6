"""JSON logs, a line each, on standard error."""

import logging
import os
import re
import threading
import traceback
from collections import deque
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from select import PIPE_BUF

import msgspec

from manille.domain.times import format_time

MAX_UNWRITTEN_LINES = 50_000

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# A client can put its token anywhere, even in X-Request-Id.
_hide_credentials = partial(re.compile(rb"(mnl_player_|mnl_app_|whsec_)[\w+/=-]+").sub, rb"\1***")
_encode_lines = msgspec.json.Encoder().encode_lines
_lines: deque[object] = deque(maxlen=MAX_UNWRITTEN_LINES)
_writing = threading.Lock()

# Queues a line. A thread writes it, so a slow reader of the log never holds up a move.
write_line = _lines.append


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.name == "asyncio":  # it goes on to quote a task's error or a callback's arguments
            message = re.split(r"[\n(]", message)[0]
        line: dict[str, object] = {
            "time": format_time(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "message": message.encode(errors="replace").decode(),
        }
        if request := request_id.get():
            line["request_id"] = request
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text can quote a hand or a token. Its type and place cannot.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["traceback"] = [f"{f.filename}:{f.lineno} in {f.name}" for f in frames]
        write_line(line)


def start_logging() -> None:
    root = logging.getLogger()
    if any(isinstance(handler, _Handler) for handler in root.handlers):
        return
    root.handlers = [_Handler()]
    root.setLevel(logging.WARNING)
    logging.captureWarnings(True)
    logging.getLogger("manille").setLevel(logging.INFO)
    threading.Thread(target=_keep_writing, name="logs", daemon=True).start()


def flush_logs() -> None:
    """Before the process ends. Gives up on a reader that has stopped."""
    last = threading.Thread(target=_write, daemon=True)
    last.start()
    last.join(1)


def _keep_writing() -> None:
    never = threading.Event()
    while not never.wait(0.1):
        _write()


def _write() -> None:
    with _writing, suppress(OSError):
        text = _encode_lines([_lines.popleft() for _ in range(len(_lines))])
        if b"mnl_" in text or b"whsec_" in text:  # much quicker than the pattern
            text = _hide_credentials(text)
        start = 0
        while start < len(text):
            # Workers share the pipe, which keeps a write whole only up to PIPE_BUF.
            end = text.rfind(b"\n", start, start + PIPE_BUF) + 1 or text.index(b"\n", start) + 1
            start += os.write(2, text[start:end])
