"""`manille verify`: in a card player's words, and on many records."""

import json
import os

import pytest

from manille.domain import Concede, house_rules
from manille.domain.proof import MAX_RECORD_BYTES
from manille.domain.table import cancel
from manille.service.archive import verify_many
from tests.domain.games import FORGER, SERVER, Table, rechain, record_of
from tests.domain.samples import RECORD, SAVED_AS
from tests.service.cli.test_game_files import LAST_HASH, failure, manille

SOUND = json.dumps(json.loads(RECORD.read_bytes()))
HANDS = next(e["event"] for e in json.loads(SOUND)["entries"] if e["event"]["type"] == "Dealt")[
    "sealed"
]["hands"]
KEY = ("--key", SERVER.public_key)


def sample():
    """The sample record, and its events by type."""
    record, events = json.loads(SOUND), {}
    for entry in record["entries"]:
        events.setdefault(entry["event"]["type"], []).append(entry["event"])
    return record, events


def edited():
    record, events = sample()
    events["CardPlayed"][6 * 32 + 4 * 4 + 1]["card"] = "7C"
    assert json.dumps(record) != SOUND
    return json.dumps(record)


def verdicts(*arguments, stdin=None):
    result = manille("verify", "--json", *arguments, stdin=stdin)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


def two_deals(**options):
    return Table(house_rules(deal_limit=2, target=1000), **options)


def conceded(table):
    return table.act(Concede(), "north")


@pytest.mark.parametrize(
    ("table", "said", "left_open"),
    [
        (lambda: two_deals().sit().play(), "and its deals were fair.", "no other history"),
        (lambda: two_deals().sit(cutting=()).play(), "could have picked its cards.", "nobody cut"),
        (lambda: conceded(two_deals(deals=[HANDS]).sit()), "prepared, not shuffled.", "prepared"),
        (lambda: two_deals(deals=[HANDS]).sit().play(), "the others were fair.", "prepared"),
        (
            lambda: two_deals(deals=[HANDS]).sit(cutting=()).play(),
            "could have picked the others.",
            "nobody cut",
        ),
        (lambda: (t := Table()).record(cancel(t.game)), "no cards were dealt.", "no other history"),
    ],
)
def test_the_first_line_says_no_more_than_was_proved(table, said, left_open):
    record = record_of(table().batches)
    first = manille("verify", "-", *KEY, stdin=record).stdout.splitlines()[0]
    assert "is unchanged" in first and first.endswith(said)
    unpinned = manille("verify", "-", stdin=record).stdout.splitlines()[0]
    assert unpinned.startswith(first) and unpinned.endswith("who signed it was not checked.")
    summary = manille("verify", "-", stdin=record + b"\n" + record).stdout
    assert left_open in summary and "Who signed 2 games" in summary


