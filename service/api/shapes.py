"""Finding one's way in the type of a request, as msgspec describes it."""

from typing import Any

from msgspec import inspect
from msgspec.inspect import DictType, LiteralType, Metadata, StructType, Type, UnionType

LISTS = (inspect.ListType, inspect.VarTupleType, inspect.SetType, inspect.FrozenSetType)


def options_of(shape: Type) -> list[Type]:
    """The members of a union, or else the type itself."""
    if isinstance(shape, Metadata):
        return options_of(shape.type)
    if isinstance(shape, UnionType):
        return [option for member in shape.types for option in options_of(member)]
    return [shape]


def takes_null(shape: Type) -> bool:
    return any(isinstance(each, inspect.NoneType | inspect.AnyType) for each in options_of(shape))


def structs_of(shape: Type) -> list[StructType]:
    return [each for each in options_of(shape) if isinstance(each, StructType)]


def fields_of(shape: Type) -> dict[str, Type]:
    """Of a tagged union, those of all its members."""
    return {field.encode_name: field.type for each in structs_of(shape) for field in each.fields}


def items_of(shape: Type) -> Type:
    """What a list or a map holds."""
    for each in options_of(shape):
        if isinstance(each, LISTS):
            return each.item_type
        if isinstance(each, DictType):
            return each.value_type
    return inspect.AnyType()


def drop_nulls(value: Any, shape: Type) -> bool:
    """Take out each null that means "not given", and say whether there was one.

    Where a field's type has None, null is a value. A required field is left to be refused.
    """
    if isinstance(value, list):
        item = items_of(shape)
        if isinstance(item, inspect.AnyType):
            return False
        return any([drop_nulls(each, item) for each in value])  # noqa: C419 (all must be visited)
    if not isinstance(value, dict):
        return False
    fields, required = _fields_for(value, shape)
    dropped = False
    for name in value.keys() & fields.keys():
        if value[name] is None and name not in required and not takes_null(fields[name]):
            del value[name]
            dropped = True
        else:
            dropped |= drop_nulls(value[name], fields[name])
    return dropped


def _fields_for(value: dict[str, Any], shape: Type) -> tuple[dict[str, Type], set[str]]:
    """The fields that this object may have, and those that it must."""
    for each in options_of(shape):
        if isinstance(each, StructType) and value.get(each.tag_field or "", each.tag) == each.tag:
            # A client may have one class for a whole union, and send the others' fields as null.
            own = {field.encode_name for field in each.fields if field.required}
            return fields_of(shape) | fields_of(each), own
        if isinstance(each, DictType):
            # To a client, a map from seats is an object with four optional fields.
            closed = isinstance(each.key_type, LiteralType)
            return dict.fromkeys(value, each.value_type), set() if closed else set(value)
    return {}, set()
