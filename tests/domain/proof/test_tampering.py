"""Alter each field of each kind of event in turn: as a vandal, and as a forger with a key."""

import json
from typing import get_args

import pytest

from manille.domain import SEATS, Concede, Event, house_rules, take_seat
from manille.domain.absence import come_back, step_away
from manille.domain.cards import DECK, TRUMPS
from manille.domain.events import TournamentGame
from manille.domain.invitations import invite, send_away, uninvite
from manille.domain.proof import NewerVersion, Unsound, read_record, verify_record
from manille.domain.seats import TEAMS
from manille.domain.shuffle import deal_out
from manille.domain.table import call_time, hand_over, leave_seat, void
from manille.infra.signing import is_valid
from tests.domain.games import SERVER, Table, rechain, record_of

GONE = object()
WORDS = [
    SEATS,
    TEAMS,
    TRUMPS,
    DECK,
    ("easy", "club"),
    ("private", "unlisted"),
    ("wait", "stand_in"),
    ("declined", "withdrawn"),
    ("sent_away", "declined"),
    ("played", "typed_in"),
    ("double_next", "stack"),
    ("required", "allowed"),
    ("conceded", "abandoned"),
    tuple(kind.__name__ for kind in get_args(Event)),
]


def a_game_with_every_field():
    table = Table(
        house_rules(target=1000, deal_limit=9, max_multiplier=64),
        seed=16,
        deals=[deal_out(DECK, "north")],
        visibility="private",
        creator="anna",
        app="cafe",
        turn_seconds=30,
        invited=["bert"],
        reserved={"north": "id-of-north"},
        rematch_of="earlier",
    )
    table.record(take_seat(table.game, "east", player="bert"))
    table.record(leave_seat(table.game, "east"))
    table.record(take_seat(table.game, "west", bot="easy")).sit()
    table.record(hand_over(table.game, "south", "club"))
    while table.game.deals_dealt < 3:
        table.move(auto=table.game.deals_dealt == 2)
    return table.act(Concede(), "east")


def a_game_with_a_turned_card():
    return Table(house_rules("french", deal_limit=1)).sit().play()


def a_game_of_a_tournament():
    place = TournamentGame("evening", 2, 5, drawn=True, duplicate=True)
    table = Table(house_rules(target=1, deal_limit=4), tournament=place).sit()
    return table.record(call_time(table.game)).play()


def a_voided_game_with_a_stand_in():
    table = Table(absence="stand_in", held=True, reserved={"north": "id-of-north"}).sit()
    table.record(step_away(table.game, "north")).move(auto=True)
    table.record(come_back(table.game, "north"))
    return table.record(void(table.game))


def a_table_with_invitations():
    table = Table()
    table.record(invite(table.game, "ann"))
    table.record(uninvite(table.game, "ann", "declined"))
    table.record(take_seat(table.game, "east", player="bea"))
    table.record(send_away(table.game, "east"))
    return table.sit().record(void(table.game))


# Between them these have every field of every event. A new event or field adds a game here.
GAMES = [a_game_with_every_field, a_game_with_a_turned_card]
GAMES += [a_voided_game_with_a_stand_in]
GAMES += [a_game_of_a_tournament]
GAMES += [a_table_with_invitations]
RECORDS = [record_of(game().batches) for game in GAMES]
HONEST = RECORDS[0]


def last_hash(honest):
    return json.loads(honest)["entries"][-1]["hash"]


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value + 0.5]
    if isinstance(value, str):
        words = next((words for words in WORDS if value in words), None)
        if words:
            return [words[words.index(value) - 1]]
        if value.endswith("Z"):
            return [value.replace("2026", "2027")]
        return [("1" if value[0] == "0" else "0") + value[1:]]
    return [value[::-1]] if isinstance(value, list) and len(value) > 1 else []


def alterations(value, path=()):
    for other in other_values(value):
        yield path, other
    if isinstance(value, dict):
        for key, inner in value.items():
            yield (*path, key), GONE
            yield from alterations(inner, (*path, key))
        if path:
            yield (*path, "extra"), 1
    elif isinstance(value, list):
        yield from alterations(value[0], (*path, 0))


