import json

from manille.domain import take_seat
from manille.domain.chain import extend, new_stream
from tests.domain.games import GAME_ID, SERVER, START, Table, entries_of, rechain, record_of


def test_seals_hashes_and_signature_are_those_that_an_outsider_computes():
    record = record_of(Table().sit().play().batches)
    assert rechain(json.loads(record), SERVER) == json.loads(record)


def test_an_entry_shows_its_secrets_only_when_asked():
    created = entries_of(Table().batches)[0]
    assert "sealed" not in json.loads(created.json())["event"]
    assert json.loads(created.json(unseal=True))["event"]["sealed"].keys() == {"salt", "secret"}


def test_time_does_not_run_back_when_a_clock_does():
    table = Table()
    stream, _ = extend(new_stream(GAME_ID), table.events, START)
    _, [entry] = extend(stream, take_seat(table.game, "north", player="anna"), START - 5000)
    assert json.loads(entry.json())["at"] == "2026-12-25T09:30:00.000Z"
