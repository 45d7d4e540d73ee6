"""Which language a file is typed in, and its lines as the English notation would have them.

The words of all three languages are read in any file. The language settles only what they share:
the seat `O`, the face `V`, and cards in letters alone.
"""

import re
from collections import Counter

from msgspec import Struct

from manille.domain.cards import DECK
from manille.domain.notation.faces import (
    ENGLISH_LETTERING,
    LETTERINGS,
    Lettering,
    is_part_of_a_card,
    lettered_cards,
    respell,
)
from manille.domain.notation.lexicon import GAME_WORDS, Language, unaccented
from manille.domain.notation.mistakes import on_line, unclear
from manille.domain.notation.steps import CALL_WORDS, SCORE_WORDS, TRICK_WORDS
from manille.domain.notation.words import NOTE_WORDS, TRUMP_WORDS, words_of
from manille.domain.refusal import Refusal
from manille.domain.sentences import Sentence, say
from manille.domain.text import quoted

_LANGUAGE_NAMES: dict[str, Language] = {
    **dict.fromkeys(["en", "english", "engels", "anglais"], "en"),
    **dict.fromkeys(["nl", "dutch", "flemish", "nederlands", "vlaams", "neerlandais"], "nl"),
    **dict.fromkeys(["fr", "french", "frans", "francais"], "fr"),
}
_TELLING_FACES: dict[Language, re.Pattern[str]] = {
    "nl": re.compile(r"[♣♦♥♠] ?[bh]\b|\b[bh] ?[♣♦♥♠]"),
    "fr": re.compile(r"[♣♦♥♠] ?r\b|\br ?[♣♦♥♠]"),
}
_SAMPLE_LINES = 60
# So many different cards show a lettering, whatever the language of the words around them.
_MOST_OF_THE_DECK = 28
_NO_CARDS_AFTER = {*NOTE_WORDS, *SCORE_WORDS, "deal", "dealer", "result", "multiplier", "rules"}
_ONLY_IN_CALLS = CALL_WORDS - TRUMP_WORDS.keys() - TRICK_WORDS | {"no_trump"}
_TRICK_NUMBER = re.compile(r"\W*(?:(?:trick|slag|pli|lev[ée]e) ?\d+\b|\d+ ?[.:)]|[1-6] )")
# "Atout : 7♥" names the turned card.
_CARD_AS_TRUMP = re.compile(
    r"^(?:trump|troef|atout) ?:(?= ?(?:\w\d? ?[♣♦♥♠]|[♣♦♥♠] ?\w\d?)$)(?!.*\b[neswoz]\b)"
)
_SEAT_O = re.compile(r"(?<![\w'])o(?![\w'])")
_LANGUAGE_LINE = re.compile(r"(?:language|taal|langue) ?[:=] ?(.*)")
_FIRST_WORD = re.compile(r"[^\W\d_]+")


class Line(Struct, frozen=True):
    """`text` is the plain form of what was `typed`."""

    number: int
    typed: str
    text: str


class Dialect(Struct, frozen=True):
    """`language` is English where nothing points to another."""

    language: Language = "en"
    lettering: Lettering = ENGLISH_LETTERING

    def words_in_english(self, text: str) -> str:
        text = GAME_WORDS.to_english(text)
        if self.language == "en":
            return text
        return _SEAT_O.sub("east" if self.language == "nl" else "west", text)

    def in_english(self, text: str) -> str:
        """A line within a deal."""
        text = _CARD_AS_TRUMP.sub("turned:", text)
        if _may_hold_cards(text) and not (self.lettering is ENGLISH_LETTERING and _is_plain(text)):
            text = self._respelt(text)
        text = self.words_in_english(text)
        if _SEAT_O.search(text) and not NOTE_WORDS.intersection(words_of(text)[:1]):
            raise unclear(ambiguous_seat())
        return text

    def _respelt(self, text: str) -> str:
        number = _TRICK_NUMBER.match(text)
        try:
            return self._respelt_after(number[0] if number else "", text)
        except Refusal:
            # A bare 7 or 8 is the trick's number, if it is one rank too many.
            if number or not text.startswith(("7 ", "8 ")):
                raise
            return self._respelt_after(text[0], text)

    def _respelt_after(self, number: str, text: str) -> str:
        cards = respell(text.removeprefix(number), self.language, self.lettering)
        return f"{number}: {cards}" if number else cards


def ambiguous_seat() -> Sentence:
    return say(
        "notation.ambiguous_seat",
        "'O' is ambiguous: oost in Dutch, ouest in French. Write the seat in full",
    )


def dialect_of(header: list[Line], deals: list[Line]) -> Dialect:
    heading = _language_of_first_word(deals[0]) if deals else None
    stated = _stated_language(header)
    language = stated or heading or _likeliest_language(header + deals[:_SAMPLE_LINES])
    return Dialect(language, _lettering(deals, language, on_a_tie=stated or heading or "en"))


def _stated_language(header: list[Line]) -> Language | None:
    for line in header:
        if stated := _LANGUAGE_LINE.fullmatch(line.text):
            name = re.split(r"[\W_]", unaccented(stated[1]))[0]
            with on_line(line.number):
                if name not in _LANGUAGE_NAMES:
                    raise unclear(
                        say(
                            "notation.not_a_language",
                            "{word} is not a language of the notation: write en, nl or fr",
                            word=quoted(stated[1]),
                        )
                    )
            return _LANGUAGE_NAMES[name]
    return None


def _language_of_first_word(line: Line) -> Language | None:
    word = _FIRST_WORD.search(line.text)
    return GAME_WORDS.language_of.get(unaccented(word[0])) if word else None


def _likeliest_language(lines: list[Line]) -> Language:
    signs = Counter(map(_language_of_first_word, lines))
    for language, face in _TELLING_FACES.items():
        signs[language] += sum(bool(face.search(line.text)) for line in lines)
    return "en" if signs["nl"] == signs["fr"] else "nl" if signs["nl"] > signs["fr"] else "fr"


def _lettering(deals: list[Line], language: Language, on_a_tie: Language) -> Lettering:
    """The one that reads the most cards. Four hands in letters leave only one that reads all."""
    sample = [line.text for line in deals[:_SAMPLE_LINES] if _may_hold_cards(line.text)]
    if on_a_tie == "en" and all(map(_is_plain, sample)):
        return ENGLISH_LETTERING

    def fit(lettering: Lettering) -> tuple[bool, int, bool]:
        cards = [card for text in sample for card in lettered_cards(text, lettering)]
        is_likely = lettering.language in ("en", language) or len(set(cards)) >= _MOST_OF_THE_DECK
        return is_likely, len(cards), lettering.language == on_a_tie

    return max(LETTERINGS, key=fit)


def _may_hold_cards(text: str) -> bool:
    """Whether it is a hand, a trick or a turned card."""
    words = words_of(GAME_WORDS.to_english(text))
    if not words or words[0] in _NO_CARDS_AFTER or _ONLY_IN_CALLS.intersection(words):
        return False
    others = [word for word in words if word not in TRICK_WORDS and word not in TRUMP_WORDS]
    if words[0] in ("trick", "turned") or words[0][0].isdigit():
        return bool(others)
    return len(others) > 2 or any(
        word in DECK or word[0].isdigit() or is_part_of_a_card(word) for word in others
    )


def _is_plain(text: str) -> bool:
    """Whether the English notation reads it as it is."""
    words = words_of(GAME_WORDS.to_english(text))
    words = words[1:] if words[0] == "trick" else words
    words = words[1:] if words and words[0].isdigit() else words
    return all(word in DECK or word in TRICK_WORDS or word == "o" for word in words)
