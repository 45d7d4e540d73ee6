"""A scored deal, card by card, against perfect play with open cards."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from manille.bots.extra import need_solver
from manille.bots.memory import cards_played
from manille.domain.cards import TRUMP_OF_SUIT, TRUMPS, Card, Cards, Trump
from manille.domain.events import CardPlayed, DealScored, Dealt, Event, Hands, TrumpChosen
from manille.domain.rules import Rules
from manille.domain.scoring import trick_value
from manille.domain.seats import NOTHING, SEATS, TEAM, ByTeam, Seat
from manille.domain.tricks import Play, Trick

HINDSIGHT = (
    "This is hindsight with open cards: the values assume that all four players see every hand "
    "and play perfectly. A card that cost points may still have been the best guess."
)


class AnalysedCard(Struct, frozen=True):
    """A card as played, against the best that its player could have done."""

    seat: Seat
    card: Card
    value: Annotated[
        int, Meta(description="This team's final count if all play perfectly after this card.")
    ]
    best_value: Annotated[int, Meta(description="The same for the best legal card.")]
    best_cards: Annotated[Cards, Meta(description="Every legal card that reaches `best_value`.")]


class AnalysedTrump(Struct, frozen=True):
    """What a trump was worth to the dealer, with the opening lead left where it was."""

    trump: Trump
    value: Annotated[
        int, Meta(description="The final count of the dealer's team if all play perfectly.")
    ]


class Analysis(Struct, frozen=True):
    """A scored deal against perfect play. This is hindsight with open cards."""

    deal: int
    dealer: Seat
    trump: Annotated[Trump, Meta(description="What was named or turned.")]
    points: Annotated[ByTeam, Meta(description="The count as played.")]
    trumps: Annotated[list[AnalysedTrump], Meta(description="Each trump that the rules allow.")]
    cards: Annotated[list[AnalysedCard], Meta(description="In the order played.")]
    note: str
    named_by: Annotated[Seat | None, Meta(description="Null if a card was turned.")] = None
    turned_card: Annotated[Card | None, Meta(description="Null if trump was named.")] = None


def analyse(rules: Rules, events: Sequence[Event]) -> Analysis:
    """`events` are one scored deal's, from its Dealt to its DealScored."""
    if not (events and isinstance(events[0], Dealt) and isinstance(events[-1], DealScored)):
        raise ValueError("Analysis needs one deal's events, from its Dealt to its DealScored")
    need_solver()
    dealt, scored, played = events[0], events[-1], cards_played(events)
    if dealt.turned_card:
        trump, named_by = TRUMP_OF_SUIT[dealt.turned_card[1]], None
    else:
        trump, named_by = next((e.trump, e.seat) for e in events if isinstance(e, TrumpChosen))
    hands = {seat: tuple(each.card for each in played if each.seat == seat) for seat in SEATS}
    return Analysis(
        deal=dealt.deal,
        dealer=dealt.dealer,
        trump=trump,
        points=scored.points,
        trumps=list(_trumps(rules, hands, played[0].seat, dealt.dealer)),
        cards=list(_cards(rules, hands, trump, played)),
        note=HINDSIGHT,
        named_by=named_by,
        turned_card=dealt.turned_card,
    )


def _trumps(rules: Rules, hands: Hands, leader: Seat, dealer: Seat) -> Iterator[AnalysedTrump]:
    from manille.bots.solver import solve

    for trump in TRUMPS:
        if rules.no_trump or trump != "no_trump":
            yield AnalysedTrump(trump, solve(rules, trump, hands, leader).of(TEAM[dealer]))


def _cards(
    rules: Rules, hands: Hands, trump: Trump, played: list[CardPlayed]
) -> Iterator[AnalysedCard]:
    from manille.bots.solver import card_values

    hands, counted = dict(hands), NOTHING
    trick: Trick = ()
    for each in played:
        seat, card = each.seat, each.card
        to_come = card_values(rules, trump, hands, seat, trick)
        best, so_far = max(to_come.values()), counted.of(TEAM[seat])
        best_cards = tuple(other for other, value in to_come.items() if value == best)
        yield AnalysedCard(seat, card, so_far + to_come[card], so_far + best, best_cards)
        hands[seat] = tuple(other for other in hands[seat] if other != card)
        trick = (*trick, Play(seat, card))
        if each.trick_winner:
            counted, trick = counted.plus(TEAM[each.trick_winner], trick_value(rules, trick)), ()
