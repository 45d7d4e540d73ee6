"""What stands above the first deal: a title, notes, and the header with names and rules.

Any text may be a title, except what was surely meant as a setting. What may have been gets a
warning.
"""

import re

from manille.domain.cards import DECK
from manille.domain.notation.dialect import Dialect, Line, ambiguous_seat
from manille.domain.notation.header import read_name, read_rules
from manille.domain.notation.lexicon import GAME_WORDS, LANGUAGES, RULE_WORDS, unaccented
from manille.domain.notation.mistakes import at_line, given_twice, on_line, unclear
from manille.domain.notation.words import NOTE_WORDS, SEAT_WORDS, seat_of, words_of
from manille.domain.options import OPTIONS
from manille.domain.refusal import Refusal
from manille.domain.rules import PRESETS, Rules
from manille.domain.seats import SEATS, TEAMS, Seat
from manille.domain.sentences import Sentence, say
from manille.domain.text import quoted

MAX_TITLE_LINES = 50

_HEADER_WORDS = (*SEATS, "rules", "dealer")
_FOREIGN_HEADER_WORDS = [
    GAME_WORDS.word(word, language) for language in LANGUAGES for word in _HEADER_WORDS
]
_LABEL = re.compile(r"[-*•\[( ]*([\w '-]+?) ?[:=] ?(.*)")
_LABELLED = re.compile(r"[-*•\[( ]*\w+\** ?[:=]")
_PLAYERS = {"players", "spelers", "joueurs", "names", "namen", "noms", *TEAMS}


class Preamble:
    def __init__(self, dialect: Dialect) -> None:
        self.rules: Rules | None = None
        self.first_dealer: Seat | None = None
        self.names: dict[Seat, str] = {}
        self.warnings: list[Sentence] = []
        self._dialect = dialect
        self._title: list[Line] = []
        self._in_header = False
        # Lines that seem to name a seat's player, which matters if no other line does.
        self._mentions: dict[Seat, Line] = {}

    def read(self, lines: list[Line]) -> list[Line]:
        """Gives back the lines from the result on, of a game with no deal."""
        rest: list[Line] = []
        for place, line in enumerate(lines):
            text = self._dialect.words_in_english(line.text)
            if self._in_header and words_of(text)[0] == "result":
                rest = lines[place:]
                break
            with on_line(line.number):
                if self._header_line(line, text):
                    self._in_header = True
                elif not (words_of(text)[0] in (*NOTE_WORDS, "language") and _LABELLED.match(text)):
                    self._title_line(line, text)
                elif _names_rules(line.text.partition(":")[2]):
                    self._warn(line)
        for seat, line in self._mentions.items():
            if self.names and seat not in self.names:
                raise unclear(at_line(line.number, _name_form()))
        return rest

    def _header_line(self, line: Line, text: str) -> bool:
        words, labelled = words_of(text), _LABELLED.match(text)
        key = words[0]
        # The line as typed, since the rules have words of their own.
        rules = re.sub(r"^\W*(?:r[èe]gles maison|[^\W\d]+)\**", "", line.text)
        if key in SEAT_WORDS and labelled:
            self._name(SEAT_WORDS[key], line)
        elif key == "o" and labelled:
            raise unclear(ambiguous_seat())
        elif key == "rules" and (labelled or PRESETS.keys() & words[1:2] or _are_rules(rules)):
            if self.rules:
                raise given_twice(say("notation.the_rules", "the Rules line"))
            self.rules = read_rules(rules)
        elif key == "dealer" and (labelled or len(words) == 2):
            if self.first_dealer:
                raise given_twice(say("notation.the_first_dealer", "the first dealer"))
            self.first_dealer = seat_of(" ".join(words[1:]))
        else:
            return False
        return True

    def _name(self, seat: Seat, line: Line) -> None:
        if self._is_a_hand(line):
            raise unclear(say("notation.hands_early", "put 'Deal 1' above the hands"))
        if seat in self.names:
            raise given_twice(say("notation.the_name", "{seat}'s name", seat=seat))
        self.names[seat] = read_name(re.split("[:=：＝]", line.typed, maxsplit=1)[-1])
        for label in re.findall(r"(\w+) ?[:=]", self.names[seat].lower()):
            if other := SEAT_WORDS.get(self._dialect.words_in_english(label)):
                self._mentions[other] = line

    def _is_a_hand(self, line: Line) -> bool:
        try:
            words = words_of(self._dialect.in_english(line.text))
        except Refusal:
            return False
        return len(words) > len(SEATS) and all(word in DECK for word in words[1:])

    def _title_line(self, line: Line, text: str) -> None:
        if label := _LABEL.fullmatch(line.text):
            _check_label(label[1], label[2])
        if self._in_header:
            raise unclear(
                say(
                    "notation.not_a_header_line",
                    "expected a name, the rules or 'Deal 1', not {text}",
                    text=quoted(line.typed),
                )
            )
        if _names_rules(line.text):
            raise _belongs_in_rules(line.text)
        words = words_of(text)
        if label or re.search(r"\b(?:rules|dealer)\b", text) or words[0] in SEATS:
            self._warn(line)
        self._title.append(line)
        if words[0] in SEATS and len(words) <= 3:
            self._mentions[SEAT_WORDS[words[0]]] = line
        # Two may be a title in Dutch: Oost-Vlaanderen against West-Vlaanderen.
        english = sum(words_of(each.text)[0] in SEATS for each in self._title)
        if english > 1 or len(self._mentions) > 2:
            raise unclear(_name_form())
        if len(self._title) > MAX_TITLE_LINES:
            raise unclear(
                say(
                    "notation.no_header",
                    "this is not a game of Manille: {most} lines with no header",
                    most=MAX_TITLE_LINES,
                )
            )

    def _warn(self, line: Line) -> None:
        skipped = say(
            "notation.skipped",
            "{text} is not understood as a setting, and was skipped",
            text=quoted(line.typed),
        )
        self.warnings.append(at_line(line.number, skipped))


