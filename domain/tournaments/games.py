"""Between an online tournament and its games: how each is laid, and what its end means."""

from collections.abc import Iterable, Sequence

from manille.domain.events import DealScored, Event, GameCreated, Hands, TournamentGame
from manille.domain.evolve import replay
from manille.domain.game import Game
from manille.domain.seats import SEATS, TEAM, BotLevel
from manille.domain.table import call_time, create_game, take_seat
from manille.domain.tournaments import tallies
from manille.domain.tournaments.duplicate import deals_of, first_dealer
from manille.domain.tournaments.events import GameScored
from manille.domain.tournaments.tournament import Match, Round, Tournament

FILLER: BotLevel = "club"


def boards(state: Tournament, round: Round, leg: int) -> Sequence[Hands]:
    return deals_of(state, round, leg) if state.created.duplicate else ()


def game_created(
    tournament_id: str,
    state: Tournament,
    round: Round,
    match: Match,
    deals: Sequence[Hands],
    *,
    secret: str,
    salt: str,
) -> GameCreated:
    """`deals` are the `boards` of its leg. It has no creator, so no player can run its table."""
    created, players = state.created, state.players_at(match)
    closed = created.duplicate or created.visibility == "private"
    return create_game(
        created.rules,
        secret=secret,
        salt=salt,
        first_dealer=first_dealer(round, match.leg),
        deals=deals,
        visibility="private" if closed else "unlisted",
        app=created.app,
        turn_seconds=created.turn_seconds,
        invited=list(players.values()),
        reserved=players,
        absence="stand_in",
        tournament=TournamentGame(
            id=tournament_id,
            round=round.number,
            number=match.number,
            drawn=created.format != "pairs",
            duplicate=created.duplicate,
        ),
    )


def opening(created: GameCreated, *, after_the_bell: bool) -> list[Event]:
    """A game's first events: the bots sit down at once, and the players when they come."""
    events: list[Event] = [created]
    if after_the_bell:
        events += call_time(replay(events))
    for seat in SEATS:
        if seat not in (created.reserved or {}):
            events += take_seat(replay(events), seat, bot=FILLER)
    return events


def result_of(game: Game, hash: str, events: Iterable[Event]) -> GameScored:
    """Of a tournament's game that has ended. `hash` is that of its last entry."""
    place, ended = game.created.tournament, game.ended
    assert place and ended
    awards = [event.awarded for event in events if isinstance(event, DealScored)]
    return GameScored(
        round=place.round,
        number=place.number,
        score=game.score,
        conceded_by=TEAM[ended.seat] if ended.reason == "conceded" and ended.seat else None,
        void=game.status != "finished",
        hash=hash,
        balances=tuple(a.north_south - a.east_west for a in awards) if place.duplicate else (),
    )


def is_open(state: Tournament, round: int) -> bool:
    """Whether others may look at that round's games, which in duplicate play wait for its end."""
    playing = state.in_play
    return not (state.created.duplicate and playing and playing.number == round)


def as_shown(state: Tournament) -> Tournament:
    """For the standings, which must not yet count the results of a duplicate round in play."""
    round = state.in_play
    if round and not is_open(state, round.number):
        for match in round.matches:
            if match.result:
                state = tallies.count(state, match, match.result, -1)
    return state
