"""An operation of the API. Requests are parsed, and the OpenAPI document made, from one source."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

import msgspec

Handler = Callable[..., Awaitable[Any]]

# Who may call: `anyone` includes spectators, `known` needs a token or key, `player` needs a token
# or a key with Manille-Player, and `app` needs a key alone. `probe` skips credentials and limits.
Who = Literal["anyone", "known", "player", "app", "probe"]

MAX_BODY_BYTES = 256 * 1024


class _NoFields(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request that takes none."""


@dataclass(frozen=True, eq=False)
class Operation:
    id: str
    method: str
    path: str
    who: Who
    status: int
    errors: tuple[str, ...]  # beyond those that any request can get
    media_type: str
    max_body: int
    handler: Handler
    path_types: dict[str, Any]
    query: Any
    body: Any  # `bytes` for plain text
    answer: Any
    decode: Callable[[bytes], Any] | None

    @property
    def takes_idempotency_key(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH")


def operation(
    route: str,
    *,
    who: Who = "anyone",
    status: int = 200,
    errors: str = "",
    answer: Any = None,
    media_type: str = "application/json",
    max_body: int = MAX_BODY_BYTES,
) -> Callable[[Handler], Operation]:
    """Declare a handler. Its name is the operation's id, and its docstring the description.

    It takes `call`, then the path's parameters, `query` and `body`, as its annotations say.
    `answer` names the type of an answer that the handler encodes itself.
    """
    method, path = route.split()

    def declare(handler: Handler) -> Operation:
        hints = get_type_hints(handler, include_extras=True)
        assert inspect.getdoc(handler), f"{handler.__name__} needs a description"
        body = hints.get("body")
        return Operation(
            id=handler.__name__,
            method=method,
            path=path,
            who=who,
            status=status,
            errors=tuple(errors.split()),
            media_type=media_type,
            max_body=max_body,
            handler=handler,
            path_types={name: hints[name] for name in re.findall(r"{(\w+)}", path)},
            query=hints.get("query"),
            body=body,
            answer=answer or hints["return"],
            decode=None if body is bytes else _decoder(body or _NoFields),
        )

    return declare


def _decoder(kind: Any) -> Callable[[bytes], Any]:
    """To JSON Schema 61.0 is an integer, and some languages write every number that way."""
    strictly = msgspec.json.Decoder(kind).decode

    def decode(raw: bytes) -> Any:
        try:
            return strictly(raw)
        except msgspec.ValidationError as error:
            if "got `float`" not in str(error):
                raise
        return msgspec.convert(_with_whole_numbers(raw), kind)

    return decode


def _number(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


_with_whole_numbers = msgspec.json.Decoder(float_hook=_number).decode
