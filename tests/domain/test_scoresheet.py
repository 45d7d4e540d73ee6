import csv
import io

import pytest

from manille.domain import SEATS, house_rules
from manille.domain.scoresheet import score_sheet, score_sheet_csv
from tests.domain.games import Table

TABLE = Table(house_rules(target=1000, deal_limit=4)).sit().play()


def test_a_player_reads_us_and_them_and_a_spectator_the_teams():
    def columns(reader):
        return [(c.label, c.team) for c in score_sheet(TABLE.events, reader).columns]

    assert columns("west") == [("US", "east_west"), ("THEM", "north_south")]
    assert columns(None) == [("north_south", "north_south"), ("east_west", "east_west")]


def test_the_csv_has_a_line_for_each_deal():
    sheet = score_sheet(TABLE.events, "west")
    text = score_sheet_csv(
        sheet, {"east": 'Bert "de Baas", jr', "north": None, "south": "An-Sofie"}
    )
    lines = list(csv.DictReader(io.StringIO(text)))
    assert [line["dealer_name"] for line in lines] == ["", 'Bert "de Baas", jr', "An-Sofie", ""]
    assert lines[0]["THEM_players"] == "north & An-Sofie"
    for line, row in zip(lines, sheet.rows, strict=True):
        assert (line["trump"], int(line["multiplier"])) == (row.calls.trump, row.multiplier)
        assert int(line["US_count"]) == row.points.east_west
        assert int(line["THEM_score"]) == row.score.north_south


@pytest.mark.parametrize(
    "name",
    [
        "=1+1",
        "+1",
        "-1",
        "@SUM(A1)",
        " =1",
        "\t=1",
        "\r=1",
        "a\n=1",
        "a;=1",
        'a;"=1',
        "a,=1",
        "＝1",
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_name_never_becomes_a_formula_whatever_a_spreadsheet_splits_at(name, separator):
    text = score_sheet_csv(score_sheet(TABLE.events, None), dict.fromkeys(SEATS, name))
    cells = [cell for line in text.splitlines() for cell in line.split(separator)]
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@＝")) for cell in cells)
    assert len(text.splitlines()) == 5
