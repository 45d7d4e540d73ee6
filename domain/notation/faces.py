"""Cards as people spell them: `♥ 10`, `harten heer`, `valet de pique`, `HR`, `♣ 10 A K`."""

import re
from itertools import groupby
from typing import Literal

from msgspec import Struct

from manille.domain.cards import RANKS, SUITS, TRUMP_SUIT, Card
from manille.domain.notation.lexicon import GAME_WORDS, Language, unaccented
from manille.domain.notation.mistakes import unclear
from manille.domain.notation.steps import TRICK_WORDS
from manille.domain.notation.words import SUIT_SIGNS, TRUMP_WORDS, not_a_card
from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.text import quoted
from manille.domain.tricks import TRICKS_IN_A_DEAL

# What each language prints on the jack, the queen and the king.
_COURTS: dict[Language, str] = {"en": "JQK", "nl": "BDH", "fr": "VDR"}
_RANK_NAMES = {
    "7": "7 seven zeven sept",
    "8": "8 eight acht huit",
    "9": "9 nine negen neuf",
    "J": "j b jack boer zot valet",
    "Q": "q d queen dame vrouw reine",
    "K": "k h r king heer koning roi",
    "A": "a ace aas manillon",
    "T": "t 10 ten tien dix manille",
}
_RANK_WORDS = {word: rank for rank, words in _RANK_NAMES.items() for word in words.split()}
_OWN_RANK_WORDS: dict[Language, dict[str, str]] = {
    "en": {},
    "nl": {"v": "Q"},
    "fr": {"v": "J", "as": "A", "1": "A"},
}
_CHUNK = re.compile(r"[♣♦♥♠]|[^\W\d_]{4,}|[^\W_]+")
_ONE_RANK = re.compile("10|.")


def write_card(card: Card, language: Language) -> str:
    """With a suit sign outside English, where letters for suits would be ambiguous."""
    if language == "en":
        return card
    index = (dict(zip("JQK", _COURTS[language], strict=True)) | {"T": "10"}).get(card[0], card[0])
    sign = SUIT_SIGNS[card[1]]
    return sign + index if language == "nl" else index + sign


class Lettering(Struct, frozen=True):
    """One way to write cards in letters alone. `KH` is a king of hearts, or a klaveren heer."""

    language: Language
    cards: dict[str, str]

    def read(self, chunk: str) -> list[str]:
        """One card, or several that run together. Empty for anything else."""
        cards = []
        while chunk:
            spelt = next((chunk[:n] for n in (4, 3, 2) if chunk[:n] in self.cards), None)
            if spelt is None:
                return []
            cards.append(self.cards[spelt])
            chunk = chunk.removeprefix(spelt)
        return cards


def _lettering(language: Language, *suit_letters: str, either_order: bool = False) -> Lettering:
    indexes = dict(zip(f"789{_COURTS[language]}AT".lower(), RANKS, strict=True)) | {"10": "T"}
    if language == "fr":
        del indexes["t"]
    cards = {}
    for letters in suit_letters:
        for letter, suit in zip(letters.split(), SUITS, strict=True):
            for index, rank in indexes.items():
                cards[index + letter] = rank + suit
                if either_order:
                    cards[letter + index] = rank + suit
    return Lettering(language, cards)


ENGLISH_LETTERING = _lettering("en", "c d h s", either_order=True)
LETTERINGS = (
    ENGLISH_LETTERING,
    _lettering("nl", "k r h s", either_order=True),
    _lettering("fr", "t k c p", "tr ca co pi"),
    _lettering("nl", "c d h s"),
    _lettering("fr", "c d h s"),
)


class _Piece(Struct, frozen=True):
    kind: Literal["card", "rank", "suit", "word"]
    value: str
    typed: str


def suit_of(word: str) -> str | None:
    trump = TRUMP_WORDS.get(GAME_WORDS.to_english(word))
    return TRUMP_SUIT[trump] if trump else None


def is_part_of_a_card(word: str) -> bool:
    return word in _RANK_WORDS or word in ("v", "c", "p") or suit_of(word) is not None


def lettered_cards(text: str, lettering: Lettering) -> list[str]:
    """The cards that `lettering` finds in a line with no suit signs or names."""
    chunks = _CHUNK.findall(text)
    if any(map(suit_of, chunks)):
        return []
    return [card for chunk in _joined(chunks, lettering) for card in lettering.read(chunk)]


