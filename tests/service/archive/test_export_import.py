import gzip
import json
from pathlib import Path

import pytest

from manille.domain.proof import MAX_RECORD_BYTES
from tests.domain.games import FORGER, rechain
from tests.domain.samples import NOTATION, RECORD, SAVED_AS
from tests.harness import Store, ok, run_manille
from tests.service.archive.installation import (
    ENDED,
    NAMES,
    PUBLIC_KEY,
    RUNNING,
    contents,
    copy_of,
    file_of,
    manille,
    one_error,
    table_of,
    tamper,
)

OF_GAMES = ["games", "events", "signatures", "guests", "listings", "participants", "deal_results"]


@pytest.fixture(scope="module")
def exported(played_on):
    return manille(played_on["sqlite"][0], "export").stdout


@pytest.fixture
def load(tmp_path):
    def load(store, content, *options):
        path = tmp_path / "games.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return manille(store, "import", path, *options)

    return load


def record_in(exported, played_on, kind):
    game = played_on["sqlite"][1]["games"][kind]
    return next(r for r in map(json.loads, exported.splitlines()) if r["game"] == game)


def test_an_export_has_every_ended_game_and_nothing_of_a_running_one(played, tmp_path):
    store, made = played
    result = manille(store, "export")
    assert result.stderr == "Exported 5 games. Left out 3 running games.\n"
    lines = {json.loads(line)["game"]: line for line in result.stdout.splitlines()}
    assert set(lines) == {made["games"][kind] for kind in ENDED}
    assert not any(made["games"][kind] in result.stdout for kind in RUNNING)
    for line in lines.values():
        (tmp_path / "line").write_text(line, encoding="utf-8")
        assert manille(store, "verify", tmp_path / "line", "--key", PUBLIC_KEY).exit_code == 0
    names = {game: json.loads(line).get("names") for game, line in lines.items()}
    assert sorted(names.pop(made["games"]["typed_in"]).values()) == sorted(NAMES)
    assert not any(names.values())
    assert "Bert" not in manille(store, "export", "--no-names").stdout


def test_a_file_is_written_whole_and_replaces_only_an_export(played_on, exported, tmp_path):
    store, path = copy_of(played_on["sqlite"][0], None), tmp_path / "games.jsonl"
    for _ in range(2):
        assert manille(store, "export", path).exit_code == 0
    assert path.stat().st_mode & 0o777 == 0o600
    one_error(manille(Store("sqlite", f"sqlite:///{tmp_path}/typo.db"), "export", path), 2)
    assert list(tmp_path.iterdir()) == [path] and path.read_text("utf-8") == exported

    database = Path(file_of(store))
    before = database.read_bytes()
    assert "is not an export" in one_error(manille(store, "export", database), 2)
    assert database.read_bytes() == before
    assert "No such file" in one_error(manille(store, "export", tmp_path / "no" / "folder"), 2)
    assert "Is a directory" in one_error(manille(store, "export", tmp_path), 2)


def test_games_go_from_store_to_store_byte_for_byte(played, store, load):
    source, _ = played
    text = manille(source, "export").stdout
    assert load(store, text, "--key", PUBLIC_KEY).stdout == "Imported 5 games.\n"
    assert manille(store, "export").stdout == text
    assert manille(store, "audit", "--key", PUBLIC_KEY).exit_code == 0
    there, here = contents(source, OF_GAMES), contents(store, OF_GAMES)
    keys = {row[0] for row in here["games"]}
    assert here == {name: {row for row in there[name] if row[0] in keys} for name in OF_GAMES}

    again = load(store, text + text)
    assert (again.exit_code, again.stdout) == (0, "Imported 0 games, 10 already here.\n")
    assert contents(store, OF_GAMES) == here


def test_an_imported_game_is_served_and_its_signer_is_not_published(
    store, start_node, exported, played_on, load
):
    node = start_node(**store.settings)
    assert node.run("import", "-", input=exported).stdout == "Imported 5 games.\n"
    games = played_on["sqlite"][1]["games"]
    record = ok(node.api.get(f"/v1/games/{games['finished']}/record"))
    assert record == record_in(exported, played_on, "finished")
    typed_in = ok(node.api.get(f"/v1/games/{games['typed_in']}"))
    assert [seat["name"] for seat in typed_in["seats"].values()] == NAMES
    [published] = ok(node.api.get("/v1/signing-keys"))["keys"]
    assert published["current"] and published["public_key"] != PUBLIC_KEY


def test_putting_lost_games_back_tells_no_app_and_revives_no_erased_name(played, start_node, load):
    store, made = played
    text = manille(store, "export").stdout
    with start_node(**store.settings) as node:
        typist = table_of(node.api, made, "typed_in").creator
        ok(node.api.delete(f"/v1/players/{typist.id}", typist), 204)
    [(app,)] = store.query("SELECT id FROM apps")
    store.query(
        """INSERT INTO webhooks (id, app_id, url, types, active, created_at)
           VALUES ('hook', $1, $2, 'game.started game.deal_scored game.ended', true, 0)""",
        app,
        node.url,
    )
    tamper(store, "", *[f"DELETE FROM {table}" for table in [*OF_GAMES, "feed"]])
    assert load(store, text).stdout == "Imported 5 games.\n"
    assert not any(contents(store, ["deliveries", "feed", "guests"]).values())


