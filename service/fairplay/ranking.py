"""The pairs, the most suspect first. The route and the command read the same rows."""

from collections.abc import AsyncGenerator

from manille.domain.fairplay.ledger import is_flagged
from manille.infra.db.database import Sql
from manille.infra.stores.fairplay import TOP, PairRow, Rank, rank_pairs
from manille.service.fairplay.schemas import RankedPair
from manille.service.fairplay.weighing import evidence_in

_IN_A_SLICE = 50


def rank_of(pair: RankedPair) -> Rank:
    player, partner = pair.players
    return pair.p_value, player, partner


async def ranked(
    sql: Sql, app: str | None, pairs_tested: int, after: Rank = TOP
) -> AsyncGenerator[list[RankedPair], None]:
    """In slices of under a millisecond."""
    while rows := await rank_pairs(sql, app, after, _IN_A_SLICE):
        pairs = [_shown(row, pairs_tested) for row in rows]
        after = rank_of(pairs[-1])
        yield pairs


def _shown(row: PairRow, pairs_tested: int) -> RankedPair:
    flagged = is_flagged(row.p_value, pairs_tested)
    players = [row.player_id, row.partner_id]
    return RankedPair(players, row.deals, row.p_value, flagged, evidence_in(row))
