"""The options that `Rules` declares, as a table for requests, forms and the notation."""

from typing import Any, get_type_hints

from msgspec import Struct, inspect

from manille.domain.rules import NOT_WITH, PRESETS, Rules

Value = bool | int | str | None


class Option(Struct, frozen=True):
    """One house rule: a switch, one of some `choices`, or a number from `minimum` to `maximum`."""

    name: str
    description: str
    default: Value
    choices: tuple[str, ...]
    minimum: int | None
    maximum: int | None
    nullable: bool
    not_with: tuple[str, ...]  # the switches that must be off when this one is on

    @property
    def type(self) -> Any:
        """The annotation, with its bounds and description, for msgspec to check a value by."""
        return _ANNOTATIONS[self.name]


def _option(field: inspect.Field) -> Option:
    parts, description = [field.type], ""
    for part in parts:  # grows as unions and annotations are unwrapped
        if isinstance(part, inspect.Metadata):
            description = (part.extra_json_schema or {}).get("description", "")
            parts.append(part.type)
        elif isinstance(part, inspect.UnionType):
            parts.extend(part.types)
    number = next((part for part in parts if isinstance(part, inspect.IntType)), inspect.IntType())
    words = [part for part in parts if isinstance(part, inspect.LiteralType)]
    return Option(
        name=field.name,
        description=description,
        default=getattr(PRESETS["full"], field.name),
        choices=tuple(str(value) for part in words for value in part.values),
        minimum=number.ge,
        maximum=number.le,
        nullable=inspect.NoneType() in parts,
        not_with=NOT_WITH.get(field.name, ()),
    )


_ANNOTATIONS = get_type_hints(Rules, include_extras=True)
_DECLARED = inspect.type_info(Rules)
assert isinstance(_DECLARED, inspect.StructType)

OPTIONS = {field.name: _option(field) for field in _DECLARED.fields}
