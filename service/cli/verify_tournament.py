"""What `manille verify` does with a tournament's record."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from manille.domain.proof import Record, Unreadable, Unsound
from manille.domain.proof.reading import read_json, record_from
from manille.domain.tournaments.record import FORMAT, is_tournament, tournament_from
from manille.domain.tournaments.standings import percentage, standings
from manille.domain.tournaments.verify import VerifiedTournament, verify_tournament
from manille.infra.signing import is_valid
from manille.service.archive.record_lines import RecordLines
from manille.service.cli.files import UnreadableFile, UnsoundFile

_NAMES_THE_FORMAT = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


def names_a_tournament(data: bytes) -> bool:
    return bool(_NAMES_THE_FORMAT.search(data.decode(json.detect_encoding(data), "ignore")))


def tournament_verdict(
    path: str | Path,
    data: bytes,
    game_files: Iterable[str],
    keys: Collection[str],
    hashes: Collection[str],
) -> str:
    games = (record for file in game_files for record in records_in(file))
    try:
        record = tournament_from(read_json(data))
        verified = verify_tournament(record, is_valid, games=games, keys=keys, hashes=hashes)
    except Unreadable as error:
        raise UnreadableFile(path, error) from None
    except Unsound as flaw:
        raise UnsoundFile(path, f"unsound: {flaw}") from None
    state = verified.snapshot.state
    lines = [
        f"Sound: tournament {record.id}, {state.version} entries, {len(state.rounds)} of "
        f"{state.created.rounds} rounds, {len(state.entrants)} entrants.",
        *_findings(verified, key_pinned=bool(keys)),
        "Standings (rank, entrant, won, drawn, sat out, for, against):",
    ]
    for rank, entrant, tally in standings(state):
        counts = (tally.won, tally.drawn, tally.sat_out, tally.points_for, tally.points_against)
        share = "" if (part := percentage(tally)) is None else f" {part:6.2f}%"
        lines.append(f"  {rank:4} {entrant:6}{''.join(f'{each:6}' for each in counts)}{share}")
    return "\n".join(lines)


def records_in(path: str) -> Iterator[Record]:
    """One record, or an export with one on each line."""
    try:
        with open(path, "rb") as file:
            for data in RecordLines(file):
                if not is_tournament(document := read_json(data)):
                    yield record_from(document)
    except OSError as error:
        raise UnreadableFile(path, error.strerror or "it cannot be read") from None
    except Unreadable as error:
        raise UnreadableFile(path, error) from None


def _findings(verified: VerifiedTournament, *, key_pinned: bool) -> list[str]:
    state = verified.snapshot.state
    checked = [
        "The hash chain and the seal hold, and the rules allow every change.",
        "Every draw gave each of the field one place, and the standings follow from the scores.",
    ]
    unproved = ["That the draws were random."]
    if not state.online:
        unproved.append("That the scores are those of the slips: the organiser typed them in.")
    if verified.games_checked:
        checked.append(
            f"{verified.games_checked} games are sound, were seated as drawn, and ended as counted."
        )
    if verified.games_checked and state.created.duplicate:
        checked.append("Their deals follow from the sealed secret and the entrants' cuts.")
        if not all(round.cuts for round in state.rounds):
            unproved.append("That the server did not pick the cards: nobody had cut.")
    if verified.games_missing:
        unproved.append(
            f"That {verified.games_missing} games ended as counted: give them with --games."
        )
    if key_pinned:
        checked.append(f"It is signed by the pinned key {verified.signer}.")
    else:
        checked.append(f"The signature fits the key that the file names, {verified.signer}.")
        unproved.append("Who signed it: anyone can make a key. Pin the server's with --key.")
    return ["\n  - ".join(["Checked:", *checked]), "\n  - ".join(["Not proved:", *unproved])]
