"""A request's form: its path, query, body and conditions."""

import re
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from litestar.types import Receive

from manille.domain.refusal import Refusal
from manille.infra.stores.events import LAST_VERSION
from manille.service.http.operation import Operation
from manille.service.runtime.ids import Id, is_id

_MAX_QUERY_FIELDS = 20
_DATE_ALONE = re.compile(r"\d{4}-\d\d-\d\d")
_TAG = re.compile(rb'\s*(?:W/)?"?(\d{1,10})(?:-[\w-]+)?"?\s*')


class ClientLeft(Exception):
    pass


def _invalid(detail: str) -> Refusal:
    return Refusal("invalid_request", detail)


def declared_length(header: bytes | None) -> int:
    """The parser has checked the digits, but lets through more zeros in front than `int` takes."""
    return int(header.lstrip(b"0") or 0) if header else 0


async def read_body(receive: Receive, declared: bytes | None, limit: int) -> bytes:
    body: bytes = b""
    while declared_length(declared) <= limit and len(body) <= limit:
        message: Any = await receive()
        if message["type"] != "http.request":
            raise ClientLeft
        body += message["body"]
        if not message.get("more_body") and len(body) <= limit:
            return bytes(body)
    raise Refusal("too_large", f"A request body may have at most {limit // 1024} KB")


def parse_body(operation: Operation, raw: bytes) -> Any:
    if operation.decode is None:
        return raw
    try:
        return operation.decode(raw.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except msgspec.ValidationError as error:
        raise _invalid(_plain(error)) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise _invalid(f"The body is not valid JSON in UTF-8: {error}") from None
    except RecursionError:
        raise _invalid("The body is nested too deeply") from None


def parse_path(operation: Operation, given: dict[str, Any]) -> dict[str, Any]:
    values = dict(given)
    for name, kind in operation.path_types.items():
        if kind is Id:
            if not is_id(given[name]):
                raise Refusal("not_found", f"There is no such {name.removesuffix('_id')}")
            continue
        try:
            values[name] = msgspec.convert(given[name], kind, strict=False)
        except msgspec.ValidationError as error:
            raise _invalid(f"{name}: {error}") from None
    return values


def parse_query(operation: Operation, raw: bytes) -> Any:
    try:
        pairs = parse_qsl(
            raw.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_QUERY_FIELDS
        )
    except ValueError:
        raise _invalid("The query is not valid UTF-8, or has too many fields") from None
    fields: dict[str, str] = {}
    for name, value in pairs:
        if name not in getattr(operation.query, "__struct_fields__", ()):
            raise _invalid(f"Unknown query parameter `{name}`")
        if name in fields or value.lower() == "null" or value.endswith("\n"):
            raise _invalid(f"`{name}` needs exactly one value")
        if name in ("since", "until") and not _DATE_ALONE.match(value):
            raise _invalid(f"`{name}` needs a date or a time, like 2026-12-25T09:30:00Z")
        is_date = name in ("since", "until") and _DATE_ALONE.fullmatch(value)
        fields[name] = f"{value}T00:00:00Z" if is_date else value
    try:
        return operation.query and msgspec.convert(fields, operation.query, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid(_plain(error)) from None


def parse_if_match(header: bytes | None) -> set[int] | None:
    """The versions that the header allows. A tag that is not ours allows none."""
    if header is None or header == b"*":
        return None
    return {int(tag[1]) for part in header.split(b",") if (tag := _TAG.fullmatch(part))}


def parse_last_event_id(header: bytes | None, otherwise: int) -> int:
    if not header:
        return otherwise
    if not header.isdigit() or len(header) > 10 or int(header) > LAST_VERSION:
        raise _invalid("Last-Event-ID must be a version of the game")
    return int(header)


def _plain(error: msgspec.ValidationError) -> str:
    """With the field first, where a long quoted value cannot push it out."""
    reason, _, place = str(error).rpartition(" - at `$")
    return f"{place.strip('.`')}: {reason}" if reason else str(error)
