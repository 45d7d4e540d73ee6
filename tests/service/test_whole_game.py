import random

from tests.harness.api import ok


def test_four_clients_play_from_the_first_deal_to_101(api):
    table = api.table()
    view = table.play_out(random.Random(1).choice)
    assert (view["status"], view["end_reason"]) == ("finished", "target")
    assert view["score"][view["winner"]] >= 101
    entries = table.entries()
    assert [entry["version"] for entry in entries] == list(range(1, view["version"] + 1))
    assert entries[-1]["hash"] == view["hash"]
    assert ok(table.get("/scoresheet"))["rows"][-1]["score"] == view["score"]
