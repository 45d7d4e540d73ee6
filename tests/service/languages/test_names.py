"""A name shows something, and leaves the text around it alone."""

import pytest

from tests.harness.api import ok

ME = "/v1/players/me"
BLANK = [" ", "\u200b", "\u3164", "\u2800", "\u202e", "\u00a0\ufe0f\u2060", "\U000e0041", "\u0301"]
FINE = ["Zoë", "Zoe\u0308", "👩\u200d👧", "❤\ufe0f", "שרה", "علی\u200cرضا", " Ann ", "."]


def test_a_name_that_shows_nothing_is_refused(api):
    ann = api.sign_up()
    for name in BLANK:
        for method, path in (("POST", "/v1/players"), ("PATCH", ME)):
            problem = ok(api.request(method, path, ann, json={"name": name}), 400)
            assert (problem["message"], problem["params"]) == (
                "player.blank_name",
                {"field": "name"},
            )


def test_other_names_stay_as_they_are(api):
    for name in FINE:
        assert ok(api.get(ME, api.sign_up(name)))["name"] == name


def test_what_would_reorder_the_text_is_dropped(api):
    ann = api.sign_up("\u202aAnn\u202c")
    assert ann.name == ok(api.get(ME, ann))["name"] == "Ann"
    assert ok(api.request("PATCH", ME, ann, json={"name": "B\u202eob\u200f"}))["name"] == "Bob"


@pytest.mark.parametrize(
    ("stored", "shown"), [("\u202eAnn\u2067", "Ann"), ("A\u2029nn", "A nn"), ("\u202e", "\ufffd")]
)
def test_it_is_also_dropped_from_a_name_that_was_stored_before(api, node_store, stored, shown):
    ann = api.sign_up()
    node_store.query(f"UPDATE players SET name = '{stored}' WHERE id = '{ann.id}'")
    table = api.empty_table(ann, visibility="public")
    assert ok(table.sit("north", ann))["seats"]["north"]["name"] == shown
    assert ok(api.get(ME, ann))["name"] == shown
    assert stored not in api.get("/v1/lobby").text
