from dataclasses import replace

import pytest

from bench.load.client import BenchError
from bench.load.drive import drive
from bench.load.stored import check_stored
from bench.load.table import Table

pytestmark = pytest.mark.served


@pytest.fixture
def ledgers(node):
    tables = [Table(node.port, first_deals=2) for _ in range(3)]
    run = drive(tables, until=lambda table: len(table.ledgers) == 2)
    assert run.moves == 3 * 2 * 36
    return [table.ledgers[0] for table in tables]


def test_the_load_plays_whole_games_and_finds_its_moves_stored(api, ledgers):
    assert check_stored(api, ledgers) == 3 * 2 * 36
    assert {api.get(f"/v1/games/{game.id}").json()["status"] for game in ledgers} == {"finished"}


def test_the_check_fails_when_the_stream_is_not_what_was_acknowledged(api, ledgers):
    game = ledgers[0]
    *earlier, (seat, action, version, hash) = game.moves
    for moves, complaint in [
        ([*game.moves, (seat, action, version + 1, hash)], "lost"),
        ([*earlier, (seat, action, version, "0" * 64)], "lost"),
        (earlier, "other moves"),
    ]:
        with pytest.raises(BenchError, match=complaint):
            check_stored(api, [replace(game, moves=moves)])


def test_a_fixed_rate_sends_what_is_due_however_slow_the_server(node):
    run = drive([Table(node.port)], 0.25, rate=64)
    assert run.moves == 16
