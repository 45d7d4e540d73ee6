"""The files that a replay offers to people."""

import codecs

import pytest

from tests.domain.notation.test_languages import DUTCH
from tests.harness import ok


@pytest.mark.parametrize(
    ("locale", "sheet", "text", "header", "heading"),
    [
        ("en-GB", "Score sheet (CSV)", "As text", "deal,dealer", "Deal 1"),
        ("nl-BE", "Scoreblad (CSV)", "Als tekst", "deal;dealer", "Gift 1"),
    ],
)
def test_the_files_suit_the_reader(visit, site, locale, sheet, text, header, heading):
    game = ok(site.api.post("/v1/notation", site.api.sign_up("An"), content=DUTCH.encode()), 201)
    reader = visit(locale=locale).open(f"replay/{game['id']}")

    def saved(button):
        with reader.page.expect_download() as download:
            reader.button(button).click()
        return download.value.path().read_bytes()

    cells = saved(sheet)
    assert cells.startswith(codecs.BOM_UTF8 + header.encode()) and "Céline" in cells.decode()
    assert heading in saved(text).decode()
