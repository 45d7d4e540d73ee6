"""Times are milliseconds since 1970, and are written as 2026-12-25T09:30:00.000Z."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WRITTEN = re.compile(r"\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d\.\d{3}Z", re.ASCII)
_MILLISECOND = timedelta(milliseconds=1)
# Every entry's time is written whenever it is hashed or served, and padding a number is slow.
_SECONDS = [f":{second:02}" for second in range(60)]
_FRACTIONS = [f".{ms:03}Z" for ms in range(1000)]


def format_time(ms: int) -> str:
    return f"{_minute(ms // 60_000)}{_SECONDS[ms // 1000 % 60]}{_FRACTIONS[ms % 1000]}"


def parse_time(text: str) -> int:
    """Only what `format_time` writes. Raises ValueError."""
    if not _WRITTEN.fullmatch(text):
        raise ValueError("a time must be written like 2026-12-25T09:30:00.000Z")
    return to_ms(datetime.fromisoformat(text))


def to_ms(moment: datetime) -> int:
    """A moment with no zone counts as UTC."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND


@lru_cache(maxsize=64)
def _minute(minutes: int) -> str:
    return (_EPOCH + timedelta(minutes=minutes)).isoformat()[:16]
