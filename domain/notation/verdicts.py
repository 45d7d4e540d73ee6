"""The referee's sentences about a seat, a score and a result."""

from manille.domain.events import GameEnded
from manille.domain.notation.write import write_pair
from manille.domain.refusal import Refusal
from manille.domain.seats import ByTeam, Seat
from manille.domain.sentences import Sentence, say


def about_seat(refusal: Refusal, seat: Seat, turn: Seat) -> str:
    """A refusal that speaks to the player, as the referee says it to whoever typed the game."""
    params = refusal.detail.params if isinstance(refusal.detail, Sentence) else {}
    cards = params.get("cards")
    match refusal.code:
        case "not_your_turn":
            return say(
                "notation.wrong_turn",
                "it is {seat}'s turn, not {typed_seat}'s",
                seat=turn,
                typed_seat=seat,
            )
        case "card_not_in_hand":
            return say(
                "notation.not_in_hand",
                "{seat} does not hold {card}",
                seat=seat,
                card=params["card"],
            )
        case "must_follow_suit":
            return say(
                "notation.must_follow_suit",
                "{seat} must follow suit: play {cards}",
                seat=seat,
                cards=cards,
            )
        case "must_beat":
            return say(
                "notation.must_beat",
                "{seat} must beat the card that holds the trick: play {cards}",
                seat=seat,
                cards=cards,
            )
        case "must_cut":
            return say(
                "notation.must_cut",
                "{seat} must cut with a trump: play {cards}",
                seat=seat,
                cards=cards,
            )
        case "must_overcut":
            return say(
                "notation.must_overcut",
                "{seat} must overcut with a higher trump: play {cards}",
                seat=seat,
                cards=cards,
            )
        case "must_not_undercut":
            return say(
                "notation.must_not_undercut",
                "{seat} may not undercut with a lower trump: play {cards}",
                seat=seat,
                cards=cards,
            )
        case "trump_not_allowed":
            return say("notation.needs_suit", "this table does not play no-trump: name a suit")
    return refusal.detail


def wrong_claim(field: str, actual: ByTeam | int, claimed: ByTeam | int) -> Sentence:
    """`field` is one of DealScored's."""
    if isinstance(actual, int) or isinstance(claimed, int):
        return say(
            "notation.wrong_multiplier",
            "the multiplier is {right}, not {typed}",
            right=actual,
            typed=claimed,
        )
    what = {
        "score": say("notation.the_score", "the running score"),
        "points": say("notation.the_count", "the count"),
        "awarded": say("notation.the_award", "the award"),
    }
    return say(
        "notation.wrong_score",
        "{what} is {right} (north-south first), not {typed}",
        what=what[field],
        right=write_pair(actual),
        typed=write_pair(claimed),
    )


def result_of(ended: GameEnded) -> Sentence:
    """As a Result line has it."""
    if ended.reason == "conceded":
        return say("notation.conceded", "{seat} concedes", seat=ended.seat)
    if ended.reason == "abandoned":
        return say("notation.abandoned", "abandoned")
    if ended.reason == "cancelled":
        return say("notation.cancelled", "cancelled")
    if ended.winner == "north_south":
        return say("notation.north_south_win", "north-south win")
    if ended.winner == "east_west":
        return say("notation.east_west_win", "east-west win")
    return say("notation.draw", "draw")
