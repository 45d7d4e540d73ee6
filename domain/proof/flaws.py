"""The two ways in which a record fails."""

from manille.domain.text import one_line

_MAX_REASON = 300


class Unreadable(ValueError):
    """Not a record at all, or not one of a format that this version reads."""


class Unsound(Exception):
    """A game that does not hold. `version` is the first bad one, where one can be named."""

    def __init__(self, version: int | None, reason: str) -> None:
        super().__init__(version, reason)
        self.version = version
        self.reason = one_line(reason[:_MAX_REASON])  # it may quote the file

    def __str__(self) -> str:
        return self.reason if self.version is None else f"version {self.version}: {self.reason}"