def test_an_unsound_game_is_refused_and_the_others_are_loaded(store, exported, played_on, load):
    record = record_in(exported, played_on, "finished")
    others = [line for line in exported.splitlines() if record["game"] not in line]
    record["entries"][-2]["event"]["awarded"]["east_west"] += 1
    result = load(store, "\n".join([others[0], json.dumps(rechain(record)), *others[1:]]))
    version = len(record["entries"]) - 1
    assert f"line 2: game {record['game']} is refused: version {version}" in one_error(result, 1)
    assert result.stdout == "Imported 4 games, 1 refused.\n"
    assert manille(store, "audit").stdout.startswith("Sound: 4 games")


def test_what_is_sound_but_may_not_come_in_is_refused(store, exported, played_on, load):
    load(store, exported)
    before = contents(store, OF_GAMES)
    other = record_in(exported, played_on, "cancelled")
    other["entries"][0]["event"]["first_dealer"] = "west"
    unfinished = record_in(exported, played_on, "finished") | {"signature": None}
    del unfinished["entries"][20:]
    for text, options, reason in [
        (json.dumps(rechain(other)), [], "has a different game under that id"),
        (json.dumps(rechain(other | {"game": "../x"})), [], "at most 64 letters"),
        (json.dumps(unfinished), [], "stop before the game's end"),
        (RECORD.read_bytes(), ["--key", FORGER.public_key], "not by a pinned key"),
    ]:
        assert reason in one_error(load(store, text, *options), 1)
    assert contents(store, OF_GAMES) == before


def test_a_game_that_fails_while_it_is_stored_leaves_no_part_behind(store, load):
    load(store, "")
    store.query("ALTER TABLE deal_results RENAME TO elsewhere")
    assert "deal_results" in one_error(load(store, RECORD.read_bytes()), 2)
    assert not any(contents(store, OF_GAMES[:-1]).values())


@pytest.mark.parametrize("editor", SAVED_AS)
def test_an_export_or_a_record_is_read_however_it_was_saved(editor, exported, played_on, load):
    typed_in = record_in(exported, played_on, "typed_in")
    indented = json.dumps(typed_in, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    store = Store.on_sqlite()
    assert load(store, SAVED_AS[editor](indented)).stdout == "Imported 1 game.\n"
    assert load(store, SAVED_AS[editor](exported)).stdout == "Imported 4 games, 1 already here.\n"
    assert manille(store, "export").stdout == exported


def test_files_can_be_given_together_or_joined(exported, tmp_path):
    joined = tmp_path / "joined"
    joined.write_bytes(b"".join(SAVED_AS["Notepad"](line) for line in exported.splitlines(True)))
    assert manille(Store.on_sqlite(), "import", RECORD, joined).stdout == "Imported 6 games.\n"


def test_a_cut_off_export_keeps_the_whole_games_and_can_be_finished(store, exported, load):
    error = one_error(load(store, exported[:-50]), 2)
    assert "line 5: the file is cut short" in error and "imported 4 games" in error
    assert load(store, exported).stdout == "Imported 1 game, 4 already here.\n"


BAD_FILES = {
    "empty": (lambda: b" \r\n", "the file is empty"),
    "cut short": (lambda: RECORD.read_bytes()[:5000], "cut short"),
    "cut in a character": (lambda: RECORD.read_text().encode("utf-16")[:5001], "cut short"),
    "one huge line": (lambda: b'{"a":"' + b"a" * MAX_RECORD_BYTES + b'"}', "at most 32 MiB"),
    "huge, in lines": (lambda: b"{\n" + b"1,\n" * (MAX_RECORD_BYTES // 2), "at most 32 MiB"),
    "only line ends": (lambda: b"\n" * 10**7, "blank"),
    "nested": (lambda: b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "nested at most"),
    "other JSON": (lambda: b'{"name": "manille"}', "not a record"),
    "a list": (lambda: b"[" + RECORD.read_bytes() + b"]", "not a record or an export"),
    "notation": (NOTATION.read_bytes, "not a record or an export"),
    "compressed": (lambda: gzip.compress(RECORD.read_bytes()), "not a record or an export"),
    "a later format": (lambda: b'{"format":"manille-record","format_version":99}', "newer version"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_one_line_and_loads_nothing(kind, load):
    (content, reason), store = BAD_FILES[kind], Store.on_sqlite()
    result = load(store, content())
    assert reason in one_error(result, 2) and result.stdout == ""
    assert store.query("SELECT count(*) FROM games") == [(0,)]


@pytest.mark.parametrize("names", [["Ann"], {"up": "Ann"}, {"north": "\n"}, {"north": "n" * 65}])
def test_names_that_no_table_could_have_are_refused(names, exported, played_on, load):
    record = record_in(exported, played_on, "typed_in") | {"names": names}
    assert '"names"' in one_error(load(Store.on_sqlite(), json.dumps(record)), 2)


def test_a_file_that_is_not_there_is_named(tmp_path):
    result = run_manille("import", tmp_path / "gone.jsonl")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"Error: {tmp_path}/gone.jsonl: No such file or directory\n"
