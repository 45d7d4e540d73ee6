"""Canonical JSON and seals."""

from hashlib import sha256

import msgspec

# For ASCII text and integers, which is all that events hold, this is RFC 8785.
canonical = msgspec.json.Encoder(order="sorted").encode


def seal_of(sealed: object) -> str:
    return sha256(canonical(sealed)).hexdigest()
