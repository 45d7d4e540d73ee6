"""Unguessable ids."""

import re
import secrets
from base64 import b32encode
from typing import Annotated

from msgspec import Meta

_ID_BYTES = 15

# What may be looked up as an id. Imported games can have ids that are not ours.
Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)]
is_id = re.compile(r"[A-Za-z0-9_-]{1,64}").fullmatch


def new_id() -> str:
    return id_from(secrets.token_bytes(_ID_BYTES))


def id_from(entropy: bytes) -> str:
    return b32encode(entropy[:_ID_BYTES]).decode().lower()
