"""From typed text to a transcript: what each line says, before anyone checks the play."""

import re

from msgspec import Struct

from manille.domain.cards import DECK
from manille.domain.events import Hands
from manille.domain.notation.header import read_name, read_rules
from manille.domain.notation.mistakes import misplay, on_line, unclear
from manille.domain.notation.steps import (
    CALL_WORDS,
    SCORE_WORDS,
    Step,
    read_calls,
    read_result,
    read_score,
    read_trick,
)
from manille.domain.notation.words import SEAT_WORDS, card_of, is_number, plain, seat_of, words_of
from manille.domain.refusal import Refusal
from manille.domain.rules import PRESETS, Rules
from manille.domain.seats import SEATS, Seat
from manille.domain.text import decode_text, quoted
from manille.domain.tricks import TRICKS_IN_A_DEAL

MAX_NOTATION_BYTES = 2**20
MAX_DEALS = 500
MAX_LINES = 25_000
MAX_LINE_LENGTH = 1000
# Twice what the most deals take. It keeps a hostile text from costing more than a long game.
MAX_WORDS = 160_000
MAX_TITLE_LINES = 50

_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_NOTES = {"game", "date", "title", "event", "place", "site", "note"}
_HEADER_WORDS = [*SEATS, "rules", "dealer"]


class TypedDeal(Struct):
    line: int
    dealer: tuple[int, Seat] | None = None
    hands: Hands = {}


class Transcript(Struct):
    rules: Rules | None = None
    first_dealer: Seat | None = None
    names: dict[Seat, str] = {}
    deals: list[TypedDeal] = []
    # Each with its line. A TypedDeal stands where that deal starts.
    steps: list[tuple[int, Step | TypedDeal]] = []


def parse(data: bytes) -> Transcript:
    transcript = Transcript()
    title: list[str] | None = []
    word_count = 0
    for number, line in enumerate(_lines(data), 1):
        line = line.strip()
        if not line or line.startswith(("#", "//", ";")):
            continue
        with on_line(number):
            if len(line) > MAX_LINE_LENGTH:
                raise unclear(f"a line has at most {MAX_LINE_LENGTH} characters")
            text = plain(line)
            if not (words := words_of(text)):
                continue
            if (word_count := word_count + len(words)) > MAX_WORDS:
                raise unclear(f"a typed-in game has at most {MAX_WORDS:,} words")
            if _starts_a_deal(text, words):
                _start_deal(transcript, number, words[1:])
            elif transcript.deals or (words[0] == "result" and title is None):
                _deal_line(transcript, number, text, words)
            elif not _header_line(transcript, line, text, words):
                _title_line(title, line, text, words)
                continue
            # Notes may stand among the lines of a title.
            title = title if words[0] in _NOTES else None
    if not transcript.steps:
        raise unclear("this is not a game of Manille: no line says 'Deal 1'")
    return transcript


def _lines(data: bytes) -> list[str]:
    if len(data) > MAX_NOTATION_BYTES:
        raise unclear(f"a typed-in game is at most {MAX_NOTATION_BYTES // 2**20} MiB")
    try:
        lines = _LINE_END.split(decode_text(data), maxsplit=MAX_LINES)
    except ValueError as error:
        raise unclear(str(error)) from None
    if any(lines[MAX_LINES:]):
        raise unclear(f"a typed-in game has at most {MAX_LINES:,} lines")
    return lines


def _header_line(transcript: Transcript, line: str, text: str, words: list[str]) -> bool:
    key, labelled = words[0], re.match(r"\w+ ?[:=]", text)
    if key in SEAT_WORDS and labelled:
        seat = SEAT_WORDS[key]
        if len(words) > len(SEATS) and all(word in DECK for word in words[1:]):
            raise unclear("put 'Deal 1' above the hands")
        _once(seat in transcript.names, f"{seat}'s name")
        transcript.names[seat] = read_name(re.split("[:=：＝]", line, maxsplit=1)[-1])
    elif key == "rules" and (labelled or PRESETS.keys() & words[1:2] or _are_rules(text)):
        _once(transcript.rules is not None, "the Rules line")
        transcript.rules = read_rules(text.partition(key)[2])
    elif key == "dealer" and (labelled or len(words) == 2):
        _once(transcript.first_dealer is not None, "the first dealer")
        transcript.first_dealer = seat_of(" ".join(words[1:]))
    else:
        return key in _NOTES and bool(labelled)
    return True


