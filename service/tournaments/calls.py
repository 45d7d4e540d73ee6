"""Where each player is expected now, which their own stream and their app are told."""

from manille.domain.tournaments.chain import TournamentSnapshot
from manille.service.home.rounds import RoundCall


def calls_of(snapshot: TournamentSnapshot) -> dict[str, RoundCall]:
    """By player: their table's latest game that has begun, or on paper its first."""
    state, id = snapshot.state, snapshot.id
    if state.status != "playing":
        return {}
    round = state.rounds[-1]
    calls = dict.fromkeys(round.sitting_out, RoundCall(id, round.number, None, None, None))
    for match in round.matches:
        for seat, entrant in match.seats.items():
            if match.game or entrant not in calls:
                calls[entrant] = RoundCall(id, round.number, match.table, seat, match.game)
    entrants = (each for each in state.entrants.values() if each.id in calls and not each.left)
    return {each.player: calls[each.id] for each in entrants if each.player}
