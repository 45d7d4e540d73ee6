"""The time, which the domain only ever gets as an argument."""

from time import time_ns


def now_ms() -> int:
    return time_ns() // 1_000_000