def _are_rules(text: str) -> bool:
    try:
        read_rules(text.partition("rules")[2])
    except Refusal:
        return False
    return True


def _title_line(title: list[str] | None, line: str, text: str, words: list[str]) -> None:
    """Let any text stand above the header, except what was surely meant as part of it."""
    if title is None:
        raise unclear(f"expected a name, the rules or 'Deal 1', not {quoted(line)}")
    if label := re.match(r"([\w -]+?) ?[:=]", text):
        if meant := [word for word in _HEADER_WORDS if _one_slip_apart(label[1], word)]:
            raise unclear(f"{quoted(label[1])} is not a header: is it '{meant[0].title()}'?")
        if re.sub("[- ]", "_", label[1]) in (*Rules.__struct_fields__, "preset"):
            raise unclear(f"put {label[1]} on the Rules line, as in 'Rules: full, target 61'")
    title.append(words[0])
    if sum(word in SEATS for word in title) > 1:
        raise unclear("put a colon between a seat and its name, as in 'North: Anna'")
    if len(title) > MAX_TITLE_LINES:
        raise unclear(f"this is not a game of Manille: {MAX_TITLE_LINES} lines with no header")


def _one_slip_apart(typed: str, word: str) -> bool:
    """A letter missing, added or wrong, or two letters swapped."""
    one, other = ({w, *(w[:at] + w[at + 1 :] for at in range(len(w)))} for w in (typed, word))
    return bool(one & other)


def _starts_a_deal(text: str, words: list[str]) -> bool:
    return words[0] == "deal" and (len(words) == 1 or bool(re.match(r"\W*deal\W*[0-9]", text)))


def _start_deal(transcript: Transcript, line: int, words: list[str]) -> None:
    due = len(transcript.deals) + 1
    if due > MAX_DEALS:
        raise unclear(f"a typed-in game has at most {MAX_DEALS} deals")
    if words and words[0].lstrip("0") != str(due):
        raise unclear(f"deal {due} comes next, not deal {quoted(words[0])}")
    deal = TypedDeal(line)
    if named := [word for word in words[1:] if word not in ("dealer", "deals", "dealt", "by")]:
        deal.dealer = line, seat_of(" ".join(named))
    transcript.deals.append(deal)
    transcript.steps.append((line, deal))


def _deal_line(transcript: Transcript, line: int, text: str, words: list[str]) -> None:
    key, has_cards = words[0], any(word in DECK for word in words)
    found: list[Step] = []
    if key == "result":
        found = [read_result(words[1:])]
    elif key in _NOTES:
        return
    elif key == "dealer":
        _once(transcript.deals[-1].dealer is not None, "the dealer")
        transcript.deals[-1].dealer = line, seat_of(" ".join(words[1:]))
    elif key in SEAT_WORDS and has_cards and _is_a_hand(transcript, words):
        _add_hand(transcript.deals[-1], SEAT_WORDS[key], words[1:])
    elif key in SCORE_WORDS or key == "multiplier":
        found = [read_score(text)]
    elif key in CALL_WORDS or (key in SEAT_WORDS and not has_cards):
        found = [*read_calls(text)]
    elif key == "trick" or key in SEAT_WORDS or key in DECK or (key[0].isdigit() and has_cards):
        found = [read_trick(words)]
    elif words not in (["hands"], ["tricks"]):
        raise unclear(f"expected a hand, calls, a trick, a score or a result, not {quoted(key)}")
    transcript.steps += [(line, step) for step in found]


def _is_a_hand(transcript: Transcript, words: list[str]) -> bool:
    """A line such as `east AS KS ...` may also be a trick, with its leader."""
    cards = sum(word in DECK or is_number(word) for word in words)
    return len(transcript.deals[-1].hands) < len(SEATS) or cards > len(SEATS)


def _add_hand(deal: TypedDeal, seat: Seat, words: list[str]) -> None:
    _once(seat in deal.hands, f"{seat}'s hand")
    hand = tuple(card_of(word) for word in words)
    if len(hand) != TRICKS_IN_A_DEAL:
        raise misplay(f"{seat} needs {TRICKS_IN_A_DEAL} cards, not {len(hand)}")
    holders = {card: holder for holder, held in deal.hands.items() for card in held}
    for card in hand:
        if card in holders:
            raise misplay(f"{card} is dealt twice: {holders[card]} already holds it")
        holders[card] = seat
    deal.hands[seat] = hand


def _once(already: bool, what: str) -> None:
    if already:
        raise unclear(f"{what} is given twice")
