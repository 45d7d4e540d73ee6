"""For tests/service/test_retries.py: a request for each operation that takes a key."""

from tests.harness import ok
from tests.service.tournaments.evenings import Evening


def _on(tail, body, *, drawn=False):
    def prepare(node):
        evening = Evening(node.api, guests=4, round_minutes=25)
        if drawn:
            evening.draw()
        return evening.path + tail, evening.organiser, body

    return prepare


def _create(node):
    body = {"name": "Kermis", "format": "mixer", "rounds": 2, "play": "paper"}
    return "/v1/tournaments", node.api.sign_up(), body


def _remove_organiser(node):
    evening, helper = Evening(node.api), node.api.sign_up()
    ok(evening.send("POST", "/organisers", player=helper.id), 201)
    return f"{evening.path}/organisers/{helper.id}", evening.organiser, None


REQUESTS = {
    "create_tournament": _create,
    "end_tournament": _on("/end", None),
    "add_organiser": lambda node: _on("/organisers", {"player": node.api.sign_up().id})(node),
    "enter_tournament": _on("/entrants", {"name": "Ann"}),
    "enter_list": _on("/entrant-list", {"entrants": [{"name": "Ann"}, {"name": "Bea"}]}),
    "change_entrant": _on("/entrants/e1", {"present": False}),
    "withdraw_entrant": _on("/entrants/e1", None),
    "remove_organiser": _remove_organiser,
    "draw_round": _on("/rounds", None),
    "take_back_round": _on("/rounds/1", None, drawn=True),
    "swap_seats": _on("/rounds/1/swaps", {"entrant": "e1", "other": "e2"}, drawn=True),
    "set_round_clock": _on("/rounds/1/clock", {"running": False}, drawn=True),
    "enter_score": _on("/rounds/1/games/1/score", {"north_south": 1, "east_west": 0}, drawn=True),
}
