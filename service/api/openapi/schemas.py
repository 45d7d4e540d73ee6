"""JSON schemas of the types that the routes take and give.

msgspec describes what it can decode. Clients need something else: a request is closed, an answer
is open and has every field that the server always sends, and unions and enumerations have names.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from manille.domain.actions import Action
from manille.domain.events import Event
from manille.domain.seats import SEATS
from manille.service.api.openapi import features
from manille.service.api.openapi.enums import ERROR_CODE, word_for
from manille.service.api.openapi.parts import Word

Json = dict[str, Any]
Side = Literal["request", "answer"]

SCHEMAS = "#/components/schemas/"
FIELDS = features.texts()

_NULL = {"type": "null"}
_RENAMED = {"Record": "GameRecord"}  # TypeScript has a Record of its own
_ACTIONS = {kind.__name__ for kind in get_args(Action)}
_EVENTS = {kind.__name__ for kind in get_args(Event)}
_is_time = re.compile(r"at|\w+_at|deadline|timestamp|first_used").fullmatch


def ref(name: str) -> Json:
    return {"$ref": SCHEMAS + name}


def _tagged_union(description: str, names_by_tag: dict[str, str]) -> Json:
    return {
        "description": description,
        "oneOf": [ref(name) for name in names_by_tag.values()],
        "discriminator": {
            "propertyName": "type",
            "mapping": {tag: SCHEMAS + name for tag, name in names_by_tag.items()},
        },
    }


def tag_field(tag: str) -> Json:
    # With the default, a generated class fills in its own tag.
    return {"type": "string", "const": tag, "default": tag}


class Schemas:
    """Gives the schema of a type, and gathers the named components that it refers to."""

    def __init__(self) -> None:
        self.components: dict[str, Json] = {}
        self._raw: dict[str, Json] = {}
        self._structs: dict[str, type[Struct]] = {}
        self._sides: dict[str, Side] = {}

    def of(self, kind: Any, side: Side, place: str = "") -> Json:
        """`place` names an enumeration that has no name of its own."""
        (schema,), raw = msgspec.json.schema_components([kind], ref_template=SCHEMAS + "{name}")
        self._raw |= raw
        for struct in _structs_in(msgspec.inspect.type_info(kind)):
            known = self._structs.setdefault(struct.__name__, struct)
            assert known is struct, f"Two types are called {struct.__name__}"
        return self._polish(schema, side, place)

    def query(self, kind: type[Struct]) -> Iterator[tuple[str, Json, bool]]:
        """Each parameter's name, its schema and whether it is required."""
        raw = msgspec.json.schema(kind)["$defs"][kind.__name__]
        for name, schema in raw["properties"].items():
            schema = self._polish(_never_null(schema), "request", name.title())
            if name in ("since", "until"):
                del schema["type"]
                schema["anyOf"] = [{"type": "string", "format": f} for f in ("date-time", "date")]
            yield name, _described(schema, kind.__name__, name), name in raw.get("required", ())

    def open_union(self, name: str, description: str, names_by_tag: dict[str, str]) -> Json:
        """A union that a newer server may add to. A discriminator would close it: it is inside."""
        self.components[f"Known{name}"] = _tagged_union(description, names_by_tag)
        self.components[f"Unknown{name}"] = {
            "type": "object",
            "description": "Of a `type` that was added after this document. Skip it.",
            # As a property, a `type` of any text would stop TypeScript from narrowing the union.
            "not": {"properties": {"type": {"enum": list(names_by_tag)}}},
        }
        self.components[name] = {
            "description": f"{description} A newer server may send other types.",
            "anyOf": [ref(f"Known{name}"), ref(f"Unknown{name}")],
        }
        return ref(name)

    def _polish(self, raw: Json, side: Side, place: str) -> Json:
        schema = {key: value for key, value in raw.items() if (key, value) != ("default", None)}
        if "discriminator" in schema:
            return self._union(schema, side, place)
        if "$ref" in schema:
            return schema | self._struct(schema["$ref"].removeprefix(SCHEMAS), side)
        if "anyOf" in schema:
            return self._nullable(schema, side, place)
        if "enum" in schema:
            values = schema.pop("enum")
            schema.pop("type", None)
            if len(values) == 1:
                return schema | {"type": "string", "const": values[0]}
            return schema | self._word(word_for(values, place), side)
        if set(schema.get("propertyNames", {}).get("enum", ())) == set(SEATS):
            return self._by_seat(self._polish(schema["additionalProperties"], side, place))
        if "items" in schema:
            schema["items"] = self._polish(schema["items"], side, place)
        return schema

    def _nullable(self, schema: Json, side: Side, place: str) -> Json:
        options = [self._polish(option, side, place) for option in schema.pop("anyOf")]
        others = [option for option in options if option != _NULL]
        if len(options) == 2 and len(others) == 1 and others[0].get("type") not in (None, "array"):
            return others[0] | {"type": [others[0]["type"], "null"]} | schema
        return schema | {"anyOf": others + [_NULL] * (_NULL in options)}

    def _struct(self, name: str, side: Side) -> Json:
        public = _RENAMED.get(name, name)
        if name in _ACTIONS:  # sent and received: the union that is sent closes them
            side = "answer"
        if name in self._sides:
            assert self._sides[name] == side, f"{name} cannot be both closed and open"
            return ref(public)
        self._sides[name] = side
        raw, config = self._raw[name], self._structs[name].__struct_config__
        properties, required = {}, []
        for field, schema in raw["properties"].items():
            if field == config.tag_field:
                properties[field] = tag_field(str(config.tag))
            elif (name, field) == ("Problem", "code"):
                properties[field] = schema | self._word(ERROR_CODE, side)
                del properties[field]["type"]
            else:
                properties[field] = self._field(name, field, schema, side)
            always_sent = side == "answer" and "default" in schema and not config.omit_defaults
            always_sent &= (
                name != "Rules"
            )  # `GameCreated` leaves out later options at their default
            if field in raw.get("required", ()) or field == config.tag_field or always_sent:
                required.append(field)
        made: Json = {"type": "object", "description": unwrapped(raw.get("description", ""))}
        made |= {"properties": properties} | ({"required": required} if required else {})
        if side == "request":
            made["additionalProperties"] = False
        if name == "SeatRequest":
            made["not"] = {"properties": {"cut": {}, "bot": {}}, "required": ["cut", "bot"]}
        self.components[public] = made
        return ref(public)

    def _field(self, owner: str, field: str, raw: Json, side: Side) -> Json:
        omits = self._structs[owner].__struct_config__.omit_defaults
        if side == "answer" and omits and raw.get("default", ...) is None:
            raw = _never_null(raw)
        place = owner + field.title().replace("_", "")
        schema = _described(self._polish(raw, side, place), owner, field)
        # In words: generators take a field with a default for a required one, or send it for you.
        default = schema.pop("default", None)
        if side == "request" and default not in (None, []):
            told = f"Unless given, it is `{msgspec.json.encode(default).decode()}`."
            schema["description"] = f"{schema.get('description', '')} {told}".strip()
        if _is_time(field) and "string" in schema.get("type", ""):
            schema["format"] = "date-time"
        return schema

    def _word(self, word: Word, side: Side) -> Json:
        told = {"description": word.description} if word.description else {}
        known = f"Known{word.name}" if word.grows else word.name
        self.components[known] = {"type": "string", **told, "enum": list(word.values)}
        if side == "request" or not word.grows:
            return ref(known)
        self.components[word.name] = {
            "description": f"{word.description} A newer server may send other values.".strip(),
            "anyOf": [ref(known), {"type": "string"}],
        }
        return ref(word.name)

    def _union(self, schema: Json, side: Side, place: str) -> Json:
        mapping = schema.pop("discriminator")["mapping"]
        del schema["anyOf"]
        names = {tag: target.removeprefix(SCHEMAS) for tag, target in mapping.items()}
        for name in names.values():
            self._struct(name, side)
        if set(names.values()) == _EVENTS:
            return schema | self.open_union("Event", "What happened, by `type`.", names)
        if set(names.values()) != _ACTIONS:
            name, union = place, _tagged_union("Tell them apart by `type`.", names)
        elif side == "request":
            name, union = (
                "Action",
                _tagged_union("A move, with no field but its own.", names) | self._closing(names),
            )
        else:
            name, union = "LegalAction", _tagged_union("A move to post just as it came.", names)
        self.components[name] = union
        return schema | ref(name)

    def _closing(self, names_by_tag: dict[str, str]) -> Json:
        """What `unevaluatedProperties: false` says, which Ajv misreads beside a discriminator."""
        fields = {tag: self._structs[name].__struct_fields__ for tag, name in names_by_tag.items()}
        misfits = [
            {
                "properties": {"type": {"const": tag}},
                "not": {"propertyNames": {"enum": ["type", *own]}},
            }
            for tag, own in fields.items()
        ]
        return {"not": {"anyOf": misfits}}

    def _by_seat(self, value: Json) -> Json:
        made: Json = {"type": "object", "properties": dict.fromkeys(SEATS, value)}
        if value["type"] == "array":
            name = "DealtHands"
            made |= {"description": "Each seat's cards, as dealt.", "required": list(SEATS)}
        else:
            name = "PlayersBySeat"
            made["description"] = "Players' ids. A seat without a player is left out."
        assert self.components.setdefault(name, made) == made, "This map needs a name of its own"
        return ref(name)


def unwrapped(docstring: str) -> str:
    """One line for each paragraph, since some viewers keep every line break."""
    return re.sub(r"(?<=\S)\n *(?=[^\s|-])", " ", docstring.strip())


def _described(schema: Json, owner: str, field: str) -> Json:
    text = FIELDS.get(owner, {}).get(field) or schema.get("description") or FIELDS["any"].get(field)
    return schema | {"description": text} if text else schema


def _never_null(schema: Json) -> Json:
    if _NULL not in schema.get("anyOf", ()):
        return schema
    others = [option for option in schema["anyOf"] if option != _NULL]
    rest = {key: value for key, value in schema.items() if key != "anyOf"}
    return rest | (others[0] if len(others) == 1 else {"anyOf": others})


def _structs_in(info: Any) -> Iterator[type[Struct]]:
    if isinstance(info, msgspec.inspect.StructType):
        yield info.cls
    if isinstance(info, (msgspec.inspect.Type, msgspec.inspect.Field)):
        info = msgspec.structs.astuple(info)
    if isinstance(info, tuple):
        for part in info:
            yield from _structs_in(part)
