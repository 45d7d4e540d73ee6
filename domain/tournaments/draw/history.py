"""What earlier rounds mean for the next draw. People are numbered by their place in a list."""

from collections.abc import Sequence
from itertools import permutations

from manille.domain.tournaments.draw.lot import Lot
from manille.domain.tournaments.tournament import Round


class History:
    def __init__(self, ids: Sequence[str], rounds: Sequence[Round]) -> None:
        self.ids = ids
        self.number = number = {id: place for place, id in enumerate(ids)}
        self.met = [[0] * len(ids) for _ in ids]
        self.partnered = [[0] * len(ids) for _ in ids]
        self.sat_out = [0] * len(ids)
        for round in rounds:
            for table in round.tables():
                for one, other in permutations([number[id] for id in table if id in number], 2):
                    self.met[one][other] += 1
            for match in round.matches:
                north, east, south, west = match.entrants
                for a, b in ((north, south), (east, west)):
                    if a in number and b in number:
                        self.partnered[number[a]][number[b]] += 1
                        self.partnered[number[b]][number[a]] += 1
            for id in round.sitting_out:
                if id in number:
                    self.sat_out[number[id]] += 1


def next_to_sit_out(sat_out: Sequence[int], how_many: int, lot: Lot) -> list[int]:
    """Nobody twice before everybody once."""
    if not how_many:
        return []
    return sorted(lot.shuffled(range(len(sat_out))), key=sat_out.__getitem__)[:how_many]
