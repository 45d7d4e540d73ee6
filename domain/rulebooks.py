"""Each version of the rules, by the number that a game records as `rules_version`.

A house rule is an option and needs no new version. A version is for a change to games that asked
for nothing: its rulebook is the last one with a function replaced, and the old function stays.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from manille.domain import obligations, scoring, shuffle
from manille.domain.cards import Card, Cards, Trump
from manille.domain.newer import NewerVersion
from manille.domain.rules import Rules
from manille.domain.scoring import Calls, Factor
from manille.domain.seats import ByTeam
from manille.domain.tricks import Trick


class Rulebook(Struct, frozen=True):
    """How the cards are shuffled, played and scored."""

    shuffled: Callable[[str, Sequence[str], int], list[Card]]
    playable: Callable[[Cards, Trick, Trump, Rules], Cards]
    check_card: Callable[[Card, Cards, Trick, Trump, Rules], None]
    trick_value: Callable[[Rules, Trick], int]
    factors: Callable[[Rules, Calls | None, int], tuple[Factor, ...]]
    award: Callable[[Rules, ByTeam, ByTeam, int], ByTeam]
    barred: Callable[[Cards, Trick, Trump, Rules], dict[Card, str]]


RULEBOOKS = {
    1: Rulebook(
        shuffle.shuffled,
        obligations.playable,
        obligations.check_card,
        scoring.trick_value,
        scoring.factors,
        scoring.award,
        obligations.barred,
    ),
}


def rulebook(rules_version: int) -> Rulebook:
    try:
        return RULEBOOKS[rules_version]
    except KeyError:
        raise NewerVersion(f"rules_version {rules_version}") from None
