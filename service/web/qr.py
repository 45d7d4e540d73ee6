"""Drawing a QR code. The process for long work imports this, so it stays light."""

import segno

_MASK = 2  # any can be read, and trying all eight takes most of the time


def rows_of_code(link: bytes) -> list[list[int]]:
    """With 1 for a dark square."""
    return [list(row) for row in segno.make_qr(link, error="m", mask=_MASK).matrix]
