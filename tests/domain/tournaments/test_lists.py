"""Lists of entrants as people have them."""

import pytest

from manille.domain.refusal import Refusal
from manille.domain.tournaments.lists.reading import Listed, read_list

PEOPLE = [("Renée Maes", "Harten Aas"), ("Claes, Noël", None), ("Wout D'Hondt", "Harten Aas")]
NAMES = [name for name, _ in PEOPLE]


def read(text, **options):
    return read_list(text.encode(), **options).people


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_sheet_reads_the_same_however_it_was_saved(encoding, separator, end):
    rows = ["Paaskaarting~~", "~~", "Nr~Naam~Club", "1~Renée Maes~Harten Aas", '2~"Claes, Noël"~']
    rows += ["", "3~ Wout  D'Hondt ~Harten Aas", "4~~", "Totaal~3~"]
    roll = read_list(end.join(rows).replace("~", separator).encode(encoding))
    assert [(each.name, each.club) for each in roll.people] == PEOPLE
    assert ([each.line for each in roll.people], roll.skipped) == ([4, 5, 7], [1, 3, 8, 9])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("number", ["", "7~"])
@pytest.mark.parametrize("above", ["", "Tournoi de Pâques\n\n", "Zaal De Linde 2027~\n"])
def test_with_no_header_a_name_comes_before_its_club(separator, number, above):
    rows = "".join(f'{number}"{name}"~{club or ""}\n' for name, club in PEOPLE)
    people = read((above + rows).replace("~", separator))
    assert [(each.name, each.club) for each in people] == PEOPLE


@pytest.mark.parametrize(
    "header",
    [
        "Club;E-mail;Name",
        "VERENIGING;gsm;Naam speler:",
        "Société;Payé;Nom et prénom",
        "sep=;\nclub;;player (full name)",
        "Deelnemers;;\nClub;Tel;Naam",
    ],
)
def test_a_header_says_which_column_is_which(header):
    people = read(header + "".join(f"\n{club or ''};ja;{name}" for name, club in PEOPLE))
    assert [(each.name, each.club) for each in people] == PEOPLE


@pytest.mark.parametrize(
    "form",
    [
        "{}\n{}\n{}",
        "{}\n\n{}\n \n{}\n",
        "Nom\n{}\n{}\n{}",
        "Bij Jef\n1. {}\n2) {}\n3.{}",
        "Inschrijvingen\n-----\n- {}\n- {}\n- {}",
        "Bij Jef\n\nNaam\n{}\n{}\n{}\nTotaal: 3",
    ],
)
def test_one_name_to_a_line(form):
    assert [each.name for each in read(form.format(*NAMES))] == NAMES


@pytest.mark.parametrize(
    "names",
    [
        ["Maes, Renée", "Claes, Noël"],
        ["Player 1", "Player 2", "Player 3"],
        ["=1+1", "<b>Jef</b>", '=SUM("a","b")', "@Mie", 'Jan "den Bakker"', "李明"],
    ],
)
def test_a_name_stays_as_it_was_typed(names):
    assert [each.name for each in read("\n".join(names))] == names


@pytest.mark.parametrize(
    "text", ["Naam;Voornaam\nMaes;Renée", "Prénom,Nom\nRenée,Maes", "Name\tSurname\nRenée\tMaes"]
)
def test_a_name_in_two_columns(text):
    assert read(text) == [Listed(2, "Renée Maes")]


@pytest.mark.parametrize(
    "text", ["Naam;Maat\nAn;Bo", "Joueur 1,Joueur 2\nAn,Bo", "\nAn & Bo", "\nAn / Bo"]
)
def test_pairs(text):
    assert read(text, pairs=True) == [Listed(2, "An", partner="Bo")]


@pytest.mark.parametrize("text", ["Nom;Réserve\nAn;non\nBo;x", "An\nReserves:\nBo"])
def test_reserves(text):
    assert [(each.name, each.reserve) for each in read(text)] == [("An", False), ("Bo", True)]


@pytest.mark.parametrize(
    ("text", "key", "line"),
    [
        ("Naam;Club\nAn;\n\n;Harten Aas", "no_name", 4),
        ("An\n" + "B" * 65, "long_name", 2),
        ('An\n"Bo\nCas', "bad_quote", 2),
        ('An\n"Bo\nCas"\nDirk', "bad_quote", 2),
        ('Naam;Nota\nAn;"te laat\nBo;', "bad_quote", 2),
        ("Name,Club\nMaes, Renée,Harten Aas", "extra_cells", 2),
        ("An\nB\x1b[0mo", "broken", 2),
        ("Naam;Reserve\nAn;misschien", "reserve", 2),
        ("Naam;Maat\nAn;Bo", "partner", 2),
        ("An;Maes\nBo;Claes\nCas;Smet\nDirk;Wouters", "needs_header", 1),
        ("Wie;Club\nAn;Harten Aas", "needs_header", 1),
        ("Nr;Club\n1;De Zot\n2;Harten Aas", "needs_header", 1),
        ("An;Maes;Harten Aas", "needs_header", 1),
        ("An" + ";x" * 100, "too_wide", 1),
        ("Naam;Club\n;\n", "empty", None),
        ("", "empty", None),
        ("PK\x03\x04\x14\0\0\0\x08\0" + "x" * 99, "not_text", None),
        pytest.param("An\n" * 1201, "too_many", None, id="names"),
        pytest.param("\n" * 5000 + "An", "too_long", None, id="lines"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_line(text, key, line):
    with pytest.raises(Refusal) as refusal:
        read(text)
    sentence = refusal.value.detail
    assert (sentence.key, sentence.params.get("line")) == (f"list.{key}", line)


def test_two_bare_columns_of_pairs_may_be_partners_or_clubs():
    with pytest.raises(Refusal, match="header"):
        read("An Maes;Bo Claes", pairs=True)
