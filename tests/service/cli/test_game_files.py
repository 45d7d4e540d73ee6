"""The commands that need only a file: verify, replay and notation."""

import csv
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from manille.domain.notation import read_notation
from manille.domain.proof import MAX_RECORD_BYTES
from manille.service.cli import main
from tests.domain.games import SERVER, rechain, record_of
from tests.domain.samples import NOTATION, RECORD, SAVED_AS

TEXT = NOTATION.read_text(encoding="utf-8")
LAST_HASH = json.loads(RECORD.read_bytes())["entries"][-1]["hash"]
COMMANDS = ["verify", "replay", "notation"]


def manille(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def failure(result):
    assert result.stdout == "" and len(result.stderr.splitlines()) == 1
    return result.exit_code, result.stderr


def test_verify_says_what_it_has_not_proved_until_both_pins_are_given():
    bare = manille("verify", RECORD)
    assert bare.exit_code == 0 and bare.stdout.startswith("Sound: game")
    assert "South cut last" in bare.stdout and "Not proved" in bare.stdout
    pinned = manille("verify", RECORD, "--key", SERVER.public_key.upper(), "--hash", LAST_HASH)
    assert pinned.exit_code == 0 and "Not proved" not in pinned.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_an_edited_record_exits_1_with_its_version(command):
    edited = RECORD.read_bytes().replace(b'"card":"JD"', b'"card":"7C"', 1)
    code, line = failure(manille(command, "-", stdin=edited))
    assert code == 1 and "version 11: the hash does not match" in line


@pytest.mark.parametrize("pin", [("--key", SERVER.public_key), ("--hash", LAST_HASH)])
def test_a_pin_catches_a_forger(pin):
    record = json.loads(RECORD.read_bytes())
    record["entries"][1]["event"]["player"] = "someone-else"
    forged = json.dumps(rechain(record))
    assert manille("verify", "-", stdin=forged).exit_code == 0
    code, line = failure(manille("verify", "-", *pin, stdin=forged))
    assert code == 1 and "pinned" in line


def test_a_mistyped_pin_is_no_verdict_on_the_record():
    result = manille("verify", RECORD, "--hash", LAST_HASH[:-1])
    assert result.exit_code == 2 and "64 hex digits" in result.stderr


def test_a_typed_in_game_is_never_called_proved():
    code, line = failure(manille("verify", NOTATION))
    assert code == 2 and "has no proof" in line
    events = read_notation(TEXT.encode(), secret="ab" * 32, salt="cd" * 32).events
    said = manille("verify", "-", stdin=record_of([events])).stdout
    assert said.startswith("Typed in, so not proved") and "sealed secret" not in said


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "content",
    [b"", RECORD.read_bytes()[:999], b"[" * 10**5, b"[1, 2]", b"\x1f\x8b\x08\0\x81", b"a,b\n1,2\n"],
    ids=["empty", "cut short", "nested", "other JSON", "gzip", "CSV"],
)
def test_an_unreadable_file_exits_2_in_one_line(command, content):
    assert failure(manille(command, "-", stdin=content))[0] == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_file_a_folder_and_a_huge_file_exit_2(command, tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(MAX_RECORD_BYTES * 100)
    (tmp_path / "empty").mkdir()
    for name, cause in [("gone\n", "No such file"), ("empty", "directory"), ("huge", "too large")]:
        code, line = failure(manille(command, tmp_path / name))
        assert code == 2 and cause in line


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("sample", [RECORD, NOTATION], ids=["record", "notation"])
def test_either_format_is_recognised_however_it_was_saved(sample, save):
    saved = save(sample.read_text(encoding="utf-8"))
    assert manille("replay", "-", stdin=saved).stdout == manille("replay", sample).stdout != ""


def test_a_record_pasted_with_its_fence_is_not_taken_for_notation():
    code, line = failure(manille("replay", "-", stdin=b"```json\n" + RECORD.read_bytes()))
    assert code == 2 and "does not start as JSON" in line


def test_replay_settles_a_dispute_about_one_trick():
    lines = manille("replay", NOTATION, "--deal", 2).stdout.splitlines()
    assert lines[0] == "A typed-in game: refereed, but not proved"
    assert [line for line in lines if line.startswith("Deal")] == ["Deal 2, dealer east"]
    assert ["5", "7♣", ">J♦", "9♣", "9♥", "south", "1"] in [line.split() for line in lines]
    assert manille("replay", NOTATION, "--deal", 8).exit_code == 2


def test_a_misplay_exits_1_and_a_line_that_makes_no_sense_exits_2():
    code, line = failure(manille("replay", "-", stdin=TEXT.replace("QD JD AD", "QD 7C AD")))
    assert code == 1 and "line 16: east must follow suit" in line
    assert failure(manille("replay", "-", stdin=TEXT.replace("QD JD AD", "QD XX AD")))[0] == 2


def test_a_name_drives_neither_the_terminal_nor_the_spreadsheet():
    text = TEXT.replace("Anaïs", "=1+1\x1b]0;owned\x07")
    assert "=1+1 ]0;owned\n" in manille("replay", "-", stdin=text).stdout
    rows = list(csv.DictReader(manille("replay", "-", "--csv", stdin=text).stdout.splitlines()))
    assert (rows[0]["dealer_name"], rows[-1]["north_south_score"]) == ("'=1+1 ]0;owned", "188")


def test_a_record_becomes_notation():
    written = manille("notation", RECORD).stdout
    assert "Game: Zb3kQ9xWm2LrT7vYc5HnAe\nDate: 2026-12-25\n" in written
    assert written.split("Rules:")[1] == TEXT.split("Rules:")[1]


def test_a_terminal_with_no_suit_signs_gets_letters():
    ran = subprocess.run(
        [sys.executable, "-c", "from manille.service.cli import main; main()", "replay", NOTATION],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        check=True,
    )
    assert "Céline" in ran.stdout.decode("cp1252") and b"JC KC 7D QD" in ran.stdout
