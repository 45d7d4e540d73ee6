"""Simulated partners, honest and not. Each turns a view into a call or a first lead."""

from collections.abc import Callable, Sequence
from random import Random

from manille.bots import choose
from manille.bots.bits import bits, trump_bits
from manille.bots.calls import expected_count
from manille.bots.memory import ME
from manille.domain import Action, Event, View
from manille.domain.actions import ChooseTrump, Pass, PlayCard, Tap
from manille.domain.cards import POINTS, STRENGTH, SUITS, TRUMP_OF_SUIT, TRUMP_SUIT, Card, Cards
from manille.domain.seats import PARTNER, BotLevel

# The third argument is the partner's hand, which an honest player leaves alone.
Player = Callable[[View, Sequence[Event], Cards, Random], Action]


def bot(level: BotLevel) -> Player:
    # With no time the expert draws one batch of deals, the same on any machine.
    return lambda view, events, _, chance: choose(
        level, view, events, chance.getrandbits(63), seconds=0
    )


club = bot("club")


def _hand(view: View) -> Cards:
    assert view.hand
    return view.hand


def _suit(cards: Cards, suit: str | None) -> list[Card]:
    return [card for card in cards if card[1] == suit]


def _lowest(cards: Sequence[Card]) -> PlayCard:
    return PlayCard(min(cards, key=STRENGTH.__getitem__))


def habits(view: View, events: Sequence[Event], partners: Cards, chance: Random) -> Action:
    """Hearts with any two, a tap with any manille, and a lead from the shortest suit."""
    hand = view.hand or ()
    if view.phase == "choosing_trump" and len(_suit(hand, "H")) >= 2:
        return ChooseTrump("hearts")
    if view.phase in ("tapping", "double_tapping"):
        return Tap() if any(card[0] == "T" for card in hand) else Pass()
    if view.phase == "playing":
        return _lowest(min(filter(None, (_suit(hand, suit) for suit in SUITS)), key=len))
    return club(view, events, partners, chance)


def signals(tap_shows_it: bool) -> Player:
    """A tap, or else a pass, shows the manille of the first side suit, and partner acts on it."""

    def play(view: View, events: Sequence[Event], partners: Cards, chance: Random) -> Action:
        if view.phase not in ("tapping", "playing"):
            return club(view, events, partners, chance)
        assert view.trump and view.calls and view.you
        hand, side = _hand(view), [suit for suit in SUITS if suit != TRUMP_SUIT[view.trump]]
        partner, agreed = PARTNER[view.you], side[0]
        spoke = partner == view.calls.tapped_by or partner in view.calls.passed
        shown = spoke and (partner == view.calls.tapped_by) == tap_shows_it
        if view.phase == "tapping":
            return Tap() if shown or (f"T{agreed}" in hand) == tap_shows_it else Pass()
        wanted = [agreed] if shown else side[1:]
        return _lowest([card for card in hand if card[1] in wanted] or hand)

    return play


def _names(view: View, partners: Cards) -> Action:
    def together(call: ChooseTrump) -> int:
        trumps = trump_bits(call.trump)
        return sum(expected_count(bits(hand), trumps, ME) for hand in (_hand(view), partners))

    calls = [call for call in view.legal_actions if isinstance(call, ChooseTrump)]
    return max(calls, key=together)


def _names_the_longest(view: View, partners: Cards) -> Action:
    both = _hand(view) + partners
    return ChooseTrump(TRUMP_OF_SUIT[max(SUITS, key=lambda suit: len(_suit(both, suit)))])


def _taps(view: View, partners: Cards) -> Action:
    assert view.trump
    both = _hand(view) + partners
    trumps = _suit(both, TRUMP_SUIT[view.trump])
    strength = sum(POINTS[card] for card in both) + 3 * len(trumps)
    return Tap() if strength >= (42 if trumps else 35) else Pass()


def _leads(view: View, partners: Cards) -> Action | None:
    """To partner's manille, or to a suit that partner can cut."""
    assert view.trump
    trump = TRUMP_SUIT[view.trump]
    side = [card for card in _hand(view) if card[1] != trump]
    to_manille = [card for card in side if f"T{card[1]}" in partners]
    to_cut = [card for card in side if _suit(partners, trump) and not _suit(partners, card[1])]
    return _lowest(cards) if (cards := to_manille or to_cut) else None


_PEEKS: dict[str, tuple[tuple[str, ...], Callable[[View, Cards], Action | None]]] = {
    "trump": (("choosing_trump",), _names),
    "longest": (("choosing_trump",), _names_the_longest),
    "taps": (("tapping", "double_tapping"), _taps),
    "lead": (("playing",), _leads),
}


def cheat(*uses: str, share: float = 1) -> Player:
    """`club`, but it looks at its partner's hand for that `share` of these decisions."""

    def play(view: View, events: Sequence[Event], partners: Cards, chance: Random) -> Action:
        for phases, peek in (_PEEKS[use] for use in uses):
            if view.phase in phases and chance.random() < share:
                return peek(view, partners) or club(view, events, partners, chance)
        return club(view, events, partners, chance)

    return play
