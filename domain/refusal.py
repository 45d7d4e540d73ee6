"""Saying no."""


class Refusal(Exception):
    """A request that is turned down: a stable code, and a sentence that a player could read."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
