"""A pair's bets, added up to a p-value that holds however often it is read.

Each *account* starts at 1 and stakes a fixed share of itself on one kind of decision. Against an
honest pair none grows on average, nor does a weighted mean of them. Bets of one deal are about the
same cards, so their accounts are averaged; a pair either deals or defends, so those two means can
be multiplied. By Ville's inequality that product ever reaches 1/p with a chance of at most p.
"""

from collections.abc import Iterable, Mapping
from math import exp, log

from msgspec import Struct

from manille.domain.fairplay.bets import Bet, Decision

STAKES = (0.1, 0.3, 0.6, 0.85)  # the small ones find a pair that cheats now and then
# What is left of each side's weight is never staked, so honest leads cannot hide crooked trumps.
DEALING: Mapping[Decision, float] = {"trump": 0.75, "double_tap": 0.05}
DEFENDING: Mapping[Decision, float] = {"tap": 0.25, "second_tap": 0.05, "lead": 0.3}
LEVEL = 0.01  # the most that the chance may be of a list flagging any honest pair

_SMALLEST = 1e-300  # a p-value is never 0

Accounts = dict[Decision, list[float]]  # the log of each, by stake


class Ledger(Struct, frozen=True):
    accounts: Accounts = {}
    peak: float = 0.0  # the log of the most that they were worth at the end of a game

    @property
    def p_value(self) -> float:
        return max(exp(-self.peak), _SMALLEST)

    def after(self, game: Accounts) -> "Ledger":
        accounts = _added(self.accounts, game.items())
        worth = _mean(accounts, DEALING) + _mean(accounts, DEFENDING)
        return Ledger(accounts, max(self.peak, worth))


def accounts_after(accounts: Accounts, bets: Iterable[Bet]) -> Accounts:
    gains = [(bet.decision, [log(1 - s + s * bet.odds) for s in STAKES]) for bet in bets]
    return _added(accounts, gains)


def is_flagged(p_value: float, pairs_tested: int) -> bool:
    """Bonferroni's correction, which holds although pairs share players and deals."""
    return p_value * pairs_tested <= LEVEL


def _added(accounts: Accounts, gains: Iterable[tuple[Decision, list[float]]]) -> Accounts:
    accounts = accounts.copy()
    for decision, gain in gains:
        before = accounts.get(decision, [0.0] * len(STAKES))
        accounts[decision] = [old + new for old, new in zip(before, gain, strict=True)]
    return accounts


def _mean(accounts: Accounts, weights: Mapping[Decision, float]) -> float:
    terms = [log(1 - sum(weights.values()))]
    for decision, weight in weights.items():
        held = accounts.get(decision, [0.0] * len(STAKES))
        terms += [log(weight / len(STAKES)) + each for each in held]
    top = max(terms)
    return top + log(sum(exp(term - top) for term in terms))
