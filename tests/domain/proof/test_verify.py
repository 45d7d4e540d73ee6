import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

import manille.domain
from manille.domain import Concede, house_rules, take_seat
from manille.domain.canonical import seal_of
from manille.domain.cards import DECK
from manille.domain.events import CardPlayed, DealScored, Dealt
from manille.domain.proof import (
    Unsound,
    findings,
    read_record,
    verify_entries,
    verify_game,
    verify_record,
)
from manille.domain.shuffle import deal_out
from manille.domain.table import abandon, cancel, leave_seat
from manille.infra.signing import is_valid
from tests.domain.games import GAME_ID, SERVER, Table, any_table, entries_of, rechain, record_of
from tests.domain.samples import RECORD


def verified(record, **pins):
    data = record if isinstance(record, bytes) else json.dumps(record).encode()
    return verify_record(read_record(data), is_valid, **pins)


def said(table, **pins):
    found = findings(verified(record_of(table.batches), **pins))
    return " ".join(found.checked), " ".join(found.unproved)


def test_the_sample_record_still_verifies():
    found = verified(RECORD.read_bytes(), keys=[SERVER.public_key])
    assert (found.version, found.game.score.north_south) == (271, 188)
    assert found.hash == "27f7f7dc26194e384de697faa60a5c5c4ff0dbad6ca87d5ea177f0e2c599c2e7"


@pytest.mark.parametrize("seed", range(20))
def test_any_honest_game_verifies(seed):
    table = any_table(seed).play()
    assert verified(record_of(table.batches)).game == table.game


@pytest.mark.parametrize("end", [cancel, abandon])
def test_a_game_that_never_started_verifies(end):
    table = Table()
    assert verified(record_of(table.record(end(table.game)).batches)).game.status == "abandoned"


def test_a_running_game_is_sound_between_moves_and_cut_short_within_one():
    table = Table(house_rules(deal_limit=2)).sit().play()
    entries, ends = entries_of(table.batches), set()
    for batch in table.batches[:-1]:
        ends.add(max(ends, default=0) + len(batch))
    for length in range(len(entries)):
        if length in ends:
            assert verify_game(GAME_ID, entries[:length], None, is_valid).version == length
        else:
            with pytest.raises(Unsound, match=f"version {length + 1}: it is missing"):
                verify_entries(GAME_ID, entries[:length])
    with pytest.raises(Unsound, match="has ended but is not signed"):
        verify_game(GAME_ID, entries, None, is_valid)


@pytest.mark.parametrize(
    "damage",
    [
        {"body": b""},
        {"body": b"\xff"},
        {"sealed": None},
        {"sealed": b"{"},
        {"at": 10**18},
        {"at": "noon"},
        {"hash": ""},
    ],
)
def test_a_damaged_row_is_unsound_and_no_crash(damage):
    entries = entries_of(Table().sit().batches)
    with pytest.raises(Unsound, match="version 6"):
        verify_entries(GAME_ID, [*entries[:5], replace(entries[5], **damage)])


def test_a_card_that_breaks_a_duty_is_named_with_the_rule():
    table = Table(house_rules("basic"), deals=[deal_out(DECK, "north")]).sit().play(moves=1)
    table.record([CardPlayed("east", "7C")]).record([CardPlayed("south", "TD")])
    with pytest.raises(Unsound, match=r"version 9: CardPlayed by south .* must follow suit"):
        verify_entries(GAME_ID, entries_of(table.batches))


def test_a_server_that_stacks_the_deck_is_caught_though_it_seals_and_signs():
    table = Table().sit()
    taken, dealt = table.batches.pop()
    sealed = replace(dealt.sealed, hands=deal_out(DECK, "north"))
    batches = [*table.batches, [taken, Dealt(1, "north", seal_of(sealed), sealed)]]
    with pytest.raises(Unsound, match=r"version 6: north's hand in deal 1 is not .* the shuffle"):
        verified(record_of([*batches, abandon(table.game)]), keys=[SERVER.public_key])


