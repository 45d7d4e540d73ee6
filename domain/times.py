"""Times are milliseconds since 1970, and are written as 2026-12-25T09:30:00.000Z."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def format_time(ms: int) -> str:
    return f"{_second(ms // 1000)}.{ms % 1000:03}Z"


def to_ms(moment: datetime) -> int:
    """A moment with no zone counts as UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


@lru_cache(maxsize=64)
def _second(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat()[:19]
