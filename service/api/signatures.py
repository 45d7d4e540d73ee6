"""What a handler's annotations say about the arguments that it takes."""

import inspect
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import msgspec
from litestar.di import Dependency
from litestar.params import ParameterKwarg, PathParameter, QueryParameter


class NoFields(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request that takes none."""


class Parameter(NamedTuple):
    type: Any
    marker: ParameterKwarg
    default: Any  # `inspect.Parameter.empty` if it is required

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def is_time(self) -> bool:
        return datetime in (self.type, *get_args(self.type))


class Signature(NamedTuple):
    path: dict[str, Parameter]
    query: dict[str, Parameter]
    services: list[str]
    body: Any  # a struct or a union of them, `bytes` for a file, or None
    decode: Callable[[bytes], Any] | None  # None for a file


@cache
def signature_of(function: Callable[..., Any]) -> Signature:
    hints = get_type_hints(function, include_extras=True)
    path, query, services = {}, {}, []
    for name, declared in inspect.signature(function).parameters.items():
        if get_origin(hints.get(name)) is Annotated:
            kind, *markers = get_args(hints[name])
            for marker in markers:
                if isinstance(marker, PathParameter):
                    path[name] = Parameter(kind, marker, declared.default)
                elif isinstance(marker, QueryParameter):
                    query[name] = Parameter(kind, marker, declared.default)
                elif isinstance(marker, Dependency):
                    services.append(name)
    if "body" in hints:
        return Signature(path, query, services, bytes, None)
    body = hints["data"].__origin__ if "data" in hints else None
    return Signature(path, query, services, body, _decoder(body or NoFields))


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
