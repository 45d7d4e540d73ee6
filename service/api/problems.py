"""Refusals as RFC 9457 problem documents."""

import logging
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.types import ExceptionHandlersMap
from msgspec import Meta, Struct

from manille.domain.newer import NewerVersion
from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.infra.db.database import Unavailable
from manille.service.api.limits import RateLimited

log = logging.getLogger("manille")

PROBLEM_JSON = "application/problem+json"
_LONGEST_DETAIL = 400

_CODES = {
    400: "invalid_request",
    401: "unauthenticated",
    403: "not_seated forbidden",
    404: "not_found",
    409: "not_your_turn wrong_phase seat_taken already_seated game_not_started game_over "
    "not_revealed already_queued",
    412: "stale_version",
    413: "too_large",
    422: "card_not_in_hand must_follow_suit must_beat must_cut must_overcut must_not_undercut "
    "trump_not_allowed idempotency_key_reused",
    429: "rate_limited",
    500: "internal_error",
    503: "unavailable",
}
STATUS = {code: status for status, codes in _CODES.items() for code in codes.split()}

# Python 3.13 renamed these, and our answers must not depend on its version.
_PHRASES = {413: "Request Entity Too Large", 422: "Unprocessable Entity"}
# For what Litestar or a host's guard refuses.
_CODE_OF_STATUS = {401: "unauthenticated", 403: "forbidden", 413: "too_large", 429: "rate_limited"}

DATABASE_AWAY = Refusal(
    "unavailable",
    say(
        "server.no_database",
        "The server cannot reach its database. Try again, with the same Idempotency-Key",
    ),
)
OVERLOADED = Refusal(
    "unavailable", say("server.busy", "The server is too busy. Nothing was done: try again shortly")
)
MADE_BY_NEWER = Refusal(
    "unavailable",
    say(
        "game.newer_version",
        "This game was made by a newer version of Manille than this server's. "
        "Try again: another server may have it",
    ),
)
FAULT = Refusal(
    "internal_error", say("server.fault", "The server made a mistake, and has logged it")
)


class Problem(Struct):
    """Why a request was refused. Act on `code`; `detail` is a sentence to show to the player."""

    type: str
    title: str
    status: int
    code: Annotated[str, Meta(description="Stable. New codes may appear: fall back on `status`.")]
    detail: str


def phrase_of(status: int) -> str:
    return _PHRASES.get(status) or HTTPStatus(status).phrase


def problem_body(refusal: Refusal, status: int | None = None) -> bytes:
    status = status or STATUS[refusal.code]
    # The detail may quote what was sent, which can be anything.
    detail = refusal.detail[:_LONGEST_DETAIL].encode(errors="replace").decode()
    return msgspec.json.encode(
        Problem("about:blank", phrase_of(status), status, refusal.code, detail)
    )


def problem(refusal: Refusal, status: int | None = None) -> Response[bytes]:
    status = status or STATUS[refusal.code]
    headers = {"cache-control": "no-store"}
    if status in (429, 503):
        headers["retry-after"] = str(refusal.retry_after if isinstance(refusal, RateLimited) else 1)
    elif status == 401:
        headers["www-authenticate"] = "Bearer"
    body = problem_body(refusal, status)
    return Response(body, status_code=status, media_type=PROBLEM_JSON, headers=headers)


def handle_exception(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    if isinstance(error, Refusal):
        return problem(error)
    if isinstance(error, NewerVersion):
        return problem(MADE_BY_NEWER)
    if isinstance(error, Unavailable):
        return problem(DATABASE_AWAY)
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return problem(_bad_parameter(request, error.extra))
    if isinstance(error, HTTPException) and error.status_code < 500:
        if error.status_code == 404:
            refusal = Refusal(
                "not_found", say("route.not_found", "There is no such route: see /docs")
            )
        else:
            refusal = Refusal(
                _CODE_OF_STATUS.get(error.status_code, "invalid_request"), error.detail
            )
        response = problem(refusal, error.status_code)
        response.headers = dict(error.headers or {})
        return response
    handler = request.scope.get("route_handler")
    log.error("%s failed", handler.fn.__name__ if handler else "A request", exc_info=error)
    return problem(FAULT)


def _bad_parameter(request: Request[Any, Any, Any], errors: list[dict[str, str]]) -> Refusal:
    """The query is judged before the path. An id that cannot exist is simply not found."""
    messages = {error["key"]: error["message"] for error in errors}
    name = next(
        n for n in (*request.query_params, *request.path_params, *messages) if n in messages
    )
    if name in request.path_params and name.endswith("_id"):
        return Refusal("not_found", f"There is no such {name.removesuffix('_id')}")
    return Refusal("invalid_request", f"{name}: {messages[name]}")


# Litestar takes the most specific handler, so each that a host may have must be named.
EXCEPTION_HANDLERS: ExceptionHandlersMap = dict.fromkeys(
    (Exception, HTTPException, ValidationException, 400, 500), handle_exception
)
