"""The time on the Postgres server, by which all nodes judge deadlines."""

from time import monotonic_ns, time_ns

READ_CLOCK = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint * 1000"  # in nanoseconds


class ServerClock:
    """Runs on this machine's monotonic clock, so setting its time of day changes nothing."""

    def __init__(self) -> None:
        self._offset = time_ns() - monotonic_ns()

    def __call__(self) -> int:
        """Milliseconds since 1970."""
        return (monotonic_ns() + self._offset) // 1_000_000

    def correct(self, reading: int, asked: int) -> None:
        """Take in a READ_CLOCK that was asked for when the monotonic clock said `asked`.

        The server read its clock somewhere between then and now. We move only as far as that
        proves us wrong, so a slow answer adds no jitter.
        """
        self._offset = min(max(self._offset, reading - monotonic_ns()), reading - asked)

    def seconds_ahead(self) -> float:
        """How far this machine's own time of day is ahead of the server's."""
        return (time_ns() - monotonic_ns() - self._offset) / 1e9
