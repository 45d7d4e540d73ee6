"""What this version cannot read, and so must neither judge nor play."""


class Unreadable(ValueError):
    """Not a record at all, or not one of a format that this version reads."""


class NewerVersion(Unreadable):
    """A game with something in it that this version does not know. It may well be sound."""

    def __init__(self, unknown: str) -> None:
        super().__init__(unknown)
        self.unknown = unknown

    def __str__(self) -> str:
        return f"made by a newer version of manille: this one does not know {self.unknown}"
