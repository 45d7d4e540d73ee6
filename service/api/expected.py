"""What a type allows, in a person's words."""

from msgspec import inspect
from msgspec.inspect import Type

from manille.domain.cards import DECK
from manille.domain.sentences import Sentence, say, say_count
from manille.service.api.shapes import LISTS, options_of

_ID = say("expected.id", "an id of letters, digits, - and _")
_PATTERNS = {
    "^[A-Za-z0-9_-]+$": _ID,
    "^[0-9a-fA-F]{64}$": say("expected.hex", "64 hexadecimal digits"),
}
_ONE_LINE = r"^[^\x00-\x1f\x7f-\x9f]+$"


def expected(shape: Type) -> Sentence:
    """It completes "give …"."""
    options = options_of(shape)
    nothing = [each for each in options if isinstance(each, inspect.NoneType)]
    first, *others = dict.fromkeys(_one(each) for each in options if each not in nothing)
    if others:
        first = say("expected.any_of", "{options}", options=[first, *others])
    return say("expected.or_null", "{value}, or nothing (null)", value=first) if nothing else first


def _one(shape: Type) -> Sentence:
    if isinstance(shape, inspect.BoolType):
        return say("expected.boolean", "true or false")
    if isinstance(shape, inspect.IntType | inspect.FloatType):
        return _number(shape)
    if isinstance(shape, inspect.StrType):
        return _text(shape)
    if isinstance(shape, inspect.LiteralType):
        if set(shape.values) == set(DECK):
            return say("expected.card", "a card's code, such as 8S or TH")
        return say("expected.choice", "{choices}", choices=shape.values)
    if isinstance(shape, inspect.DateTimeType):
        return say("expected.time", "a date and time, like 2026-12-25T09:30:00Z")
    if isinstance(shape, LISTS):
        return _sized(say("expected.list", "a list"), shape.min_length, shape.max_length)
    if isinstance(shape, inspect.DictType):
        return _sized(say("expected.object", "a JSON object"), shape.min_length, shape.max_length)
    if isinstance(shape, inspect.StructType):
        return say("expected.object", "a JSON object")
    return say("expected.other", "a value as the API's documentation describes it")


def _number(shape: inspect.IntType | inspect.FloatType) -> Sentence:
    least, most = shape.ge, shape.le
    if isinstance(shape, inspect.IntType):
        kind = say("expected.integer", "a whole number")
        least = least if shape.gt is None else shape.gt + 1
        most = most if shape.lt is None else shape.lt - 1
    else:
        kind = say("expected.number", "a number")
        if shape.gt is not None:
            kind = say("expected.above", "{kind} above {limit}", kind=kind, limit=shape.gt)
        if shape.lt is not None:
            kind = say("expected.below", "{kind} below {limit}", kind=kind, limit=shape.lt)
    if least is not None and most is not None:
        return say("expected.range", "{kind} from {min} to {max}", kind=kind, min=least, max=most)
    if least is not None:
        return say("expected.at_least", "{kind} of at least {min}", kind=kind, min=least)
    if most is not None:
        return say("expected.at_most", "{kind} of at most {max}", kind=kind, max=most)
    return kind


def _text(shape: inspect.StrType) -> Sentence:
    pattern = (shape.pattern or "").replace(r"\Z", "$")
    if pattern in _PATTERNS:
        return _PATTERNS[pattern]
    kind = say("expected.text", "a text")
    if pattern == _ONE_LINE:
        kind = say("expected.line", "one line of text")
    elif pattern:
        kind = say("expected.pattern", "a text in the form {pattern}", pattern=pattern)
    return _sized(kind, shape.min_length, shape.max_length, of_text=True)


def _sized(kind: Sentence, least: int | None, most: int | None, of_text: bool = False) -> Sentence:
    count = most or least
    if not count:
        return kind
    if of_text:
        size = say_count(
            "expected.characters", "{count} character", "{count} characters", count=count
        )
    else:
        size = say_count("expected.items", "{count} item", "{count} items", count=count)
    if least == most:
        return say("expected.size", "{kind} with {size}", kind=kind, size=size)
    if least and most:
        return say(
            "expected.size_range", "{kind} with {min} to {size}", kind=kind, min=least, size=size
        )
    if most:
        return say("expected.size_at_most", "{kind} with at most {size}", kind=kind, size=size)
    return say("expected.size_at_least", "{kind} with at least {size}", kind=kind, size=size)
