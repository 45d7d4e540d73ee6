"""The next deal: prepared, or else shuffled."""

from manille.domain.canonical import seal_of
from manille.domain.cards import DECK
from manille.domain.events import Dealt, Hands, SealedDeal
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.seats import LEFT, SEATS
from manille.domain.sentences import say
from manille.domain.shuffle import deal_out, deal_salt
from manille.domain.tricks import TRICKS_IN_A_DEAL


def next_deal(game: Game) -> Dealt:
    secrets = game.created.sealed
    assert secrets, "dealing needs the game's sealed secret"
    number = game.deals_dealt + 1
    dealer = LEFT[game.last_deal.dealer] if game.last_deal else game.created.first_dealer
    if number <= len(secrets.deals):
        hands = secrets.deals[number - 1]
    else:
        cuts = [game.seats[seat].cut or "" for seat in SEATS]
        hands = deal_out(game.rulebook.shuffled(secrets.secret, cuts, number), dealer)
    sealed = SealedDeal(deal_salt(secrets.secret, number), hands)
    turned = hands[dealer][-1] if game.rules.turned_card else None
    return Dealt(number, dealer, seal_of(sealed), sealed, turned)


def check_hands(hands: Hands, name: str) -> None:
    """Refuse hands that are not one whole deck, evenly dealt. `name` says which deal it is."""
    unseen = set(DECK)
    for seat in SEATS:
        hand = hands.get(seat, ())
        if len(hand) != TRICKS_IN_A_DEAL:
            raise Refusal(
                "invalid_request",
                say(
                    "deals.hand_size",
                    "{field}: {seat} needs {size} cards, not {given}",
                    field=name,
                    seat=seat,
                    size=TRICKS_IN_A_DEAL,
                    given=len(hand),
                ),
            )
        for card in hand:
            if card not in DECK:
                raise Refusal(
                    "invalid_request",
                    say("deals.no_card", "{field}: {text} is not a card", field=name, text=card),
                )
            if card not in unseen:
                raise Refusal(
                    "invalid_request",
                    say(
                        "deals.card_twice", "{field}: {card} is dealt twice", field=name, card=card
                    ),
                )
            unseen.remove(card)
