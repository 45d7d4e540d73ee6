"""No reader learns anything of a card that is hidden from them."""

import re

import pytest

from manille.domain.cards import DECK
from manille.service.api.openapi.operations import OPERATIONS
from tests.harness.api import SEATS, ok
from tests.service.deals import CONCEDE, LOOK, MIXED, PASS, TAP, card, deal, trump

OPENING = [
    ("north", LOOK),
    ("north", trump("hearts")),
    ("east", PASS),
    ("west", PASS),
    ("east", card("AS")),
    ("south", card("8S")),
    ("west", card("JS")),
    ("north", card("7S")),
]
# South has the same cards as in MIXED, and the opening can be played. The rest has moved.
TWIN = deal(
    north="JC QC KC JD KD JH 7S QS",
    east="7C AC TC 7D TD 8H AS 9S",
    south="9C QD 7H KH AH TH 8S TS",
    west="8C 8D 9D AD 9H QH JS KS",
)
SWAPPED = dict(zip(SEATS, reversed(TWIN.values()), strict=True))
ACTIONS = [LOOK, TAP, PASS, trump("clubs"), *map(card, DECK)]
READS = [o for o in OPERATIONS if o.method == "GET" and "{game_id}" in o.path]
VARYING = r"[0-9a-f]{64}|\d{4}-\d\d-\d\dT[\d:.]+Z"


def masked(table, text):
    return re.sub(VARYING, "…", str(text).replace(table.id, "GAME"))


def all_that_is_shown(table, reader):
    """Every read of the game, its stream, and the refusal of everything that is not legal."""
    view, answers = table.view(reader), []
    for operation in READS:
        if operation.id != "stream_game":
            tail = operation.path.split("{game_id}")[1].replace("{deal}", "1")
            query = {"deal": 1} if operation.id == "analyse_deal" else {}
            answers.append(table.get(tail, reader, params=query))
    answers += [table.get("", reader, params={"at": at + 1}) for at in range(view["version"])]
    if reader:
        answers += [table.act(reader, a) for a in ACTIONS if a not in view["legal_actions"]]
    shown = [(answer.status_code, sorted(answer.headers), answer.text) for answer in answers]
    with table.stream(reader) as frames:
        shown += [next(frames) for _ in range(view["version"] + 1)]
    return [masked(table, each) for each in shown]


def twins(api, *games):
    players = [api.sign_up(seat) for seat in SEATS]
    return [api.table(players, deals=deals) for deals in games]


@pytest.mark.parametrize("reader", ["south", None])
def test_two_games_that_differ_in_hidden_cards_look_the_same(api, reader):
    one, other = twins(api, [MIXED, MIXED], [TWIN, SWAPPED])
    assert all_that_is_shown(one, "west") != all_that_is_shown(other, "west")
    for step, (seat, action) in enumerate(OPENING):
        ok(one.act(seat, action))
        ok(other.act(seat, action))
        if step in (1, 4, 7):
            assert all_that_is_shown(one, reader) == all_that_is_shown(other, reader)


def test_a_dealer_who_may_call_blind_learns_nothing_of_their_own_hand(api):
    one, other = twins(api, [MIXED], [SWAPPED])
    assert all_that_is_shown(one, "north") == all_that_is_shown(other, "north")


def test_each_game_has_its_own_secret_which_only_the_record_shows(api):
    players = [api.sign_up(seat) for seat in SEATS]
    secrets, deals = set(), set()
    for _ in range(5):
        table = api.table(players)
        ok(table.act("north", CONCEDE))
        sealed = [e["event"]["sealed"] for e in ok(table.get("/record"))["entries"][:6:5]]
        secrets.add(sealed[0]["secret"])
        deals.add(str(sealed[1]["hands"]))
        shown = str([table.entries("north"), table.view("north"), table.view("north", at=1)])
        for hidden in ("sealed", sealed[0]["secret"], sealed[0]["salt"], sealed[1]["salt"]):
            assert hidden not in shown
    assert len(secrets) == len(deals) == 5
