"""What read-only keys and suspended players may not do. It holds for every route, new ones too."""

from collections.abc import Mapping
from typing import Any

from manille.domain.refusal import Refusal
from manille.domain.sentences import say

_READS = ("GET", "HEAD")


def check_read_only(method: str, options: Mapping[str, Any]) -> None:
    """A handler that `gives_credentials` would let the key's holder change things with those."""
    if method not in _READS or options.get("gives_credentials"):
        raise Refusal("forbidden", say("key.read_only", "This API key can only read"))


def barred_while_suspended(method: str, options: Mapping[str, Any]) -> bool:
    """A suspended player may read and delete. A handler's `while_suspended` says otherwise."""
    return not options.get("while_suspended", method in _READS or method == "DELETE")


def suspended() -> Refusal:
    return Refusal("suspended", say("player.suspended", "You are suspended, and cannot play"))
