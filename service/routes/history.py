"""Looking back at a game, and proving it."""

from manille.bots.analysis import Analysis
from manille.domain.review import OpenDeal
from manille.domain.scoresheet import ScoreSheet, score_sheet_csv
from manille.domain.times import format_time
from manille.domain.view import View
from manille.infra.stores.events import read_signing_keys
from manille.service.games.schemas import DealNumber, DealQuery, EventsQuery
from manille.service.history.schemas import EntryList, Record, SigningKey, SigningKeyList
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.http.replies import JSON, Reply, download
from manille.service.runtime.ids import Id

_UNREVEALED = "not_found not_revealed"


@operation("GET /v1/games/{game_id}/events", errors="not_found", answer=EntryList)
async def list_events(call: Call, game_id: Id, query: EventsQuery) -> Reply:
    """Read a game's entries.

    They are the same for every reader, and hold no hidden card. Skip event types that you do not
    know.
    """
    return Reply(await call.node.past.entries(await call.game(game_id), query.after, query.limit))


@operation("GET /v1/games/{game_id}/scoresheet", errors="not_found")
async def get_score_sheet(call: Call, game_id: Id) -> ScoreSheet:
    """Read the US and THEM chart.

    It has a row for each scored deal, with what was called and each factor. A spectator gets the
    teams' names instead of US and THEM.
    """
    return await call.node.past.score_sheet(await call.game(game_id), call.caller)


@operation("GET /v1/games/{game_id}/scoresheet.csv", errors="not_found", media_type="text/csv")
async def get_score_sheet_csv(call: Call, game_id: Id) -> Reply:
    """Download the chart as CSV.

    A player's name is always text, and never becomes a formula in a spreadsheet.
    """
    stream = await call.game(game_id)
    sheet = await call.node.past.score_sheet(stream, call.caller)
    text = score_sheet_csv(sheet, await call.node.viewer.names(stream))
    return download(text.encode(), b"text/csv; charset=utf-8", f"manille-{game_id}.csv")


@operation("GET /v1/games/{game_id}/deals/{deal}", errors=_UNREVEALED)
async def get_deal(call: Call, game_id: Id, deal: DealNumber) -> OpenDeal:
    """Read a scored deal, trick by trick, with all four hands open.

    It can be read while the game goes on.
    """
    return await call.node.past.deal(await call.game(game_id), deal)


@operation("GET /v1/games/{game_id}/analysis", errors=_UNREVEALED, answer=Analysis)
async def analyse_deal(call: Call, game_id: Id, query: DealQuery) -> Reply:
    """Hold each card of a scored deal against perfect play.

    This is hindsight with open cards: a costly card may have been the best guess. It needs a
    server with the solver installed.
    """
    return Reply(await call.node.past.analysis(await call.game(game_id), query.deal))


@operation("GET /v1/games/{game_id}/record", errors=_UNREVEALED, answer=Record)
async def get_record(call: Call, game_id: Id) -> Reply:
    """Download the signed record of a game that has ended.

    It opens every seal, and `manille verify` checks it with no server.
    """
    record = await call.node.past.record(await call.game(game_id))
    return download(record, JSON, f"manille-{game_id}.json")


@operation("GET /v1/games/{game_id}/notation", errors=_UNREVEALED, media_type="text/plain")
async def get_notation(call: Call, game_id: Id) -> Reply:
    """Download a game that has ended, in the notation for people.

    It has a header, then for each deal the hands, the calls, a line for each trick and the score.
    """
    text = await call.node.past.notation(await call.game(game_id))
    return download(text.encode(), b"text/plain; charset=utf-8", f"manille-{game_id}.txt")


@operation("POST /v1/notation", who="known", status=201, max_body=128 * 1024)
async def type_in_game(call: Call, body: bytes) -> View:
    """Referee and store a game that was played at a real table.

    The body is the notation, in UTF-8 or UTF-16. A mistake is refused with its line and cause. The
    game's `origin` is `typed_in`: it can be replayed and analysed, but its deals are not proved.
    """
    return await call.view(await call.node.tables.type_in(call.caller, body, call.once))


@operation("GET /v1/signing-keys")
async def list_signing_keys(call: Call) -> SigningKeyList:
    """List every public key that has signed records here.

    Give one to `manille verify --key`, to pin the signer.
    """
    current, rows = call.node.signer.public_key, await read_signing_keys(call.node.database)
    return SigningKeyList([SigningKey(key, format_time(at), key == current) for key, at in rows])
