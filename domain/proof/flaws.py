"""The ways in which a record fails."""

from manille.domain.newer import NewerVersion, Unreadable
from manille.domain.text import one_line

__all__ = ["NewerVersion", "Unreadable", "Unsound"]

_MAX_REASON = 300


class Unsound(Exception):
    """A game that does not hold. `version` is the first bad one, where one can be named."""

    def __init__(self, version: int | None, reason: str) -> None:
        super().__init__(version, reason)
        self.version = version
        self.reason = one_line(reason[:_MAX_REASON])  # it may quote the file

    def __str__(self) -> str:
        return self.reason if self.version is None else f"version {self.version}: {self.reason}"
