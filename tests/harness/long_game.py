"""A game of as many deals as a test needs, in the notation."""

from functools import cache
from random import Random

from manille.domain import SEATS, ChooseTrump, PlayCard, house_rules, replay, view
from manille.domain.actions import Look, Pass
from manille.domain.cards import DECK, Card
from manille.domain.decide import decide
from manille.domain.table import create_game, take_seat


@cache
def long_game(deals: int) -> bytes:
    """One deal that ends 30-30 is passed round the table, so that nobody reaches the target."""
    hands, tricks = next(found for seed in range(9999) if (found := _tied_deal(Random(seed))))
    lines = ["North: Ann", "East: Bea", "South: Cor", "West: Dirk", "Rules: flemish"]
    for deal in range(deals):
        lines.append(f"Deal {deal + 1}")
        for place, hand in enumerate(hands):
            lines.append(f"{SEATS[(place + deal) % len(SEATS)]}: {' '.join(hand)}")
        lines += ["Calls: hearts", *(" ".join(trick) for trick in tricks)]
    return "\n".join(lines).encode()


def _tied_deal(random: Random) -> tuple[list[list[Card]], list[list[Card]]] | None:
    cards = random.sample(DECK, len(DECK))
    hands = [cards[place :: len(SEATS)] for place in range(len(SEATS))]
    deal = {seat: tuple(hand) for seat, hand in zip(SEATS, hands, strict=True)}
    game = replay(
        [create_game(house_rules("flemish"), secret="0" * 64, salt="0" * 64, deals=[deal])]
    )
    for seat in SEATS:
        game = replay(take_seat(game, seat), game)
    played: list[Card] = []
    while game.turn and not game.last_deal:
        legal = view(game, game.turn).legal_actions
        calls = [each for each in (Look(), ChooseTrump("hearts"), Pass()) if each in legal]
        action = calls[0] if calls else random.choice(legal)
        played += [action.card] if isinstance(action, PlayCard) else []
        game = replay(decide(game, game.turn, action), game)
    if not game.last_deal or game.last_deal.points.leader():
        return None
    return hands, [
        played[place : place + len(SEATS)] for place in range(0, len(played), len(SEATS))
    ]