def test_a_wrong_score_is_named_with_the_right_one():
    table = Table().sit().play()
    place, scored = next(pair for pair in enumerate(table.events) if type(pair[1]) is DealScored)
    events = [*table.events[:place], replace(scored, multiplier=3)]
    with pytest.raises(Unsound, match=f"multiplier 3, but the rules give {scored.multiplier}"):
        verify_entries(GAME_ID, entries_of([events]))


def test_nothing_follows_the_end():
    table = Table().sit().act(Concede())
    with pytest.raises(Unsound, match=r"version 8: .* game is over"):
        verified(record_of([*table.batches, table.batches[-1]]))


def test_the_first_bad_version_is_named_though_a_later_entry_is_malformed():
    record = json.loads(RECORD.read_bytes())
    record["entries"][99] = None
    with pytest.raises(Unsound, match="version 100: the entry is malformed"):
        verified(record)
    record["entries"][9]["event"]["seat"] = "nowhere"
    with pytest.raises(Unsound, match="version 10: the hash"):
        verified(record)


def test_another_server_may_pick_its_own_salts_and_spell_out_defaults():
    record = json.loads(RECORD.read_bytes())
    record["entries"][0]["event"]["sealed"]["deals"] = []
    for entry in record["entries"]:
        if entry["event"]["type"] == "Dealt":
            entry["event"]["sealed"]["salt"] = entry["hash"]
        elif entry["event"]["type"] == "Passed":
            entry["event"]["auto"] = False
    assert verified(rechain(record)).version == 271


def test_a_hash_from_mid_game_vouches_only_for_what_came_before_it():
    honest = Table().sit().play()
    other_ending = Table().sit().play(moves=20).act(Concede(), "north")
    hashes = [entry.hash for entry in entries_of(honest.batches)]
    checked, unproved = said(other_ending, hashes=[hashes[5], hashes[19]])
    assert "Versions 1 to 20 are" in checked and "what follows version 20" in unproved
    with pytest.raises(Unsound, match="no entry has the pinned hash"):
        said(other_ending, hashes=[hashes[19], hashes[40]])


def test_both_pins_leave_nothing_unproved():
    table = Table().sit().play()
    last = entries_of(table.batches)[-1].hash
    assert said(table, keys=["00" * 32, SERVER.public_key], hashes=[last])[1] == ""
    assert "--key" in said(table)[1] and "--hash" in said(table)[1]


def test_it_says_who_cut_last_or_that_nobody_did():
    table = Table()
    for seat in ("west", "east", "south"):
        table.record(take_seat(table.game, seat, player=seat, cut=table.hex()))
    table.record(leave_seat(table.game, "south")).sit(cutting=()).act(Concede())
    assert "East cut last" in said(table)[0]
    assert "nobody cut" in said(Table().sit(cutting=()).act(Concede()))[1]


def test_prepared_deals_are_reported_as_unproved():
    rules = house_rules(target=1000, deal_limit=3)
    checked, unproved = said(Table(rules, deals=[deal_out(DECK, "north")]).sit().play())
    assert "deal 1 had fair cards" in unproved and "deals 2 to 3 follow" in checked


def test_an_old_record_verifies_after_a_rule_option_is_added_to_the_code(tmp_path):
    newer = tmp_path / "manille" / "domain"
    shutil.copytree(Path(manille.domain.__file__).parent, newer)
    source, last = (newer / "rules.py").read_text(), "    ] = True\n"
    (newer / "rules.py").write_text(source.replace(last, f"{last}    misere: bool = False\n"))
    script = """if True:
        import sys
        from manille.domain.proof import read_record, verify_record
        from manille.infra.signing import is_valid
        found = verify_record(read_record(sys.stdin.buffer.read()), is_valid)
        print(found.version, found.game.rules.misere)
    """
    ran = subprocess.run(
        [sys.executable, "-c", script],
        input=RECORD.read_bytes(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert ran.stdout.split() == [b"271", b"False"], ran.stderr
