"""In plain words: what a sound record proves, and what it does not."""

from msgspec import Struct

from manille.domain.proof.verify import Verified


class Findings(Struct, frozen=True):
    """Sentences for a reader: what was `checked`, and what is `unproved` all the same."""

    checked: list[str]
    unproved: list[str]


def findings(verified: Verified) -> Findings:
    found = Findings(["The hash chain and every seal hold."], [])
    found.checked.append("Every move was legal and every score is right.")
    if verified.game.ended:
        found.checked.append("The game is complete.")
    _add_deals(found, verified)
    _add_source(found, verified)
    return found


def _add_deals(found: Findings, verified: Verified) -> None:
    game = verified.game
    if game.created.origin == "typed_in":
        found.unproved.append("That it was dealt or played like this: the game was typed in.")
        return
    prepared = min(game.created.prepared, game.deals_dealt)
    if prepared:
        found.unproved.append(f"That {_deals(1, prepared)} had fair cards: they were prepared.")
    if game.deals_dealt == prepared:
        return
    shuffled = _deals(prepared + 1, game.deals_dealt)
    found.checked.append(f"The cards of {shuffled} follow from the sealed secret and the cuts.")
    if verified.cutters:
        last = verified.cutters[-1]
        found.checked.append(
            f"{last.title()} cut last: the server could pick the cards only with {last}'s help."
        )
    else:
        found.unproved.append("That the server did not pick the cards: nobody cut.")


def _add_source(found: Findings, verified: Verified) -> None:
    pinned = max(verified.pinned_versions, default=0)
    if verified.key_pinned:
        found.checked.append(f"It is signed by the pinned key {verified.signer}.")
    elif verified.signer:
        found.checked.append(f"The signature fits the key that the file names, {verified.signer}.")
        found.unproved.append("Who signed it: anyone can make a key. Pin the server's with --key.")
    if pinned:
        found.checked.append(f"Versions 1 to {pinned} are those behind the pinned hash.")
    if pinned == verified.version:
        return
    forger = "the holder of that key" if verified.key_pinned else "a forger"
    if pinned:
        found.unproved.append(
            f"That what follows version {pinned} is what happened: {forger} could have written "
            "another legal ending. Pin the game's last hash with --hash."
        )
    else:
        found.unproved.append(
            f"That this is the game that was played: {forger} could have written a whole other "
            "chain. Pin a hash seen at the table with --hash."
        )


def _deals(first: int, last: int) -> str:
    return f"deal {first}" if first == last else f"deals {first} to {last}"
