"""The notation's languages and the score sheet for a spreadsheet, by HTTP and by command."""

import codecs
import csv
import io

import pytest

from manille.domain import house_rules
from manille.domain.scoresheet import score_sheet, score_sheet_csv
from tests.domain.games import Table
from tests.domain.notation.test_languages import DUTCH, ENGLISH, FRENCH
from tests.harness import ok
from tests.service.cli.test_game_files import manille


def type_in(api, text, **headers):
    return api.post("/v1/notation", api.sign_up("Typist"), content=text.encode(), headers=headers)


def test_a_game_typed_in_dutch_is_written_in_the_language_asked_for(api):
    path = f"/v1/games/{type_in(api, DUTCH).json()['id']}/notation"
    for query, text in [("", ENGLISH), ("?language=nl", DUTCH), ("?language=fr", FRENCH)]:
        written = api.get(path + query, headers={"Accept-Language": "fr"}).text.splitlines()
        assert written[:1] + written[3:] == text.splitlines()
    assert api.get(f"{path}?language=de").status_code == 400


def test_a_mistake_is_worded_in_the_caller_s_language(api):
    answer = type_in(api, DUTCH.replace("♦D ♦B", "♦D ♣7"), **{"Accept-Language": "nl"})
    assert answer.json()["detail"] == "regel 14: Oost moet volgen: speel ruiten boer"


def test_a_line_that_may_be_a_setting_is_not_skipped_in_silence(api):
    text = f"Vrijdag\nInzet: een pint\n{DUTCH}"
    answer = type_in(api, text)
    assert (answer.status_code, answer.headers["manille-skipped-lines"]) == (201, "2")
    assert "manille-skipped-lines" not in type_in(api, DUTCH).headers
    done = manille("notation", "-", "--language", "fr", stdin=text)
    assert (done.exit_code, done.stdout) == (0, FRENCH)
    assert "line 2: 'Inzet: een pint' is not understood" in done.stderr


@pytest.mark.parametrize(("spreadsheet", "separator"), [("comma", ","), ("semicolon", ";")])
def test_the_sheet_for_a_spreadsheet_has_a_mark_and_the_same_cells(api, spreadsheet, separator):
    text = DUTCH.replace("Anna", "Anaïs;=1,x")
    path = f"/v1/games/{ok(type_in(api, text), 201)['id']}/scoresheet.csv"
    plain = api.get(path).content
    marked = api.get(path, params={"spreadsheet": spreadsheet}).content
    assert plain.startswith(b"deal,") and marked.startswith(codecs.BOM_UTF8)
    rows = list(csv.reader(io.StringIO(marked.decode("utf-8-sig")), delimiter=separator))
    assert rows == list(csv.reader(io.StringIO(plain.decode())))
    assert rows[1][2] == "Anaïs;'=1,x"
    assert manille("replay", "-", "--spreadsheet", spreadsheet, stdin=text).stdout_bytes == marked


@pytest.mark.parametrize(
    ("rules", "last"),
    [
        (house_rules(deal_limit=1), "east_west_score"),
        (house_rules("french", deal_limit=1), "turned_card"),
        (
            house_rules(en_face=True, blind=False, target=1000, max_multiplier=1, deal_limit=40),
            "named_by",
        ),
    ],
)
def test_a_house_rule_adds_its_column(rules, last):
    sheet = score_sheet(Table(rules).sit().play().events, None)
    header, *rows = csv.reader(io.StringIO(score_sheet_csv(sheet, {})))
    assert header[-1] == last
    if last != "east_west_score":
        assert [row[-1] for row in rows] == [getattr(row.calls, last) for row in sheet.rows]
