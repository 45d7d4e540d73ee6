"""The start of each shuffled deal: the hands, and all that happened up to the first lead."""

from msgspec import Struct

from manille.domain.cards import Card
from manille.domain.events import (
    BotTookOver,
    CardPlayed,
    Dealt,
    Event,
    GameCreated,
    GameEnded,
    Hands,
    SeatAway,
    SeatBack,
    SeatLeft,
    SeatTaken,
)
from manille.domain.rules import Rules
from manille.domain.seats import Seat


class Opening(Struct, frozen=True):
    deal: int
    dealer: Seat
    rules: Rules
    hands: Hands
    turned_card: Card | None
    players: dict[Seat, str]  # as the cards were dealt
    away: frozenset[Seat]
    events: list[Event]  # after the deal, through the first lead or the game's end


class Openings:
    """Takes a game's events in turn, with their secrets. It is much cheaper than a replay.

    A deal that was cut short counts too: people concede because of their cards.
    """

    def __init__(self) -> None:
        self._created: GameCreated | None = None
        self._players: dict[Seat, str] = {}
        self._away: frozenset[Seat] = frozenset()
        self._open: Opening | None = None

    def take(self, event: Event) -> Opening | None:
        """The opening that this event completes, if any."""
        if opening := self._open:
            opening.events.append(event)
        match event:
            case CardPlayed() | GameEnded():
                self._open = None
                return opening
            case Dealt():
                self._open = self._opened(event)
            case GameCreated():
                self._created = event
            case SeatTaken(seat, player) if player:
                self._players = self._players | {seat: player}
            case SeatLeft(seat) | BotTookOver(seat):
                self._players = {at: who for at, who in self._players.items() if at != seat}
            case SeatAway(seat):
                self._away |= {seat}
            case SeatBack(seat):
                self._away -= {seat}
        return None

    def _opened(self, dealt: Dealt) -> Opening | None:
        created = self._created
        assert created and dealt.sealed, "this needs the game from its start, and the sealed hands"
        if created.origin == "typed_in" or dealt.deal <= created.prepared:
            return None
        return Opening(
            dealt.deal,
            dealt.dealer,
            created.rules,
            dealt.sealed.hands,
            dealt.turned_card,
            self._players,
            self._away,
            events=[],
        )
