import json

from click.testing import CliRunner

from manille.service.cli import main
from tests.domain.samples import NOTATION, RECORD


def analyse(*arguments):
    return CliRunner().invoke(main, ["analyse", *map(str, arguments)], catch_exceptions=False)


def test_each_costly_card_is_marked_and_the_hindsight_is_said():
    cards = json.loads(analyse(NOTATION, "--deal", 1, "--json").stdout)["cards"]
    costly = [card for card in cards if card["value"] < card["best_value"]]
    text = analyse(NOTATION, "--deal", 1).stdout
    assert "hindsight with open cards" in text and "Deal 2" not in text
    assert costly and text.count(" would have counted ") == len(costly)
    for card in costly:
        assert f"{card['card']} ?{card['best_value'] - card['value']}" in text


def test_every_scored_deal_of_a_record_is_analysed():
    events = [entry["event"] for entry in json.loads(RECORD.read_bytes())["entries"]]
    scored = [(event["deal"], event["points"]) for event in events if event["type"] == "DealScored"]
    found = map(json.loads, analyse(RECORD, "--json").stdout.splitlines())
    assert [(each["deal"], each["points"]) for each in found] == scored


def test_a_missing_deal_or_file_is_named():
    result = analyse(RECORD, "--deal", 99)
    assert result.exit_code == 2 and "Deal 99 was not scored" in result.stderr
    result = analyse("no-such-file")
    assert result.exit_code == 2 and "no-such-file" in result.stderr
