"""Real tournaments for Schemathesis to aim at."""

from functools import cache

from tests.harness import ok
from tests.service.tournaments.evenings import Evening

# What no schema can say about a request to a tournament.
BEYOND_SCHEMAS = (
    r"|finals: |Duplicate play is online|is no entrant|, not both|Give either|Give the entrant's"
    r"|Each of a list|A swap needs|A substitute is|Only players themselves cut|cannot go with"
)


@cache
def tournament_ids(api, organiser, operation, batch):
    """A tournament that suits the operation, anew for each `batch`, and its path's other ids."""
    evening = Evening(api, 4, organiser, rounds=1, round_minutes=25, season="2026")
    if operation != "draw_round":
        evening.draw()
    if operation in ("stream_tournament", "get_tournament_record", "get_season"):
        ok(evening.score(1, 1))
    ids = {"tournament_id": evening.id, "entrant_id": "e1", "round": 1, "number": 1}
    return ids | {"player_id": "nobody"}
