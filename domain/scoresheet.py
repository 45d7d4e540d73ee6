"""The US and THEM chart: a row for each scored deal."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from manille.domain.events import DealScored, Event
from manille.domain.evolve import evolve
from manille.domain.game import NO_GAME, Game, ScoredDeal
from manille.domain.seats import OTHER_TEAM, TEAM, TEAMS, Seat, Team


class Column(Struct, frozen=True):
    """One team's side of the chart. `label` is US or THEM, or the team's name for a spectator."""

    label: str
    team: Team
    total: int


class ScoreSheet(Struct, frozen=True):
    """The chart. A player's own team has the first column."""

    target: int
    columns: list[Column]
    rows: list[ScoredDeal]
    winner: Team | None


def states(events: Iterable[Event]) -> Iterator[tuple[Event, Game]]:
    """Each event, with the game as it stood after it."""
    game = NO_GAME
    for event in events:
        game = evolve(game, event)
        yield event, game


def score_sheet(events: Iterable[Event], reader: Seat | None) -> ScoreSheet:
    game, rows = NO_GAME, []
    for event, game in states(events):
        if isinstance(event, DealScored) and game.last_deal:
            rows.append(game.last_deal)
    labels: dict[Team, str] = {team: team for team in TEAMS}
    if reader:
        labels = {TEAM[reader]: "US", OTHER_TEAM[TEAM[reader]]: "THEM"}
    columns = [Column(label, team, game.score.of(team)) for team, label in labels.items()]
    return ScoreSheet(game.rules.target, columns, rows, game.ended.winner if game.ended else None)
