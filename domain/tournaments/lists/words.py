"""The words of a list that are not names, in English, Dutch and French."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Role = Literal["name", "first_name", "surname", "club", "partner", "reserve"]
Columns = dict[Role, int]

_HEADINGS: dict[Role, str] = {
    "name": "(full|volledige)?(names?|naam|namen|noms?)(complet)?"
    "|(name|naam|nom)?(of|van|du)?(de)?"
    "(players?|spelers?|joueurs?|entrants?|deelnemers?|participants?|kaarters?)(name|naam)?"
    "|naam(en)?voornaam|voornaam(en)?(achter)?naam|nom(et)?prenom|prenom(et)?nom",
    "first_name": "firstname|givenname|voornaam|prenom",
    "surname": "surname|lastname|familyname|achternaam|familienaam|nomdefamille",
    "club": "(name|naam|nom)?(du)?(kaart)?"
    "(clubs?|vereniging|association|cercle|societe)(name|naam)?",
    "partner": "(name|naam|nom)?(du)?(partner|maat|medespeler|partenaire|co?equipier)(name|naam)?",
    "reserve": "reserves?|reserven|reservistes?|reservespelers?|invallers?|remplacants?",
}
_HEADING = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _HEADINGS.items()))
_OF_A_PAIR = re.compile("(?:name|naam|nom|player|speler|joueur)([12])")
_TITLE = re.compile(
    r"\b(19|20)\d\d\b|:$|kaarting|inschrijving|\bdeelnemers|to[eo]?rnooi|lijst\b|avond\b"
    r"|\b(tournament|entrants|players|participants|list|evening|championship|manillen?"
    r"|tournoi|concours|inscriptions?|inscrits|joueurs|liste|report|export|soirée|spelers)\b",
    re.IGNORECASE,
)
_TOTALS = ("total", "totaal", "aantal", "totals", "subtotal", "subtotaal")

YES = ("x", "1", "y", "j", "o", "yes", "ja", "oui", "true", "waar", "vrai", "reserve")
NO = ("", "0", "n", "no", "nee", "neen", "non", "false", "onwaar", "faux")


def plain(text: str) -> str:
    """Its letters and digits, without case or accents."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def role_of(cell: str) -> Role | None:
    found = _HEADING.fullmatch(plain(re.sub(r"\([^()]*\)", "", cell)))
    return next((role for role in _HEADINGS if found and found[role]), None)


def columns_of(cells: Sequence[str]) -> Columns:
    """Where each thing stands if this row is a header, and otherwise nothing."""
    columns: Columns = {}
    pair: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if role := role_of(cell):
            columns.setdefault(role, place)
        elif numbered := _OF_A_PAIR.fullmatch(plain(cell)):
            pair[numbered[1]] = place
    if len(pair) == 2:  # alone, "Player 1" is somebody's name
        columns.update({"name": pair["1"], "partner": pair["2"]})
    return columns if columns.keys() & {"name", "first_name", "surname"} else {}


def sounds_like_a_title(text: str) -> bool:
    return bool(_TITLE.search(text))


def is_total(text: str) -> bool:
    return plain(text).rstrip("0123456789") in _TOTALS
