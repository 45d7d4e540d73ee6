"""The words of the notation, in the many ways that people type them."""

import re
import unicodedata

from manille.domain.cards import DECK, TRUMPS, Card, Trump
from manille.domain.notation.mistakes import unclear
from manille.domain.refusal import Refusal
from manille.domain.seats import SEATS, TEAMS, Seat, Team
from manille.domain.sentences import say
from manille.domain.text import quoted

SUIT_SIGNS = dict(zip("CDHS", "♣♦♥♠", strict=True))
SEAT_WORDS: dict[str, Seat] = {word: seat for seat in SEATS for word in (seat, seat[0])}
TEAM_WORDS: dict[str, Team] = {team: team for team in TEAMS}
TRUMP_WORDS: dict[str, Trump] = {
    word: trump for trump in TRUMPS for word in (trump, trump.removesuffix("s"))
} | dict(zip(SUIT_SIGNS.values(), TRUMPS, strict=False))
NOTE_WORDS = {"game", "date", "title", "event", "place", "site", "note"}

_SUIT_LETTERS = {sign: letter for letter, sign in SUIT_SIGNS.items()}
_UNSEEN = "\ufe0e\ufe0f\ufeff\u200b\u200e\u200f\u00ad\u20e3"
_PLAIN = {**str.maketrans("♧♢♡♤❤❣‐‑‒–—−×’", "♣♦♥♠♥♥------x'", _UNSEEN), ord("🔟"): "10"}
_PHRASES = [
    (re.compile(r"\b(?:no[-_ ]*trumps?|nt)\b"), "no_trump"),
    (re.compile(r"\bdouble[-_ ]*tap(?:s|ped)?\b"), "double_tap"),
    (re.compile(r"^turned[- ]card\b"), "turned"),
    (re.compile(r"\bfirst[-_ ]*dealer\b"), "dealer"),
    (re.compile(r"\b(?:north(?:[-_/& ]|and)*south|n[-/]?s)\b"), "north_south"),
    (re.compile(r"\b(?:east(?:[-_/& ]|and)*west|e[-/]?w)\b"), "east_west"),
]
# A card ends where a word would, or where the next card starts: AS7SKS.
_WORD = re.compile(
    r"(?P<rank>10|[789jqkat]) ?(?P<suit>[♣♦♥♠]|[cdhs](?=$|[^a-z]|[jqkat][cdhs]))"
    r"|(?P<sign>[♣♦♥♠])(?P<of>10|[789jqkat](?![a-z]))"
    r"|\d+[^\W\d]*|[^\W\d]+|[^ ,;:.=()\[\]|/>*→•-]"
)


def plain(text: str) -> str:
    """Lower case, single spaces, one spelling for each sign and phrase, and no comment."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).lower()
    text = " ".join(re.split("#|//", text, maxsplit=1)[0].split())
    for phrase, word in _PHRASES:
        text = phrase.sub(word, text)
    return text


def words_of(text: str) -> list[str]:
    """The words of plain text, without punctuation. Cards, and only they, are in upper case."""
    words = []
    for found in _WORD.finditer(text):
        if rank := found["rank"] or found["of"]:
            suit = found["suit"] or found["sign"]
            words.append((rank.replace("10", "t") + _SUIT_LETTERS.get(suit, suit)).upper())
        else:
            words.append(found[0])
    return words


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def card_of(word: str) -> Card:
    if word not in DECK:
        raise not_a_card(word)
    return word


def not_a_card(word: str) -> Refusal:
    return unclear(
        say(
            "notation.not_a_card",
            "{word} is not a card: write 7 8 9 J Q K A or 10, then C D H or S",
            word=quoted(word),
        )
    )


def seat_of(word: str) -> Seat:
    if word not in SEAT_WORDS:
        raise unclear(
            say(
                "notation.not_a_seat",
                "{word} is not a seat: write north, east, south or west",
                word=quoted(word),
            )
        )
    return SEAT_WORDS[word]
