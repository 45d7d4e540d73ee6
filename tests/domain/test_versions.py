"""Each game keeps its own rules and format, and what is unknown is newer, not unsound."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from manille.domain import NO_GAME, PRESETS, Concede, Rules, decide, evolve, house_rules, replay
from manille.domain import table as table_module
from manille.domain.chain import catch_up, new_stream
from manille.domain.events import DealScored, GameEnded
from manille.domain.options import OPTIONS
from manille.domain.proof import NewerVersion, Unsound, read_record, verify_record
from manille.domain.rulebooks import RULEBOOKS
from manille.domain.rules import RULES_VERSION
from manille.domain.seats import ByTeam
from manille.infra.signing import is_valid
from tests.domain.games import GAME_ID, Table, any_table, entries_of, rechain, record_of
from tests.domain.samples import RECORD
from tests.domain.versions import VECTORS, record_for

LATER_OPTIONS = {"en_face": False, "double_tap_no_trump": True, "turned_card": False}


def verified(record, **pins):
    data = record if isinstance(record, bytes) else json.dumps(record).encode()
    return verify_record(read_record(data), is_valid, **pins)


def test_a_released_game_is_written_again_byte_for_byte():
    released = read_record(RECORD.read_bytes()).entries
    again = entries_of([[entry.event() for entry in released]])
    assert [(e.body, e.sealed) for e in again] == [(e.body, e.sealed) for e in released]


@pytest.mark.parametrize("seed", range(20))
def test_only_a_game_that_uses_a_later_option_names_it_and_is_of_format_2(seed):
    table = any_table(seed).play(moves=45)
    table = table if table.game.ended else table.act(Concede())
    record = json.loads(record_of(table.batches))
    used = {name for name, off in LATER_OPTIONS.items() if getattr(table.game.rules, name) != off}
    assert record["entries"][0]["event"]["rules"].keys() & LATER_OPTIONS.keys() == used
    assert record["format_version"] == table.game.format_version == (2 if used else 1)


def test_the_format_rises_halfway_with_what_no_released_format_has():
    game = Table().sit().play(moves=5).game
    assert (game.format_version, evolve(game, GameEnded(None, "rained_off")).format_version) == (
        1,
        2,
    )


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["about"])
def test_the_vectors(vector):
    record = record_for(vector)
    if vector["verdict"] == "sound":
        assert verified(record).hash == vector["hash"]
        assert record["signature"]["value"] == vector["signature"]
    elif vector["verdict"] == "newer":
        with pytest.raises(NewerVersion, match="made by a newer version"):
            verified(record)
    else:
        with pytest.raises(Unsound, match=f"version {vector['version']}:"):
            verified(record)


@pytest.mark.parametrize(
    "vector",
    [each for each in VECTORS if each["verdict"] == "newer" and each["set"]],
    ids=lambda vector: vector["about"],
)
def test_a_newer_game_is_not_replayed_and_a_pin_that_fails_still_shows(vector):
    record = record_for(vector)
    with pytest.raises(NewerVersion):
        catch_up(new_stream(GAME_ID), read_record(json.dumps(record).encode()).entries)
    with pytest.raises(Unsound, match="not by a pinned key"):
        verified(record, keys=["00" * 32])


def test_an_unknown_field_that_was_not_hashed_is_an_edit():
    record = json.loads(RECORD.read_bytes())
    record["entries"][8]["event"]["wink"] = True
    with pytest.raises(Unsound, match="version 9: the hash"):
        verified(record)
    with pytest.raises(NewerVersion, match="wink"):
        verified(rechain(record))


def test_unknown_rules_decide_nothing():
    game = Table().sit().game
    game = replace(game, created=replace(game.created, rules_version=RULES_VERSION + 1))
    with pytest.raises(NewerVersion, match="rules_version"):
        decide(game, "north", Concede())


def test_a_second_version_of_the_rules_leaves_games_of_the_first_alone(monkeypatch):
    rules = house_rules(target=1000, deal_limit=2)
    running = Table(rules).sit().play(moves=10)
    ended = Table(rules).sit().play()
    second = replace(RULEBOOKS[1], award=lambda *_: ByTeam(7, 7))
    monkeypatch.setitem(RULEBOOKS, 2, second)
    monkeypatch.setattr(table_module, "RULES_VERSION", 2)

    assert running.play().game == ended.game
    assert verified(RECORD.read_bytes()).game.score.north_south == 188
    later = Table(rules).sit().play()
    assert {e.awarded for e in later.events if isinstance(e, DealScored)} == {ByTeam(7, 7)}
    assert verified(record_of(later.batches)).game == replay(later.events, NO_GAME)
    assert later.game.format_version > 1


def test_new_games_have_a_rulebook():
    assert max(RULEBOOKS) == RULES_VERSION


def test_each_option_is_described_and_a_later_one_has_the_default_of_the_older_presets():
    assert list(OPTIONS) == list(Rules.__struct_fields__)
    assert all(option.description for option in OPTIONS.values())
    for field in msgspec.structs.fields(Rules):
        if not field.required:
            presets = [PRESETS[name] for name in ("basic", "full", "flemish")]
            assert {getattr(rules, field.name) for rules in presets} == {field.default}
    limit = OPTIONS["deal_limit"]
    assert (limit.minimum, limit.maximum, limit.nullable) == (1, 200, True)
