"""A player's statistics."""

from manille.domain.cards import TRUMPS
from manille.domain.seats import TEAM
from manille.infra.db.database import Database
from manille.infra.stores import listings
from manille.service.history.schemas import GameTally, Statistics, Tally, TrumpTally


async def statistics_of(database: Database, player: str) -> Statistics:
    results = await listings.results_of(database, player)
    trumps = {trump: Tally() for trump in TRUMPS}
    stats = Statistics(
        games=GameTally(
            sum(results.values()), *[results.get(r, 0) for r in ("won", "lost", "drawn")]
        ),
        deals=Tally(),
        as_dealer=Tally(),
        points_as_dealer=0,
        trumps=[TrumpTally(trump, tally) for trump, tally in trumps.items()],
        blind_calls=Tally(),
        taps=Tally(),
        double_taps=Tally(),
    )
    for row in await listings.deals_of(database, player):
        seat, dealer, trump, blind, tapped, double_tapped, sign, deals, points, balance = row
        side, dealt = 1 if TEAM[seat] == TEAM[dealer] else -1, seat == dealer
        stats.points_as_dealer += int(points) * dealt
        for tally, applies in (
            (stats.deals, True),
            (stats.as_dealer, dealt),
            (trumps[trump], dealt),
            (stats.blind_calls, dealt and blind),
            (stats.taps, tapped),
            (stats.double_taps, double_tapped),
        ):
            if applies:
                tally.deals += deals
                tally.won += deals * (sign == side)
                tally.lost += deals * (sign == -side)
                tally.balance += int(balance) * side
    return stats
