"""Refusals as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Annotated

from msgspec import Meta, Struct

from manille.domain.refusal import Refusal
from manille.service.api.limits import RateLimited
from manille.service.http.replies import Reply, encode

PROBLEM_JSON = b"application/problem+json"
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

DATABASE_AWAY = Refusal(
    "unavailable", "The server cannot reach its database. Try again, with the same Idempotency-Key"
)
OVERLOADED = Refusal("unavailable", "The server is too busy. Nothing was done: try again shortly")
FAULT = Refusal("internal_error", "The server made a mistake, and has logged it")


class Problem(Struct):
    """Why a request was refused. Act on `code`; `detail` is a sentence to show to the player."""

    type: str
    title: str
    status: int
    code: Annotated[str, Meta(description="Stable. New codes may appear: fall back on `status`.")]
    detail: str


def problem(refusal: Refusal, status: int | None = None) -> Reply:
    status = status or STATUS[refusal.code]
    headers = [(b"cache-control", b"no-store")]
    if status in (429, 503):
        wait = refusal.retry_after if isinstance(refusal, RateLimited) else 1
        headers.append((b"retry-after", b"%d" % wait))
    elif status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    # The detail may quote what was sent, which can be anything.
    detail = refusal.detail[:_LONGEST_DETAIL].encode(errors="replace").decode()
    body = Problem("about:blank", HTTPStatus(status).phrase, status, refusal.code, detail)
    return Reply(encode(body), PROBLEM_JSON, headers, status)