def cases():
    """Every field of the first entry of each shape, and of each deal."""
    shapes = {}
    for honest in RECORDS:
        for entry in json.loads(honest)["entries"]:
            event = entry["event"]
            shape = event["type"], event.get("deal"), *sorted(event), *event.get("rules", ())
            shapes.setdefault(shape, (honest, entry))
    return [
        (honest, entry["version"], entry["event"]["type"], path, value)
        for honest, entry in shapes.values()
        for path, value in alterations(entry)
    ]


def altered(honest, version, path, value):
    record = json.loads(honest)
    inner = record["entries"][version - 1]
    for key in path[:-1]:
        inner = inner[key]
    if value is GONE:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return record


def flaw_in(record, **pins):
    try:
        verify_record(read_record(json.dumps(record).encode()), is_valid, **pins)
    except Unsound as flaw:
        return flaw
    return None


def forgeries(kind):
    for honest, version, its_kind, path, value in cases():
        if its_kind == kind and path[0] != "hash" and (path[1:] or value is not GONE):
            record = altered(honest, version, path, value)
            yield honest, version, path, rechain(record, reseal="seal" not in path)


KINDS = [kind.__name__ for kind in get_args(Event)]


@pytest.mark.parametrize("kind", get_args(Event))
def test_the_game_under_test_is_sound_and_has_every_field(kind):
    for honest in RECORDS:
        assert not flaw_in(json.loads(honest), keys=[SERVER.public_key], hashes=[last_hash(honest)])
    fields = {path[1] for *_, name, path, _ in cases() if name == kind.__name__ and path[1:]}
    assert fields >= set(kind.__struct_fields__)


@pytest.mark.parametrize("kind", KINDS)
def test_any_edit_is_named_at_its_version(kind):
    for honest, version, its_kind, path, value in cases():
        if its_kind == kind:
            flaw = flaw_in(altered(honest, version, path, value))
            assert flaw and flaw.version == version, (version, path, value)


@pytest.mark.parametrize("kind", KINDS)
def test_a_forger_who_recomputes_and_signs_is_caught_by_either_pin(kind):
    for honest, version, path, record in forgeries(kind):
        assert flaw_in(record, keys=[SERVER.public_key]), (version, path)
        assert flaw_in(record, hashes=[last_hash(honest)]), (version, path)


# What players and the server were free to choose. Nothing but a pin can tell it from the truth.
FREE = {"at", "rules", "creator", "app", "visibility", "turn_seconds", "invited", "reserved"}
FREE |= {"rematch_of", "player", "bot", "salt", "auto", "absence", "held", "tournament"}
FREE_HERE = {("BotTookOver", "seat"), ("Uninvited", "how")}


@pytest.mark.parametrize("kind", KINDS)
def test_what_the_rules_decide_cannot_be_forged_even_with_no_pin(kind):
    for _, version, path, record in forgeries(kind):
        if (kind, path[-1]) not in FREE_HERE and ("extra" in path or not FREE & set(path)):
            try:
                assert flaw_in(record), (version, path)
            except NewerVersion:  # not passed either: it says what no format has yet
                assert path[-1] in ("extra", "type", "rules_version", "reason"), (version, path)


@pytest.mark.parametrize("version", range(1, len(json.loads(HONEST)["entries"]) + 1, 3))
def test_an_entry_that_is_dropped_repeated_or_the_end_of_a_cut_file_is_named(version):
    record = json.loads(HONEST)
    before, after = record["entries"][: version - 1], record["entries"][version:]
    entry = record["entries"][version - 1]
    assert flaw_in(record | {"entries": before + after}).version == version
    assert flaw_in(record | {"entries": [*before, entry, entry, *after]}).version == version + 1
    assert flaw_in(record | {"entries": before}).version == version
    if before:
        assert flaw_in(rechain(record | {"entries": before})).version == version


def test_the_id_and_the_signature_are_covered_too():
    record = json.loads(HONEST)
    assert flaw_in(record | {"game": "another"}).version == 1
    signature = record["signature"]
    for wrong in [
        None,
        "signed",
        *(signature | {key: other_values(signature[key])[0]} for key in signature),
        *(signature | {key: signature[key].upper()} for key in signature),
    ]:
        flaw = flaw_in(record | {"signature": wrong})
        assert flaw.version == len(record["entries"]) and "sign" in flaw.reason
