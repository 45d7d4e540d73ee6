"""What the release read still reads the same, and is written in the same bytes."""

import json
import os
import re
import subprocess
import sys
from random import Random

from manille.domain import Concede
from manille.domain.notation import write_notation
from tests.domain.games import any_table
from tests.domain.notation.test_notation import NAMES, SAMPLE, TYPED_AS
from tests.harness.release import release_folder

# Run by the release and by this code.
READER = """
import json, sys, msgspec
from manille.domain import Refusal
from manille.domain.notation import read_notation, write_notation
from manille.domain.scoresheet import score_sheet, score_sheet_csv

def outcome(text):
    try:
        game = read_notation(text.encode(), secret="ab" * 32, salt="cd" * 32)
    except Refusal:
        return None
    sheet = score_sheet_csv(score_sheet(game.events, None), game.names)
    events = msgspec.json.encode(game.events[1:]).decode()
    return [events, game.names, write_notation(game.events, game.names), sheet]

json.dump([outcome(text) for text in json.load(sys.stdin)], sys.stdout)
"""
ONE_DEAL = SAMPLE[: SAMPLE.index("Deal 2")]
TITLES = [
    "Ronde 3",
    "Gift 1",
    "Club: De Zwaan",
    "Table: 4",
    "Oost-Vlaanderen\nWest-Vlaanderen",
    "Zuid wint altijd",
    "Est-ce la finale ?",
    "Kaarten op vrijdag",
    "Uitslag van gisteren",
    "Note: flemish",
    "Partie entre amis",
    "♠ 10 jaar club ♠",
    "Regels zijn regels",
    "Word: x",
]
# The release misread these, and lost a name: two seats on one line, and a seat with no colon.
LOSES_A_NAME = re.compile(
    r"(?im)^(north|east|south|west)\s*:.*\b(east|south|west)\s*:|^north\s+ana"
)


def outcomes(texts, **environment):
    done = subprocess.run(
        [sys.executable, "-P", "-c", READER],
        input=json.dumps(texts).encode(),
        env=os.environ | environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def with_slips(seed):
    random = Random(seed)
    text = random.choice([*TYPED_AS.values()])(random.choice([*TYPED_AS.values()])(ONE_DEAL))
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(random.randrange(3)):
        pieces[random.randrange(len(pieces))] = random.choice([*pieces, "", "o", "z", "pas", "v"])
    return "".join(pieces)


def games_of_the_released_rules():
    for table in map(any_table, range(60)):
        if table.game.format_version == 1:
            table.play(moves=80)
            yield write_notation(
                (table if table.game.ended else table.act(Concede())).events, NAMES
            )


def test_what_the_release_read_reads_the_same():
    sure = [f"{title}\n{ONE_DEAL}" for title in TITLES] + [*games_of_the_released_rules()]
    sure += [
        ONE_DEAL.replace("Bert", name) for name in ("Oost: West", "Zot 7", "Pas", "O", "Troef")
    ]
    texts = sure + [text for text in map(with_slips, range(400)) if not LOSES_A_NAME.search(text)]
    released = outcomes(texts, PYTHONPATH=str(release_folder()))
    assert all(released[: len(sure)]) and sum(map(bool, released)) > 150
    read = [(text, then) for text, then in zip(texts, released, strict=True) if then]
    for (text, then), now in zip(read, outcomes([text for text, _ in read]), strict=True):
        assert now == then, text