def respell(text: str, language: Language, lettering: Lettering) -> str:
    """A hand or a trick, with each card as `t♥`, and its other words as they were."""
    chunks = [chunk for chunk in _CHUNK.findall(text) if chunk not in ("of", "de", "du")]
    if any(map(suit_of, chunks)):
        # Beside a suit, `AH` may be a card of its own or an ace and a heer.
        tries = [_pieces(chunks, language, lettering, ranks_first=first) for first in (False, True)]
    else:
        tries = [_pieces(_joined(chunks, lettering), language, lettering, ranks_first=False)]
    for pieces in tries:
        for made in (_in_pairs(pieces), _by_suits(pieces)):
            if not any(piece.kind in ("rank", "suit") for piece in made):
                _check_words(made)
                return " ".join(
                    piece.value[0].lower() + SUIT_SIGNS[piece.value[1]]
                    if piece.kind == "card"
                    else piece.typed
                    for piece in made
                )
    # A word that we do not know explains why its neighbour is left over.
    _check_words(tries[0])
    left = next(piece for piece in _in_pairs(tries[0]) if piece.kind in ("rank", "suit"))
    raise not_a_card(left.typed)


def _joined(chunks: list[str], lettering: Lettering) -> list[str]:
    """`10 h` as `10h`."""
    joined: list[str] = []
    for chunk in chunks:
        if joined and joined[-1] + chunk in lettering.cards and not lettering.read(joined[-1]):
            joined[-1] += chunk
        else:
            joined.append(chunk)
    return joined


def _pieces(
    chunks: list[str], language: Language, lettering: Lettering, *, ranks_first: bool
) -> list[_Piece]:
    rank_words = _RANK_WORDS | _OWN_RANK_WORDS[language]
    pieces = []
    for chunk in chunks:
        word = unaccented(chunk)
        cards = [_Piece("card", card, chunk) for card in lettering.read(word)]
        indexes = [word] if word in rank_words else _ONE_RANK.findall(word)
        ranks = [_Piece("rank", rank_words[each], chunk) for each in indexes if each in rank_words]
        if len(ranks) < len(indexes) or (len(ranks) > 1 and not ranks_first):
            ranks = []
        if suit := suit_of(chunk):
            pieces.append(_Piece("suit", suit, chunk))
        else:
            found = (ranks or cards) if ranks_first else (cards or ranks)
            pieces += found or [_Piece("word", word, chunk)]
    return pieces


def _card(rank: _Piece, suit: _Piece) -> _Piece:
    return _Piece("card", rank.value + suit.value, rank.typed)


def _in_pairs(pieces: list[_Piece]) -> list[_Piece]:
    """Each rank with the suit beside it, whichever comes first."""
    made: list[_Piece] = []
    for piece in pieces:
        if made and {made[-1].kind, piece.kind} == {"rank", "suit"}:
            made[-1] = _card(piece, made[-1]) if piece.kind == "rank" else _card(made[-1], piece)
        else:
            made.append(piece)
    return made


def _by_suits(pieces: list[_Piece]) -> list[_Piece]:
    """`♣ 10 A ♦ 7`, or `10 A ♣ 7 ♦`. Only a whole hand may name a suit that it has none of."""
    made: list[_Piece] = []
    voids = []
    for loose, group in groupby(pieces, lambda piece: piece.kind in ("rank", "suit")):
        run = list(group)
        suits_last = loose and run[0].kind == "rank"
        cards, suit = [], None
        for piece in reversed(run) if suits_last else run:
            if piece.kind == "suit":
                suit = piece
                voids.append(piece)
            elif piece.kind == "rank" and suit:
                cards.append(_card(piece, suit))
                voids = [each for each in voids if each is not suit]
            else:
                cards.append(piece)
        made += reversed(cards) if suits_last else cards
    is_a_hand = sum(piece.kind == "card" for piece in made) == TRICKS_IN_A_DEAL
    return made if is_a_hand else made + voids


def _check_words(pieces: list[_Piece]) -> None:
    """Refuse the first word that has no place among cards, as it was typed."""
    words = [piece.typed for piece in pieces if piece.kind == "word"]
    for word in GAME_WORDS.to_english(" ".join(words)).split():
        if word not in TRICK_WORDS and word != "o":
            meaning = [each for each in words if GAME_WORDS.to_english(each) == word]
            raise _wrong_word(meaning[0] if meaning else word)


def _wrong_word(word: str) -> Refusal:
    if re.fullmatch("[hd][cdhs]|[cs][hd]", word):
        return unclear(
            say(
                "notation.ambiguous_card",
                "{word} is ambiguous: H is both heer and hearts, and D both dame and diamonds. "
                "Use suit signs, as in ♦H",
                word=quoted(word),
            )
        )
    if word == "v":
        return unclear(
            say(
                "notation.ambiguous_face",
                "'V' is ambiguous: a valet in French, a vrouw in Dutch. "
                "Put 'Language: fr' or 'Language: nl' at the top",
            )
        )
    return not_a_card(word)
