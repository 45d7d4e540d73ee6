import json

import pytest

from tests.harness import SEATS, Store, ok, refusal, wait_until
from tests.service.deals import CONCEDE

NOTES = {"room": "Café <b>Sport</b>", "odd": 'a\u0000"\n'}


def test_reserved_seats_wait_for_their_players_with_no_countdown(start_local, clock):
    api = start_local(cut_seconds=1).api
    ann, bert = api.sign_up(), api.sign_up()
    table = api.empty_table(reserved={"north": ann.id, "east": None}, visibility="private")
    seen = ok(api.get(table.path, ann))
    assert (seen["reserved"], seen["invited"], seen["rematch_of"]) == ({"north": ann.id}, [], None)
    assert [g["id"] for g in ok(api.get("/v1/players/me/tables", ann))["games"]] == [table.id]
    assert refusal(api.get(table.path, bert)) == (404, "not_found")
    assert refusal(table.sit("north", table.creator)) == (409, "seat_taken")
    assert refusal(table.sit("east", ann)) == (409, "seat_taken")
    clock.advance(3600)
    assert ok(api.get(table.path, ann, params={"after": 1, "wait": 0.5}))["version"] == 1
    ok(table.sit("north", ann))
    ok(api.delete(f"{table.path}/seats/north", ann))


def test_a_seat_is_kept_only_for_a_player_whom_one_could_invite(cluster):
    api, ann = cluster.one.api, cluster.one.api.sign_up()
    for reserved, field in (
        ({"west": "nobody"}, "reserved.west"),
        ({"west": cluster.app().player().id}, "reserved.west"),
        ({"west": ann.id, "east": ann.id}, "reserved"),
        ({"centre": ann.id}, "reserved"),
    ):
        answer = api.post("/v1/games", ann, json={"reserved": reserved})
        assert refusal(answer) == (400, "invalid_request") and field in answer.json()["detail"]


@pytest.mark.parametrize(
    "metadata",
    [
        dict.fromkeys(map(str, range(17)), ""),
        {"": "a"},
        {"k" * 41: "a"},
        {"k": "v" * 257},
        {"k": 1},
    ],
)
def test_metadata_has_limits(api, metadata):
    answer = api.post("/v1/games", api.sign_up(), json={"metadata": metadata})
    assert refusal(answer) == (400, "invalid_request") and "metadata" in answer.json()["detail"]


def test_metadata_is_in_lists_and_notices_and_not_in_the_record(cluster, receive):
    app, receiver = cluster.app(), receive()
    app.webhook(receiver.url, types=["game.ended"])
    table = app.table(metadata=NOTES)
    there, east = cluster.two.api, table.players["east"]
    assert ok(there.get("/v1/players/me/tables", east))["games"][0]["metadata"] == NOTES
    ok(app.api.delete("/v1/players/me", table.creator), 204)
    ok(table.act("east", CONCEDE))
    assert ok(there.get("/v1/players/me/games", east))["games"][0]["metadata"] == NOTES
    wait_until(lambda: receiver.got, "the notice")
    assert receiver.got[0].notice["data"]["metadata"] == NOTES
    record = table.get("/record")
    assert "Sport" not in record.text and record.json()["format_version"] == 1


def test_metadata_is_exported_and_imported_and_goes_with_a_player_who_wrote_it(
    store, start_local, tmp_path
):
    node, elsewhere = start_local(**store.settings), Store.on_sqlite()
    table = node.api.table([node.api.sign_up(seat) for seat in SEATS], metadata=NOTES)
    ok(table.act("north", CONCEDE))
    assert node.run("rebuild").returncode == node.run("audit").returncode == 0
    exported = node.run("export").stdout
    assert json.loads(exported)["metadata"] == NOTES

    other, file = start_local(**elsewhere.settings), tmp_path / "games.jsonl"
    file.write_text(json.dumps(json.loads(exported) | {"metadata": {"k": 1}}))
    assert other.run("import", file).returncode == 2
    file.write_text(exported, encoding="utf-8")
    assert other.run("import", file).returncode == 0
    assert other.run("export").stdout == exported

    ok(node.api.delete("/v1/players/me", table.creator), 204)
    assert "metadata" not in json.loads(node.run("export").stdout)
