"""Where a file's deals begin, and whether it holds a second game."""

import re
from itertools import pairwise, takewhile

from manille.domain.notation.dialect import Line
from manille.domain.notation.lexicon import GAME_WORDS
from manille.domain.notation.mistakes import at_line, unclear
from manille.domain.notation.steps import CALL_WORDS, SCORE_WORDS
from manille.domain.notation.words import NOTE_WORDS, SEAT_WORDS, words_of
from manille.domain.sentences import say

_HEADING = re.compile(r"\W*deal(?:\W*$|\W*([0-9]+))")
_LOW_CARDS_IN_A_DECK = 12
_LONGEST_HEADER = 60


def heading_of(line: Line) -> str | None:
    """The number of the deal that the line starts, which is empty if it has none."""
    text = GAME_WORDS.to_english(line.text[:40])
    found = _HEADING.match(text)
    if not found or words_of(text)[0] != "deal" or (not found[1] and len(words_of(line.text)) > 1):
        return None
    return (found[1] or "").lstrip("0")


def split_at_first_deal(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    headings = [place for place, line in enumerate(lines) if heading_of(line) is not None]
    titles = takewhile(lambda pair: _is_a_title(lines, *pair), pairwise(headings))
    start = headings[len(list(titles))] if headings else len(lines)
    return lines[:start], lines[start:]


def _is_a_title(lines: list[Line], heading: int, following: int) -> bool:
    """As "Ronde 3" is, if the first deal follows it with no hands in between."""
    between = " ".join(line.text for line in lines[heading + 1 : following])
    return (
        words_of(lines[heading].text)[0] != "deal"
        and heading_of(lines[following]) in ("", "1")
        and len(re.findall("[789]", between)) < _LOW_CARDS_IN_A_DECK
    )


def check_one_game(body: list[Line], place: int) -> None:
    """If the line at `place` cannot be read because another game has begun, say that."""
    ahead = body[place : place + _LONGEST_HEADER]
    heading = next((at for at, line in enumerate(ahead) if heading_of(line) is not None), None)
    if not place or heading is None:
        return
    header = [_words(line) for line in ahead[:heading]]
    names = sum(words[0] in (*SEAT_WORDS, "o") for words in header)
    if any(map(_belongs_to_a_deal, header)) or (heading_of(ahead[heading]) != "1" and names < 4):
        return
    # Its title may have passed for notes, as "Game 2" does.
    while _words(body[place - 1])[0] in NOTE_WORDS and place > 1:
        place -= 1
    reason = say(
        "notation.second_game",
        "a second game starts here: put each game in a file of its own, or number its deals on",
    )
    raise unclear(at_line(body[place].number, reason)) from None


def _words(line: Line) -> list[str]:
    return words_of(GAME_WORDS.to_english(line.text))


def _belongs_to_a_deal(words: list[str]) -> bool:
    key = words[0]
    if key in SEAT_WORDS or key == "o":
        return len(words) > 8 or bool(CALL_WORDS.intersection(words[1:]) - {"by"})
    return (
        key in (*CALL_WORDS, *SCORE_WORDS, "trick", "result")
        or key.isupper()
        or (key.isdigit() and len(key) == 1)
    )
