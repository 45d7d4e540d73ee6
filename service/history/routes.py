"""Looking back at a game, and proving it."""

from typing import Annotated

from litestar import Response, get, post
from litestar.params import PathParameter, QueryParameter, RawBody

from manille.bots.analysis import Analysis
from manille.domain.notation import Language
from manille.domain.review import OpenDeal
from manille.domain.scoresheet import ScoreSheet, Spreadsheet
from manille.domain.view import View
from manille.infra.stores.events import LAST_VERSION
from manille.service.api.controller import ApiController
from manille.service.api.guards import is_known
from manille.service.api.parameters import (
    PathId,
    Service,
)
from manille.service.api.prepared import PREPARED, PreparedResponse
from manille.service.api.requests import ApiRequest
from manille.service.games.responses import ViewResponse
from manille.service.games.typing_in import TypingIn
from manille.service.history.past import Past
from manille.service.history.schemas import EntryList, Record, SigningKeyList
from manille.service.history.signing_keys import SigningKeys

_DEAL = "Which deal, from 1."
DealInPath = Annotated[int, PathParameter(ge=1, le=LAST_VERSION, description=_DEAL)]
DealInQuery = Annotated[int, QueryParameter(ge=1, le=LAST_VERSION, description=_DEAL)]
After = Annotated[
    int, QueryParameter(ge=0, le=LAST_VERSION, description="The last version that you have.")
]
EntryLimit = Annotated[int, QueryParameter(ge=1, le=1000, description="The most entries to give.")]
LanguageInQuery = Annotated[
    Language, QueryParameter(description="Write it in English, Dutch or French.")
]
SpreadsheetInQuery = Annotated[
    Spreadsheet | None,
    QueryParameter(
        description="For a spreadsheet on Windows: a byte-order mark, and this between the cells. "
        "Use `semicolon` where decimals follow a comma."
    ),
]


class GameHistoryController(ApiController):
    path = "/v1/games/{game_id:str}"
    tags = ("history",)

    @get("/events", media_type="application/json", answer=EntryList, **PREPARED)
    async def list_events(
        self,
        request: ApiRequest,
        game_id: PathId,
        past: Service[Past],
        after: After = 0,
        limit: EntryLimit = 1000,
    ) -> Response[bytes]:
        """Read a game's entries.

        They are the same for every reader, and hold no hidden card. Skip event types that you do
        not know.
        """
        return PreparedResponse(await past.entries(request.caller, game_id, after, limit))

    @get("/scoresheet", media_type="application/json", answer=ScoreSheet, **PREPARED)
    async def get_score_sheet(
        self, request: ApiRequest, game_id: PathId, past: Service[Past]
    ) -> Response[bytes]:
        """Read the US and THEM chart.

        It has a row for each scored deal, with what was called and each factor. A spectator gets
        the teams' names instead of US and THEM.
        """
        return PreparedResponse(await past.score_sheet(request.caller, game_id))

    @get("/scoresheet.csv", media_type="text/csv", **PREPARED)
    async def get_score_sheet_csv(
        self,
        request: ApiRequest,
        game_id: PathId,
        past: Service[Past],
        spreadsheet: SpreadsheetInQuery = None,
    ) -> Response[bytes]:
        """Download the chart as CSV.

        A player's name is always text, and never becomes a formula in a spreadsheet.
        """
        sheet = await past.score_sheet_csv(request.caller, game_id, spreadsheet)
        return PreparedResponse(sheet, f"manille-{game_id}.csv")

    @get(
        "/deals/{deal:str}",
        media_type="application/json",
        errors="not_revealed",
        answer=OpenDeal,
        **PREPARED,
    )
    async def get_deal(
        self, request: ApiRequest, game_id: PathId, deal: DealInPath, past: Service[Past]
    ) -> Response[bytes]:
        """Read a scored deal, trick by trick, with all four hands open.

        It can be read while the game goes on.
        """
        return PreparedResponse(await past.deal(request.caller, game_id, deal))

    @get(
        "/analysis",
        media_type="application/json",
        errors="not_revealed",
        answer=Analysis,
        **PREPARED,
    )
    async def analyse_deal(
        self, request: ApiRequest, game_id: PathId, deal: DealInQuery, past: Service[Past]
    ) -> Response[bytes]:
        """Hold each card of a scored deal against perfect play.

        This is hindsight with open cards: a costly card may have been the best guess. It needs a
        server with the solver installed. If it is not ready within 20 seconds, the answer is 503
        with `Retry-After`, and the work goes on.
        """
        return PreparedResponse(await past.analysis(request.caller, game_id, deal))

    @get("/record", media_type="application/json", errors="not_revealed", answer=Record, **PREPARED)
    async def get_record(
        self, request: ApiRequest, game_id: PathId, past: Service[Past]
    ) -> Response[bytes]:
        """Download the signed record of a game that has ended.

        It opens every seal, and `manille verify` checks it with no server.
        """
        record = await past.record(request.caller, game_id)
        return PreparedResponse(record, f"manille-{game_id}.json")

    @get("/notation", media_type="text/plain", errors="not_revealed", **PREPARED)
    async def get_notation(
        self,
        request: ApiRequest,
        game_id: PathId,
        past: Service[Past],
        language: LanguageInQuery = "en",
    ) -> Response[bytes]:
        """Download a game that has ended, in the notation for people.

        It has a header, then for each deal the hands, the calls, a line for each trick and the
        score.
        """
        text = await past.notation(request.caller, game_id, language)
        return PreparedResponse(text, f"manille-{game_id}.txt")


class RecordsController(ApiController):
    path = "/v1"
    tags = ("history",)

    @post(
        "/notation",
        guards=[is_known],
        request_max_body_size=128 * 1024,
        answer=View,
    )
    async def type_in_game(
        self, request: ApiRequest, body: RawBody, typing_in: Service[TypingIn]
    ) -> ViewResponse:
        """Referee and store a game that was played at a real table.

        The body is the notation in English, Dutch or French, in UTF-8 or UTF-16. A mistake is
        refused with its line and cause. The game's `origin` is `typed_in`: it can be replayed and
        analysed, but its deals are not proved.
        """
        view, skipped = await typing_in.store(request.caller, body, request.idempotency_key)
        lines = {"manille-skipped-lines": ", ".join(map(str, skipped))} if skipped else None
        return ViewResponse(view, headers=lines)

    @get("/signing-keys")
    async def list_signing_keys(self, signing_keys: Service[SigningKeys]) -> SigningKeyList:
        """List every public key that has signed records here.

        Give one to `manille verify --key`, to pin the signer.
        """
        return await signing_keys.listed()
