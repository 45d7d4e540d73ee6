"""Which cards may be played: each obligation narrows the hand in turn."""

from collections.abc import Callable

from msgspec import Struct

from manille.domain.cards import TRUMP_SUIT, Card, Cards, Trump
from manille.domain.refusal import Refusal
from manille.domain.rules import Rules
from manille.domain.seats import LEFT, TEAM
from manille.domain.sentences import Sentence, say
from manille.domain.tricks import Trick, beats, holder

_DUTY: dict[str, Callable[[Cards], Sentence]] = {
    "must_follow_suit": lambda cards: say(
        "card.must_follow_suit", "You must follow suit: play {cards}", cards=cards
    ),
    "must_beat": lambda cards: say(
        "card.must_beat", "You must beat the card that holds the trick: play {cards}", cards=cards
    ),
    "must_cut": lambda cards: say(
        "card.must_cut", "You must cut with a trump: play {cards}", cards=cards
    ),
    "must_overcut": lambda cards: say(
        "card.must_overcut", "You must overcut with a higher trump: play {cards}", cards=cards
    ),
    "must_not_undercut": lambda cards: say(
        "card.must_not_undercut",
        "You may not undercut with a lower trump: play {cards}",
        cards=cards,
    ),
}


class _Turn(Struct, gc=False):
    """What a player looks at before choosing a card."""

    rules: Rules
    trump: Trump
    led: str
    best: Card
    opponent_holds: bool
    can_follow: bool

    def is_trump(self, card: Card) -> bool:
        return card[1] == TRUMP_SUIT[self.trump]

    def takes(self, card: Card) -> bool:
        return beats(card, self.best, self.trump)


# The refusal's code and the cards kept, or None where the obligation does not apply.
_Narrowed = tuple[str, list[Card]] | None


def _follow_suit(turn: _Turn, cards: list[Card]) -> _Narrowed:
    return "must_follow_suit", [card for card in cards if card[1] == turn.led]


def _beat_in_suit(turn: _Turn, cards: list[Card]) -> _Narrowed:
    if turn.rules.must_beat and turn.opponent_holds:
        return "must_beat", [card for card in cards if turn.takes(card)]
    return None


def _take_from_opponent(turn: _Turn, cards: list[Card]) -> _Narrowed:
    if turn.opponent_holds:
        code = "must_overcut" if turn.is_trump(turn.best) else "must_cut"
        return code, [card for card in cards if turn.takes(card)]
    return None


def _do_not_undercut(turn: _Turn, cards: list[Card]) -> _Narrowed:
    if turn.rules.undercut == "forbidden":
        return "must_not_undercut", [c for c in cards if turn.takes(c) or not turn.is_trump(c)]
    return None


def _cut_regardless(turn: _Turn, cards: list[Card]) -> _Narrowed:
    if turn.rules.undercut == "required" if turn.opponent_holds else turn.rules.must_cut_partner:
        return "must_cut", [card for card in cards if turn.is_trump(card)]
    return None


_WHEN_ABLE_TO_FOLLOW = (_follow_suit, _beat_in_suit)
_WHEN_UNABLE = (_take_from_opponent, _do_not_undercut, _cut_regardless)


def _steps(hand: Cards, trick: Trick, trump: Trump, rules: Rules) -> list[tuple[str, list[Card]]]:
    """The obligations that bind, in order, each with the cards that it leaves."""
    if not trick:
        return []
    led, best = trick[0].card[1], holder(trick, trump)
    opponent_holds = TEAM[best.seat] != TEAM[LEFT[trick[-1].seat]]
    turn = _Turn(rules, trump, led, best.card, opponent_holds, led in "".join(hand))
    cards, steps = list(hand), []
    for obligation in _WHEN_ABLE_TO_FOLLOW if turn.can_follow else _WHEN_UNABLE:
        step = obligation(turn, cards)
        if step and step[1]:
            steps.append(step)
            cards = step[1]
    return steps


def playable(hand: Cards, trick: Trick, trump: Trump, rules: Rules) -> Cards:
    """The cards of `hand` that the next player may put on `trick`."""
    steps = _steps(hand, trick, trump, rules)
    return tuple(steps[-1][1]) if steps else hand


def barred(hand: Cards, trick: Trick, trump: Trump, rules: Rules) -> dict[Card, str]:
    """Each card of `hand` that may not be played, with the code that `check_card` would give."""
    steps = _steps(hand, trick, trump, rules)
    return {card: code for card in hand for code, kept in reversed(steps) if card not in kept}


def check_card(card: Card, hand: Cards, trick: Trick, trump: Trump, rules: Rules) -> None:
    """Refuse `card` with the first obligation that drops it."""
    if card not in hand:
        raise Refusal(
            "card_not_in_hand", say("card.not_in_hand", "You do not hold {card}", card=card)
        )
    steps = _steps(hand, trick, trump, rules)
    for code, kept in steps:
        if card not in kept:
            raise Refusal(code, _DUTY[code](tuple(steps[-1][1])))
