"""What a line within a deal says: calls, a trick, a score or the result."""

import re

from msgspec import Struct

from manille.domain.actions import Action, ChooseTrump, Look, Pass, Tap
from manille.domain.cards import Card
from manille.domain.events import EndReason
from manille.domain.notation.mistakes import unclear
from manille.domain.notation.words import (
    SEAT_WORDS,
    TEAM_WORDS,
    TRUMP_WORDS,
    card_of,
    is_number,
    words_of,
)
from manille.domain.seats import SEATS, ByTeam, Seat, Team
from manille.domain.sentences import Sentence, say
from manille.domain.text import quoted


class CallStep(Struct, frozen=True):
    seat: Seat | None
    action: Action
    double: bool = False


class TrickStep(Struct, frozen=True):
    number: int | None
    cards: list[tuple[Seat | None, Card]]
    winner: Seat | None


class ScoreStep(Struct, frozen=True):
    """What the text claims, by the name of DealScored's field."""

    claims: list[tuple[str, ByTeam | int]]


class ResultStep(Struct, frozen=True):
    """With no `reason`, the game was played out."""

    reason: EndReason | None
    winner: Team | None = None
    seat: Seat | None = None


Step = CallStep | TrickStep | ScoreStep | ResultStep

_MAX_CALLS_IN_A_LINE = 12
_VERBS: dict[str, Action] = {
    **dict.fromkeys(["look", "looks", "looked"], Look()),
    **dict.fromkeys(["tap", "taps", "tapped", "double_tap"], Tap()),
    **dict.fromkeys(["pass", "passes", "passed"], Pass()),
}
_CALL_FILLERS = {"call", "calls", "called", "trump", "trumps", "names", "chooses", "is", "by"}
CALL_WORDS = {*_VERBS, *TRUMP_WORDS, *_CALL_FILLERS, "blind"}
_WINS = {"won", "wins", "win", "winner", "takes", "taken"}
_TRICK_FILLERS = {"leads", "led", "plays", "by", "to", *_WINS}
# All that a hand, a trick or a turned card may hold besides cards.
TRICK_WORDS = {*SEAT_WORDS, *_TRICK_FILLERS, "trick", "turned"}
SCORE_WORDS = {
    **dict.fromkeys(["score", "total"], "score"),
    **dict.fromkeys(["count", "points"], "points"),
    "awarded": "awarded",
}
_CLAIM = re.compile(
    r"(?:x|multiplier[ :=]*x?) ?(?P<times>[0-9]{1,18})"
    rf"|(?:(?P<what>{'|'.join(SCORE_WORDS)})[ :=]*)?(?:"
    r"(?P<ns>[0-9]{1,18}) ?[-:/] ?(?P<ew>[0-9]{1,18})"
    r"|north_south[ :=]*(?P<ns_named>[0-9]{1,18})[ ,;-]*east_west[ :=]*(?P<ew_named>[0-9]{1,18}))"
)


def read_calls(text: str) -> list[CallStep]:
    clauses = [words_of(clause) for clause in re.split("[,;]", text)]
    if len(clauses) > _MAX_CALLS_IN_A_LINE:
        raise unclear(say("notation.too_many_calls", "these are more calls than a deal has"))
    return [_call(words) for words in clauses if set(words) - _CALL_FILLERS]


def _call(words: list[str]) -> CallStep:
    for word in words:
        if word not in CALL_WORDS and word not in SEAT_WORDS:
            raise unclear(
                say(
                    "notation.not_a_call",
                    "{word} is not a call: write a trump, tap, double-tap or pass",
                    word=quoted(word),
                )
            )
    blind = "blind" in words
    seats = [SEAT_WORDS[word] for word in words if word in SEAT_WORDS]
    actions = [_VERBS[word] for word in words if word in _VERBS]
    actions += [ChooseTrump(TRUMP_WORDS[word], blind) for word in words if word in TRUMP_WORDS]
    if len(actions) > 1 or len(seats) > 1:
        raise unclear(say("notation.calls_need_comma", "put a comma between two calls"))
    if not actions or (blind and not isinstance(actions[0], ChooseTrump)):
        raise unclear(
            say("notation.call_form", "write a call like 'north calls hearts blind' or 'east taps'")
        )
    return CallStep(seats[0] if seats else None, actions[0], "double_tap" in words)


def read_trick(words: list[str]) -> TrickStep:
    words = words[1:] if words[0] == "trick" else words
    number = int(words[0]) if words and is_number(words[0]) else None
    cards: list[tuple[Seat | None, Card]] = []
    seat = None
    for word in words[number is not None :]:
        if word in SEAT_WORDS and seat is None:
            seat = SEAT_WORDS[word]
        elif word in SEAT_WORDS:
            raise unclear(
                say(
                    "notation.two_seats",
                    "expected a card after {seat}, not {other_seat}",
                    seat=seat,
                    other_seat=SEAT_WORDS[word],
                )
            )
        elif word not in _TRICK_FILLERS:
            cards.append((seat, card_of(word)))
            seat = None
    if not 1 <= len(cards) <= len(SEATS):
        raise unclear(wrong_trick_size(len(cards)))
    return TrickStep(number, cards, winner=seat)


def wrong_trick_size(count: int) -> Sentence:
    return say("notation.trick_size", "a trick has 4 cards, not {count}", count=count)


def read_score(text: str) -> ScoreStep:
    claims: list[tuple[str, ByTeam | int]] = []
    for found in _CLAIM.finditer(text):
        if found["times"]:
            claims.append(("multiplier", int(found["times"])))
        else:
            pair = (int(found[side] or found[f"{side}_named"]) for side in ("ns", "ew"))
            claims.append((SCORE_WORDS[found["what"] or "score"], ByTeam(*pair)))
    left = [word for word in words_of(_CLAIM.sub(" ", text)) if word != "score"]
    if left or not claims:
        form = say(
            "notation.score_form",
            "write a score like 'Score: 20-0 (count 40-20, x2, awarded 20-0)'",
        )
        raise unclear(
            _blaming(form, [word for word in left if word not in (*SCORE_WORDS, *TEAM_WORDS)])
        )
    return ScoreStep(claims)


def read_result(words: list[str]) -> ResultStep:
    match [word for word in words if word != "by"]:
        case ["abandoned" | "unfinished"]:
            return ResultStep("abandoned")
        case ["cancelled" | "canceled"]:
            return ResultStep("cancelled")
        case ["voided" | "void"]:
            return ResultStep("voided")
        case ["draw" | "drawn"]:
            return ResultStep(None)
        case [seat, "concedes" | "conceded"] | ["conceded", seat] if seat in SEAT_WORDS:
            return ResultStep("conceded", seat=SEAT_WORDS[seat])
        case said if len(named := set(said) - _WINS) == 1 and named <= TEAM_WORDS.keys():
            return ResultStep(None, winner=TEAM_WORDS[named.pop()])
    form = say(
        "notation.result_form",
        "write a result like 'north-south win', 'draw', 'east concedes' or 'abandoned'",
    )
    known = {*SEAT_WORDS, *TEAM_WORDS, *_WINS, "by", "concedes", "conceded"}
    raise unclear(_blaming(form, [word for word in words if word not in known]))


def _blaming(advice: Sentence, words: list[str]) -> Sentence:
    if not words:
        return advice
    return say(
        "notation.not_understood",
        "{advice}: {word} is not understood",
        advice=advice,
        word=quoted(words[0]),
    )
