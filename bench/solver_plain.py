"""The baseline: bitboards, alpha-beta and a transposition table, in plain Python.

It has none of the solver's refinements: no move ordering, no equivalent cards, no null windows and
no bounds from sure points.
"""

from manille.bots.bits import NO_TRICK, TRICK_POINTS, Trick, after, legal

Hands = tuple[int, ...]


def solve(hands: Hands, trumps: int, options: int) -> int:
    """The count of the team that leads. `hands` go clockwise from the leader."""
    table: dict[tuple[int, int], tuple[int, int]] = {}
    per_trick = 1 if options & TRICK_POINTS else 0

    def from_lead(cards: int, leader: int, alpha: int, beta: int) -> int:
        if not cards:
            return 0
        least, most = table.get((cards, leader), (0, 68))
        if least >= beta or least == most:
            return least
        if most <= alpha:
            return most
        alpha, beta = max(alpha, least), min(beta, most)
        value = search(cards, leader, NO_TRICK, alpha, beta)
        table[cards, leader] = (value if value > alpha else least, value if value < beta else most)
        return value

    def search(cards: int, seat: int, trick: Trick, alpha: int, beta: int) -> int:
        theirs = seat & 1
        best = 68 if theirs else 0
        moves = legal(hands[seat] & cards, trick, trumps, options)
        while moves:
            card = moves & -moves
            moves ^= card
            then = after(trick, card, trumps)
            if then.size < 4:
                value = search(cards ^ card, seat + 1 & 3, then, alpha, beta)
            else:
                winner = seat + 1 + then.holder & 3
                won = 0 if winner & 1 else then.pot + per_trick
                value = won + from_lead(cards ^ card, winner, alpha - won, beta - won)
            if theirs:
                if value < best:
                    best, beta = value, min(beta, value)
            elif value > best:
                best, alpha = value, max(alpha, value)
            if alpha >= beta:
                break
        return best

    return from_lead(sum(hands), 0, -1, 69)
