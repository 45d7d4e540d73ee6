"""The first thing to tell a card player about a record. It says no more than was proved."""

from collections.abc import Sequence

from manille.domain.chain import Entry
from manille.domain.proof.flaws import FlawKind, Unsound
from manille.domain.proof.places import Place, place_of
from manille.domain.proof.verify import Verified

_WHAT: dict[FlawKind, str] = {
    "changed": "This file was changed after the game",
    "unfair_deal": "The cards were not dealt fairly",
    "broken_rules": "The rules were broken",
    "incomplete": "This file stops before the game's end",
    "damaged": "This file is damaged",
    "signature": "This file's signature does not hold, so it may have been changed",
    "other_key": "This file was signed by someone else",
    "other_history": "This is not the game that you saw",
}
_OF_THE_WHOLE_FILE = ("signature", "other_key", "other_history")


def headline(verified: Verified) -> str:
    if verified.game.created.origin == "typed_in":
        return (
            f"Typed in, so not proved: game {verified.id} follows the rules, "
            "but nothing shows that it was dealt or played like this."
        )
    said = f"Sound: game {verified.id} is unchanged, {_of_the_deals(verified)}."
    if verified.key_pinned or verified.version in verified.pinned_versions:
        return said
    return (
        f"{said} That holds only if the file comes from the server: who signed it was not checked."
    )


def _of_the_deals(verified: Verified) -> str:
    dealt, prepared = verified.game.deals_dealt, verified.game.created.prepared
    if not dealt:
        return "and no cards were dealt"
    if prepared >= dealt:
        return "but its deals were prepared, not shuffled"
    uncut = "nobody cut, so the server could have picked"
    if not prepared:
        return "and its deals were fair" if verified.cutters else f"but {uncut} its cards"
    first = "deal 1 was" if prepared == 1 else f"deals 1 to {prepared} were"
    rest = "the others were fair" if verified.cutters else f"{uncut} the others"
    return f"but {first} prepared; {rest}"


def flaw_place(flaw: Unsound, entries: Sequence[Entry]) -> Place | None:
    """`flaw` is what verifying `entries` raised."""
    if flaw.version is None or flaw.kind in _OF_THE_WHOLE_FILE:
        return None
    return place_of(entries, flaw.version)


def flaw_headline(flaw: Unsound, place: Place | None) -> str:
    return f"{_WHAT[flaw.kind]}: {place.words}." if place else f"{_WHAT[flaw.kind]}."
