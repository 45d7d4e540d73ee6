"""The header's values, read and written: players' names and house rules."""

import json
import re

from msgspec.structs import asdict

from manille.domain.notation.mistakes import unclear
from manille.domain.rules import PRESETS, Preset, Rules, house_rules
from manille.domain.text import MAX_NAME_LENGTH, one_line, quoted

_COMMENT = re.compile(r"(?:^|\s)(?:#|//)")
_IN_QUOTES = re.compile(r'("(?:[^"\\]|\\.)*")\s*(?:(?:#|//).*)?')
_PRESETS: dict[str, Preset] = {preset: preset for preset in PRESETS}
_OPTION = re.compile(
    "(" + "|".join(name.replace("_", "[-_ ]?") for name in Rules.__struct_fields__) + r")\b[ :=]*"
)
_VALUES: dict[str, object] = {
    **dict.fromkeys(["", "yes", "on", "true"], True),
    **dict.fromkeys(["no", "off", "false"], False),
    **dict.fromkeys(["none", "null"]),
}


def read_name(text: str) -> str:
    """What follows a seat's colon. Empty where no name is given."""
    name = _COMMENT.split(text, maxsplit=1)[0]
    if found := _IN_QUOTES.fullmatch(text.strip()):
        try:
            name = json.loads(found[1], strict=False)
        except ValueError:
            raise unclear('within quotes, write \\\\ for a backslash and \\" for a quote') from None
    name = one_line(name)
    if len(name) > MAX_NAME_LENGTH:
        raise unclear(f"a name has at most {MAX_NAME_LENGTH} characters")
    return name


def write_name(name: str) -> str:
    if name.startswith('"') or _COMMENT.search(name):
        return json.dumps(name, ensure_ascii=False)
    return name


def read_rules(text: str) -> Rules:
    """From plain text such as `flemish, target 61, no_trump off`."""
    preset: Preset = "full"
    before, *given = _OPTION.split(text)
    if named := _bare(before.strip(" :=").removeprefix("preset")):
        if named not in _PRESETS:
            raise unclear(
                f"{quoted(named)} is neither a preset ({', '.join(PRESETS)}) nor a rule option"
            )
        preset = _PRESETS[named]
    names = {name.replace("_", ""): name for name in Rules.__struct_fields__}
    options: dict[str, object] = {}
    for written, value in zip(given[::2], map(_bare, given[1::2]), strict=True):
        name = names[re.sub("[-_ ]", "", written)]
        if name in options:
            raise unclear(f"the rule {name} is given twice")
        is_number = re.fullmatch("[0-9]{1,12}", value)
        options[name] = int(value) if is_number else _VALUES.get(value, re.sub("[- ]", "_", value))
        try:
            house_rules(preset, **options)
        except ValueError as error:
            why = one_line(str(error)).split(" - at ")[0][:80]
            raise unclear(f"the rule {name} cannot be {quoted(value)} ({why})") from None
    return house_rules(preset, **options)


def write_rules(rules: Rules) -> str:
    """The nearest preset, and the options that differ from it."""
    changes = {
        preset: [
            f"{name} {_write_value(value)}"
            for name, value in asdict(rules).items()
            if value != getattr(base, name)
        ]
        for preset, base in PRESETS.items()
    }
    nearest = min(changes, key=lambda preset: len(changes[preset]))
    return ", ".join([nearest, *changes[nearest]])


def _write_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)


def _bare(text: str) -> str:
    return text.strip(" ,;.:=")
