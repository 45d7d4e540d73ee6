"""How often `manille fairplay` suspects simulated pairs. It is seeded, and measures no time."""

import argparse
from collections.abc import Iterator
from random import Random
from statistics import median
from typing import NamedTuple

from bench.fairplay_pairs import Player, bot, cheat, club, habits, signals
from manille.domain import NO_GAME, SEATS, Event, Rules, create_game, decide, evolve, view
from manille.domain.cards import DECK
from manille.domain.events import CardPlayed, Dealt, SealedDeal, SeatTaken
from manille.domain.fairplay.cases import Case, Pair, add_deal
from manille.domain.fairplay.ledger import Ledger
from manille.domain.openings import Opening, Openings
from manille.domain.rules import house_rules
from manille.domain.seats import PARTNER, TEAM
from manille.domain.shuffle import deal_out

DEALS_IN_A_GAME = 10
US, THEM = ("north", "south"), ("east", "west")
FULL, BASIC, FRENCH = house_rules("full"), house_rules("basic"), house_rules("french")
EN_FACE = house_rules("full", en_face=True)
CHEAT = cheat("trump", "taps", "lead")


class Row(NamedTuple):
    label: str
    player: Player
    pairs: int
    rules: Rules = FULL
    opponents: Player | None = None  # else the same kind, and both pairs of a table count


ROWS = {
    "cheat": Row("Sees partner's hand", CHEAT, 200, opponents=club),
    "longest": Row("The same, only to name the longest joint suit", cheat("longest"), 200),
    "half": Row(
        "The same, in half of its decisions", cheat("trump", "taps", "lead", share=0.5), 200
    ),
    "taps": Row("The same, only to tap", cheat("taps"), 200),
    "lead": Row("The same, only to lead", cheat("lead"), 200),
    "lead-basic": Row("The same, only to lead, under `basic`", cheat("lead"), 200, BASIC),
    "french": Row("Sees partner's hand, under `french`", CHEAT, 200, FRENCH),
    "easy": Row("Honest `easy`", bot("easy"), 2000),
    "club": Row("Honest `club`", club, 2000),
    "habits": Row("Honest, with habits", habits, 2000),
    "tap-signal": Row("Honest, and a tap shows an agreed manille", signals(True), 1000),
    "pass-signal": Row("Honest, and a pass shows it", signals(False), 1000),
    "en-face": Row("Honest `club`, with `en_face`", club, 1000, EN_FACE),
    "turned": Row("Honest `club`, under `french`", club, 1000, FRENCH),
    "victims": Row("Honest `club`, against a pair that cheats", club, 1000, opponents=CHEAT),
    "expert": Row("Honest `expert`", bot("expert"), 200),
}


def openings(rules: Rules, ours: Player, theirs: Player, chance: Random) -> Iterator[Opening]:
    """Deal after deal, played through the domain as far as the first lead."""
    table, reader = NO_GAME, Openings()
    seated: list[Event] = [SeatTaken(seat, player=seat) for seat in SEATS]
    for laid in [create_game(rules, secret="00", salt="00"), *seated]:
        table = evolve(table, laid)
        reader.take(laid)
    while True:
        for dealer in SEATS:
            hands = deal_out(chance.sample(DECK, len(DECK)), dealer)
            turned = hands[dealer][-1] if rules.turned_card else None
            dealt = Dealt(1, dealer, "", SealedDeal("", hands), turned)
            game = evolve(table, dealt)
            reader.take(dealt)
            events: list[Event] = [Dealt(1, dealer, "", None, turned)]
            while not isinstance(events[-1], CardPlayed):
                seat = game.turn
                assert seat
                player = ours if TEAM[seat] == "north_south" else theirs
                action = player(view(game, seat), events, hands[PARTNER[seat]], chance)
                [event] = decide(game, seat, action)
                game = evolve(game, event)
                events.append(event)
                if opening := reader.take(event):
                    yield opening


def p_values(row: Row, deals: int, seed: str) -> list[float]:
    found: list[float] = []
    source = openings(row.rules, row.player, row.opponents or row.player, Random(seed))
    while len(found) < row.pairs:
        ledgers = dict.fromkeys([US] if row.opponents else [US, THEM], Ledger())
        for _ in range(deals // DEALS_IN_A_GAME):
            cases: dict[Pair, Case] = {}
            for _ in range(DEALS_IN_A_GAME):
                add_deal(cases, "", next(source))
            for pair, ledger in ledgers.items():
                ledgers[pair] = ledger.after(cases.get(pair, Case()).accounts)
        found += [ledger.p_value for ledger in ledgers.values()]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; by default all")
    parser.add_argument("--deals", type=int, default=100, help="that each pair plays")
    parser.add_argument("--pairs", type=int, help="in each row, instead of its own number")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    print("| Pair | Pairs | p < 0.01 | p < 0.05 | Median p |\n|---|---|---|---|---|")
    for name in args.rows or ROWS:
        row = ROWS[name]._replace(pairs=args.pairs or ROWS[name].pairs)
        found = p_values(row, args.deals, f"{args.seed} {name}")
        under = [f"{sum(p < level for p in found) / len(found):.1%}" for level in (0.01, 0.05)]
        cells = [row.label, f"{len(found):,}", *under, f"{median(found):.1g}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
