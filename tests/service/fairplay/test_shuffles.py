"""The audit's check of the shuffles, on a fair shuffle and on one that favours the dealer."""

from random import Random

import pytest

from manille.domain import SEATS, create_game, take_seat
from manille.domain.chain import extend, new_stream
from manille.domain.events import GameEnded
from manille.domain.rules import PRESETS
from manille.service.archive.shuffles import Shuffles
from manille.service.cli.shuffles import report_shuffles


def one_deal(secret):
    created = create_game(PRESETS["basic"], secret=secret, salt=secret)
    stream, entries = extend(new_stream("game"), [created], 0)
    for seat in SEATS:
        stream, more = extend(stream, take_seat(stream.game, seat), 0)
        entries += more
    hand = stream.game.deal.hands["north"]
    return hand, entries + extend(stream, [GameEnded(None, "abandoned")], 0)[1]


@pytest.mark.parametrize("rigged", [False, True])
def test_a_server_that_deals_again_until_the_dealer_has_a_manille_is_noticed(rigged, capsys):
    chance, shuffles = Random(1), Shuffles()
    while shuffles.deals < 150:
        hand, entries = one_deal(chance.randbytes(32).hex())
        if not rigged or any(card[0] == "T" for card in hand):
            shuffles.add_game(entries)
    report_shuffles(shuffles)
    words = capsys.readouterr().out
    assert ("UNUSUAL" in words, "are as chance gives" in words) == (rigged, not rigged)
    assert words.splitlines()[-1].split()[:3] == ["expected", "15.000", "1.000"]
