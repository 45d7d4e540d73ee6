"""The database that an earlier version left behind."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.fixtures.make_sample_database import DUMP, EXPECTED
from tests.harness import Store, ok
from tests.harness.node import environment
from tests.release.changes import running_games_first
from tests.service.archive.installation import (
    PUBLIC_KEY,
    SIGNING_KEY,
    answers,
    file_of,
    manille,
    table_of,
)
from tests.service.deals import CONCEDE

MADE = json.loads(EXPECTED.read_bytes())
# However old the sample gets, its running games are not given up.
PATIENT = {"abandon_game_after": 10**9, "abandon_table_after": 10**9, "signing_key": SIGNING_KEY}


@pytest.fixture
def sample(store):
    """The sample as it is, or moved to Postgres."""
    source = store if store.kind == "sqlite" else Store.on_sqlite()
    with closing(sqlite3.connect(file_of(source))) as database:
        database.executescript(DUMP.read_text("utf-8"))
    if source is not store:
        result = manille(source, "move", store.database_url)
        assert result.stdout.startswith("Moved 8 games, 5 players, 1 app"), result.output
    return store


def only_as_in(old, new):
    """Answers may grow, so fields that the old one lacks are dropped."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_as_in(old[key], new[key]) for key in new if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_as_in, old, new))
    return new


def test_it_is_audited_served_and_played_on(sample, start_node):
    audit = manille(sample, "audit", "--key", PUBLIC_KEY)
    assert audit.stdout.startswith("Sound: 8 games, 5 ended and 3 running."), audit.output
    api = start_node(**sample.settings, **PATIENT).api
    tables = "/v1/players/me/tables"
    expected = MADE["answers"] | {tables: running_games_first(MADE["answers"][tables])}
    assert only_as_in(expected, answers(api, MADE)) == expected
    table = table_of(api, MADE, "running")
    table.play(3)
    ok(table.act("north", CONCEDE))
    audit = manille(sample, "audit", "--key", PUBLIC_KEY)
    assert audit.stdout.startswith("Sound: 8 games, 6 ended and 2 running."), audit.output


# The `manille` command of a later version, whose rules have one more option.
LATER_VERSION = """
import sys
from importlib.machinery import SourceFileLoader

AN_OPTION = b"    ] = True\\n"
get_code = SourceFileLoader.get_code

def with_option(loader, name):
    if name != "manille.domain.rules":
        return get_code(loader, name)
    source = loader.get_data(loader.path)
    source = source.replace(AN_OPTION, AN_OPTION + b"    a_new_option: bool = False\\n")
    return compile(source, loader.path, "exec")

SourceFileLoader.get_code = with_option
from manille.domain.rules import PRESETS
from manille.service.cli import main

assert PRESETS["full"].a_new_option is False
main(sys.argv[1:])
"""


@pytest.mark.slow
def test_hashes_hold_after_a_rule_option_has_been_added_to_the_code(sample):
    def later(store, *arguments, input=b""):
        command = [sys.executable, "-P", "-c", LATER_VERSION, *arguments]
        return subprocess.check_output(command, env=environment(store.settings), input=input)

    exported, fresh = manille(sample, "export").stdout_bytes, Store.on_sqlite()
    assert later(sample, "audit", "--key", PUBLIC_KEY).startswith(b"Sound: 8 games")
    assert later(sample, "export") == exported
    assert later(fresh, "import", "-", input=exported) == b"Imported 5 games.\n"
    assert manille(fresh, "export").stdout_bytes == exported