def test_every_edited_card_is_named_by_deal_trick_and_seat():
    lines, due = [], []
    for number in (0, 3, 4, 31, 32, 6 * 32 + 17):
        record, events = sample()
        card = events["CardPlayed"][number]
        due.append((number // 32 + 1, number % 32 // 4 + 1, card["seat"]))
        card["seat"] = "north" if card["seat"] != "north" else "east"  # the bad entry may lie
        lines.append(json.dumps(record))
    code, found = verdicts("-", stdin="\n".join(lines))
    assert code == 1 and [(each["deal"], each["trick"], each["seat"]) for each in found] == due
    code, line = failure(manille("verify", "-", stdin=lines[-1]))
    said = f"This file was changed after the game: deal 7, trick 5, {due[-1][2]}'s card."
    assert code == 1 and line.index(said) < line.index("the hash does not match")


def swap_a_card(record, events):
    hands = events["Dealt"][2]["sealed"]["hands"]
    hands["east"][0], hands["west"][0] = hands["west"][0], hands["east"][0]


@pytest.mark.parametrize(
    ("edit", "signed_anew", "said"),
    [
        (swap_a_card, False, "This file was changed after the game: deal 3, east's hand."),
        (swap_a_card, True, "The cards were not dealt fairly: deal 3, east's hand."),
        (lambda r, e: e["DealScored"][1].update(multiplier=99), True, "broken: deal 2, the score."),
        (lambda r, e: e["TrumpChosen"][0].update(seat="west"), True, "deal 1, north's call."),
        (lambda r, e: e["SeatTaken"][0].update(player="x"), False, "before the first deal."),
        (lambda r, e: e["GameEnded"][0].update(winner=None), False, "the end of the game."),
        (lambda r, e: r["entries"].pop(), False, "stops before the game's end: the end of"),
        (lambda r, e: r["entries"].clear(), False, "stops before the game's end: before the"),
        (lambda r, e: r["entries"][20].pop("at"), False, "This file is damaged: deal 1, trick"),
        (lambda r, e: r["signature"].update(value="0" * 128), False, "signature does not hold"),
    ],
)
def test_each_kind_of_flaw_has_its_own_words(edit, signed_anew, said):
    record, events = sample()
    edit(record, events)
    text = json.dumps(rechain(record) if signed_anew else record)
    code, line = failure(manille("verify", "-", stdin=text))
    assert code == 1 and said in line


def test_a_bad_file_or_line_is_named_and_the_rest_are_checked(tmp_path):
    newer = json.dumps(json.loads(SOUND) | {"format_version": 99})
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.json").write_text(json.dumps(json.loads(SOUND), indent=2))
    (tmp_path / "b.jsonl").write_text("\n".join([SOUND[:99], SOUND, "", "oops", edited(), newer]))
    (tmp_path / "c.gz").write_bytes(b"\x1f\x8b\x08\0\x81")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "deep" / "circle").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "deep" / "pipe")
    (tmp_path / "deep" / "z").write_text(SOUND)
    code, found = verdicts(tmp_path, tmp_path / "gone")
    assert [(os.path.basename(v["file"]), v["line"], v["verdict"]) for v in found] == [
        ("a.json", None, "sound"),
        ("b.jsonl", 1, "unreadable"),
        ("b.jsonl", 2, "sound"),
        ("b.jsonl", 4, "unreadable"),
        ("b.jsonl", 5, "unsound"),
        ("b.jsonl", 6, "newer"),
        ("c.gz", None, "unreadable"),
        ("circle", None, "unreadable"),
        ("pipe", None, "unreadable"),
        ("z", None, "sound"),
        ("gone", None, "unreadable"),
    ]
    said = manille("verify", tmp_path)
    assert code == said.exit_code == 2
    assert "b.jsonl, line 5, game Zb3kQ9xWm2LrT7vYc5HnAe: This file was changed" in said.stdout
    assert "1 unsound, 5 unreadable, 1 made by a newer version. Sound: 3 games." in said.stdout


def test_the_highest_exit_code_counts():
    for lines, code in [([SOUND, SOUND], 0), ([edited(), SOUND], 1), ([edited(), "{"], 2)]:
        assert manille("verify", "-", stdin="\n".join(lines)).exit_code == code


def test_a_line_that_is_too_large_does_not_hide_the_next():
    lines = [SOUND, SOUND, "x" * (MAX_RECORD_BYTES + 9), SOUND]
    _, found = verdicts("-", "--jobs", 1, stdin="\n".join(lines))
    assert [(v["line"], v["verdict"]) for v in found[2:]] == [(3, "unreadable"), (4, "sound")]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_an_export_is_read_however_it_was_saved(save):
    code, found = verdicts("-", stdin=save(f"{SOUND}\n{SOUND}\n"))
    assert code == 0 and len(found) == 2


def test_a_key_holds_for_all_and_a_hash_must_be_in_one():
    both = (
        SOUND + "\n" + json.dumps(rechain(json.loads(record_of(two_deals().sit().play().batches))))
    )
    code, found = verdicts("-", *KEY, stdin=both)
    assert code == 1 and [each["flaw"] for each in found] == [None, "other_key"]
    code, found = verdicts("-", *KEY, "--key", FORGER.public_key, "--hash", LAST_HASH, stdin=both)
    assert code == 0 and [each["pinned"] for each in found] == [[LAST_HASH], []]
    for records, lines in ((both, 3), (SOUND, 1)):
        code, found = verdicts("-", "--hash", "ab" * 32, stdin=records)
        assert (code, len(found), found[-1]["flaw"]) == (1, lines, "other_history")


def test_several_processes_give_the_same_lines_in_the_same_order(monkeypatch):
    monkeypatch.setattr(verify_many, "BATCH_BYTES", 1)
    export = "\n".join([SOUND, edited(), "oops"] * 3)
    alone = verdicts("-", "--jobs", 1, stdin=export)
    assert len(alone[1]) == 9 and verdicts("-", "--jobs", 2, stdin=export) == alone


def test_no_value_in_an_edited_entry_keeps_it_from_being_placed():
    record = json.loads(record_of(conceded(two_deals().sit().play(5)).batches))
    lines = []
    for entry in record["entries"]:
        for holder in (entry["event"], entry["event"].get("sealed", {})):
            for name, value in list(holder.items()):
                for odd in (None, [[]], {"x": {}}, "?", 1.5):
                    holder[name] = odd
                    lines += [json.dumps(record)] if odd != value else []
                holder[name] = value
    code, found = verdicts("-", "--jobs", 1, stdin="\n".join(lines))
    assert (code, len(found)) == (1, len(lines))
    assert {each["flaw"] for each in found} == {"changed"}
