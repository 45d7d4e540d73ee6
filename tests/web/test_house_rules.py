"""The house rules at the web table."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from manille.domain.options import OPTIONS
from tests.domain.games import any_table, record_of
from tests.domain.versions import VECTORS, record_for
from tests.harness import ok
from tests.web.test_play import DEAL, seated
from tests.web.test_verifier import verify
from tests.web.visitor import PHONE

ENGLISH = Path(__file__).parents[2] / "service/web/js/words/en.js"


def test_every_option_and_choice_has_its_words():
    """The type check holds the other languages to English."""
    words = ENGLISH.read_text(encoding="utf-8")
    for name, option in OPTIONS.items():
        for key in (f"rule.{name}", *(f"{name}.{choice}" for choice in option.choices)):
            assert f'"{key}":' in words


def test_the_form_follows_the_declarations_and_never_asks_for_a_conflict(visit, site):
    ann = visit(viewport=PHONE).open()
    ann.field("Your name").fill("Ann")
    ann["summary"].click()
    expect(ann["details .option"]).to_have_count(len(OPTIONS) + 1)  # and the clock
    expect(ann.field("Limit on deals")).to_have_attribute("max", "200")
    ann.field("Dealer may pass to partner").check()
    ann.field("Turned card for trump").check()
    for rival in ("Blind calls", "No trump", "Dealer may pass to partner"):
        expect(ann.field(rival)).not_to_be_checked()
    ann.field("Dealer may pass to partner").check()
    expect(ann.field("Turned card for trump")).not_to_be_checked()
    ann.button("Play with friends").click()
    expect(ann[".invitation"]).to_be_visible()
    assert ok(site.api.get(f"/v1/games/{ann.game}"))["rules"]["en_face"] is True


@pytest.mark.parametrize(
    ("locale", "button", "question"),
    [
        ("en-GB", "Let my partner choose", "Your partner passed"),
        ("nl-BE", "Mijn maat laten kiezen", "Je maat schuift door"),
        ("fr-BE", "En face\u00a0: à mon partenaire", "À vous de choisir"),
    ],
)
def test_the_dealer_passes_the_choice(visit, site, tmp_path, locale, button, question):
    table = site.api.table(rules={"preset": "flemish", "en_face": True})
    north, south = (
        seated(visit, table, s, locale=locale, viewport=PHONE) for s in ("north", "south")
    )
    expect(north.button(button)).to_be_in_viewport(ratio=1)
    north.page.screenshot(path=tmp_path / "dealer.png")
    north.button(button).click()
    expect(south["#question"]).to_contain_text(question)
    expect(south.button(button)).to_have_count(0)
    south.page.screenshot(path=tmp_path / "partner.png")
    south["[data-key=hearts]"].click()
    expect(north[".seat[data-key=south] .badge"]).to_have_count(1)
    assert table.view()["calls"]["named_by"] == "south"


def test_the_turned_card_in_play_and_in_the_replay(visit, site, tmp_path):
    rules = {"preset": "french", "deal_limit": 1}
    table = site.api.table(rules=rules, deals=[DEAL], first_dealer="south")
    west = seated(visit, table, "west", viewport=PHONE)
    expect(west[".trump .tile"]).to_have_attribute("aria-label", "ace of hearts")
    west.page.screenshot(path=tmp_path / "turned.png")
    table.play_out()
    west.open(f"replay/{table.id}")
    expect(west[".replay .prompt"]).to_contain_text("deals and turns the ace of hearts")
    expect(west[".trump b"]).to_have_text("Hearts")
    west["[type=range]"].press("End")
    expect(west[".result"]).to_contain_text("Turned ace of hearts: +4 (Them)")
    west.page.screenshot(path=tmp_path / "count.png")
    west.button("Verify").click()
    expect(west[".verdict"]).to_contain_text("unchanged, but prepared deals are not proved fair")
    newer = tmp_path / "newer.json"
    newer.write_text(json.dumps(ok(table.get("/record")) | {"format_version": 99}))
    west["[type=file]"].set_input_files(newer)
    expect(west[".verdict"]).to_have_text("Made by a newer version")


def test_the_verifier_on_the_vectors_for_versions_and_on_games_under_any_rules(visit):
    page = visit().open().page
    for vector in VECTORS:
        report = verify(page, record_for(vector))
        due = vector["verdict"], vector.get("version")
        assert (report["verdict"], report.get("version")) == due, vector["about"]
    for seed in range(12):
        assert (
            verify(page, record_of(any_table(seed).play().batches).decode())["verdict"] == "sound"
        )
