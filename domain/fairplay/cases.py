"""What one game says about each pair of partners in it."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from manille.domain.cards import Card, Cards, Trump, in_order
from manille.domain.events import CardPlayed, Passed
from manille.domain.fairplay.bets import Bet, Decision, bets_on, trump_of
from manille.domain.fairplay.ledger import Accounts, accounts_after
from manille.domain.openings import Opening
from manille.domain.seats import PARTNER, Seat

DEALS_SHOWN = 5

Pair = tuple[str, str]  # in the order of their ids


class TellingDeal(Struct, frozen=True):
    """A choice that suited the partner's hidden hand."""

    game: str
    deal: int
    player: Annotated[str, Meta(description="Who chose.")]
    seat: Seat
    decision: Annotated[
        Decision, Meta(description="`second_tap` is a tap after the partner's pass.")
    ]
    trump: Annotated[
        Trump | None, Meta(description="Null where the choice was to let the partner name it.")
    ]
    card: Annotated[Card | None, Meta(description="The card that was led, for a `lead`.")]
    hand: Cards
    partner_hand: Cards
    weight: Annotated[
        float,
        Meta(description="How many times better the choice suits that hand than an average one."),
    ]


class Case(Struct):
    """`deals` counts those in which a choice of the pair was tested."""

    deals: int = 0
    accounts: Accounts = {}
    evidence: list[TellingDeal] = []


def heaviest(deals: Iterable[TellingDeal]) -> list[TellingDeal]:
    return sorted(deals, key=lambda deal: -deal.weight)[:DEALS_SHOWN]


def add_deal(cases: dict[Pair, Case], game_id: str, opening: Opening) -> None:
    present = {seat: who for seat, who in opening.players.items() if seat not in opening.away}
    for seat, player in present.items():
        partner = present.get(PARTNER[seat])
        if partner and player < partner and (bets := bets_on(opening, (seat, PARTNER[seat]))):
            case = cases.setdefault((player, partner), Case())
            case.deals += any(bet.choice for bet in bets)
            case.accounts = accounts_after(case.accounts, bets)
            best = max(bets, key=lambda bet: bet.odds)
            if round(best.odds, 2) > 1:
                case.evidence = heaviest([*case.evidence, _told(game_id, opening, best)])


def _told(game_id: str, opening: Opening, bet: Bet) -> TellingDeal:
    return TellingDeal(
        game=game_id,
        deal=opening.deal,
        player=opening.players[bet.seat],
        seat=bet.seat,
        decision=bet.decision,
        trump=None if isinstance(bet.choice, Passed) else trump_of(opening),
        card=bet.choice.card if isinstance(bet.choice, CardPlayed) else None,
        hand=in_order(opening.hands[bet.seat]),
        partner_hand=in_order(opening.hands[PARTNER[bet.seat]]),
        weight=round(bet.odds, 2),
    )
