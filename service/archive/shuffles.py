"""The check of a player's luck, made on all the shuffles of an installation."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from manille.domain.chain import Entry
from manille.domain.luck import HANDS_WITH, Comparison, Holdings, Measure, compare, holdings_of
from manille.domain.openings import Openings
from manille.domain.seats import clockwise_from

# A deal's four hands always add up to the whole pack, so each place is followed by itself.
PLACES = ("dealer", "dealer's left", "dealer's partner", "dealer's right")
LEVEL = 0.001


@dataclass
class Shuffles:
    held: dict[str, Holdings] = field(default_factory=lambda: dict.fromkeys(PLACES, Holdings()))

    @property
    def deals(self) -> int:
        return self.held["dealer"].deals

    def add_game(self, entries: Iterable[Entry]) -> None:
        """Only for a game that has ended: the totals of a small database would show its cards."""
        openings = Openings()
        for entry in entries:
            if opening := openings.take(entry.event()):
                for place, seat in zip(PLACES, clockwise_from(opening.dealer), strict=True):
                    self.held[place] = self.held[place].plus(holdings_of(opening.hands[seat]))

    def compared(self) -> dict[str, dict[Measure, Comparison]]:
        return {
            place: {measure: compare(held, measure) for measure in HANDS_WITH}
            for place, held in self.held.items()
        }

    def p_value(self) -> float:
        """Of the figure that is furthest out, allowing for their number and for both sides."""
        chances = [each.chance for row in self.compared().values() for each in row.values()]
        return min(1.0, 2 * len(chances) * min(chances))