def _check_label(label: str, value: str) -> None:
    # Short foreign words are one slip from too much: Word, Sub, Best.
    meant = [word for word in _HEADER_WORDS if _one_slip_apart(label, word)] + [
        word
        for word in _FOREIGN_HEADER_WORDS
        if len(word) > 4 and _one_slip_apart(unaccented(label), unaccented(word))
    ]
    if meant:
        raise unclear(
            say(
                "notation.not_a_header",
                "{word} is not a header: is it '{meant}'?",
                word=quoted(label),
                meant=meant[0].title(),
            )
        )
    if re.sub("[- ]", "_", RULE_WORDS.to_english(label)) in (*OPTIONS, "preset"):
        raise _belongs_in_rules(label)
    if _names_rules(value):
        raise _belongs_in_rules(value)
    if len(words := GAME_WORDS.to_english(label).split()) == 2 and "rules" in words:
        raise _belongs_in_rules(value)
    if GAME_WORDS.to_english(label) in _PLAYERS:
        raise unclear(_name_form())


def _names_rules(text: str) -> bool:
    """As "Flemish rules" and "tot 61" do."""
    text = re.sub(r"\b(?:rules|(?:spel|huis)?regels|r[èe]gles)\b", "", text).strip(" ,;.:=")
    return bool(text) and _are_rules(text)


def _are_rules(text: str) -> bool:
    try:
        read_rules(text)
    except Refusal:
        return False
    return True


def _belongs_in_rules(text: str) -> Refusal:
    return unclear(
        say(
            "notation.put_in_rules",
            "put {text} on the Rules line, as in 'Rules: full, target 61'",
            text=text[:60],
        )
    )


def _name_form() -> Sentence:
    return say(
        "notation.name_form",
        "put a colon between a seat and its name, as in 'North: Anna', on a line of its own",
    )


def _one_slip_apart(typed: str, word: str) -> bool:
    """A letter missing, added or wrong, or two letters swapped."""
    one, other = ({w, *(w[:at] + w[at + 1 :] for at in range(len(w)))} for w in (typed, word))
    return bool(one & other)
