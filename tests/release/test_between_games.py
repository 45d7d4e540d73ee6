"""Invitations and a player's stream, while a released node shares the database."""

from tests.harness import ok
from tests.service.home.listening import TICKET, screen


def test_a_players_stream_shows_what_a_released_node_does(pair):
    old = pair.release.api
    table = old.table()
    ann = table.players["east"]
    with screen(pair.new.api, ann) as home:
        table.play_until(lambda view: view["turn"] == "east")
        home.games(lambda games: games[0]["your_turn"])
        offer = old.empty_table(invited=[ann.id])
        assert home.games(lambda games: len(games) == 2)[1]["id"] == offer.id
        ok(old.post(TICKET, ann, json={"rules": {"target": 915}}), 201)
        home.until("ticket", bool)
        ok(old.delete(TICKET, ann), 204)
        home.until("ticket", lambda ticket: ticket is None)


def test_a_released_node_does_not_seat_one_who_was_sent_away(pair):
    table, ann = pair.release.api.empty_table(), pair.release.api.sign_up()
    ok(table.sit("east", ann))
    ok(pair.new.api.delete(f"{table.path}/seats/east", table.creator))
    assert not table.sit("east", ann).is_success
    assert table.on(pair.new.api).view()["seats"]["east"] is None
