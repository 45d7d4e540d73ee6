"""The module `/web/declared.js`: what the domain declares, so that the page need not repeat it."""

import msgspec

from manille.domain.cards import POINTS
from manille.domain.formats import EVENTS, LATEST_FORMAT
from manille.domain.options import OPTIONS
from manille.domain.rulebooks import RULEBOOKS
from manille.service.web.stakes import stakes


def declared_js() -> bytes:
    """Its types are in `declared.d.ts`."""
    exports = {"OPTIONS": list(OPTIONS.values()), "EVENTS": EVENTS, "LATEST_FORMAT": LATEST_FORMAT}
    exports["POINTS"] = POINTS
    exports["STAKES"] = {version: stakes(book) for version, book in RULEBOOKS.items()}
    return b"".join(
        b"export const %b = %b;\n" % (name.encode(), msgspec.json.encode(value))
        for name, value in exports.items()
    )
