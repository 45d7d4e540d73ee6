"""What `manille verify` prints for many records, or with --json."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import partial

import click
import msgspec

from manille.domain.proof import Record, Unreadable
from manille.domain.text import one_line
from manille.service.archive.pieces import size_of
from manille.service.archive.verdicts import EXIT_CODES, Piece, Pins, Verdict, Word
from manille.service.archive.verify_many import cores, verify_many
from manille.service.cli.files import UnreadableFile
from manille.service.cli.progress import counted, progress_bar
from manille.service.cli.verify_tournament import records_in

# By a phrase of a record's own finding, which may also name deals or versions.
_LEFT_OPEN = {
    "Who signed": "Who signed {}: anyone can make a key. Pin the server's with --key.",
    "was typed in": "That {} went as written: typed in.",
    "were prepared": "That the cards of {} were fair: some deals were prepared.",
    "nobody cut": "That the server did not pick the cards of {}: nobody cut.",
    "hash with --hash": "That the signer wrote no other ending for {}: pin last hashes.",
    "table with --hash": "That the signer wrote no other history of {}: pin hashes with --hash.",
    "draws were random": "That the draws of {} were random.",
    "of the slips": "That the scores of {} are those of the slips.",
    "ended as counted": "That all games of {} ended as counted: some have no sound record here.",
}
_NOT_SOUND: dict[Word, str] = {
    "unsound": "unsound",
    "unreadable": "unreadable",
    "newer": "made by a newer version",
}


def verify_in_bulk(
    paths: Sequence[str],
    pieces: Iterable[Piece],
    pins: Pins,
    game_files: Sequence[str],
    *,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Gives the exit code."""
    tally = _Tally(set() if pins.alone else set(pins.hashes))
    with progress_bar("Verifying", faults_to_stderr=False) as bar:

        def report(verdicts: list[Verdict]) -> None:
            for verdict in verdicts:
                tally.add(verdict)
            if as_json:
                lines = [msgspec.json.encode(verdict).decode() for verdict in verdicts]
            else:
                lines = [_fault(verdict) for verdict in verdicts if verdict.verdict != "sound"]
            if lines:
                bar.fault("\n".join(lines))

        bar.expect(size_of(paths))
        more_games = partial(_games_in, game_files)
        try:
            for verdicts in verify_many(pieces, pins, more_games, jobs or cores(), bar.advance):
                report(verdicts)
        except BrokenPipeError:
            raise  # Click ends quietly
        except (BrokenExecutor, OSError) as error:
            raise UnreadableFile("Verifying stopped", error) from None
        report([_not_found(pinned) for pinned in sorted(tally.unseen_hashes)])
    click.echo(tally.summary(), err=as_json)
    return max(EXIT_CODES[word] for word in tally.words)


def _games_in(files: Sequence[str]) -> Iterator[Record]:
    try:
        for file in files:
            yield from records_in(file)
    except UnreadableFile as error:
        raise Unreadable(error.message) from None


def _not_found(pinned: str) -> Verdict:
    return Verdict(
        file=None,
        verdict="unsound",
        headline="The game that you saw is not among these.",
        cause=f"no record has the pinned hash {pinned}",
        flaw="other_history",
    )


def _fault(verdict: Verdict) -> str:
    where = [verdict.file, verdict.line and f"line {verdict.line}"]
    where += [verdict.game and f"game {verdict.game}"]
    where += [verdict.tournament and f"tournament {verdict.tournament}"]
    named = ", ".join(str(part) for part in where if part) or "--hash"
    return one_line(f"{named}: {verdict.headline} Cause: {verdict.cause}")


@dataclass
class _Tally:
    unseen_hashes: set[str]
    words: Counter[Word] = field(default_factory=Counter)
    sound: Counter[str] = field(default_factory=Counter)
    left_open: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, verdict: Verdict) -> None:
        self.words[verdict.verdict] += 1
        self.unseen_hashes.difference_update(verdict.pinned)
        if verdict.verdict == "sound":
            noun = "game" if verdict.game else "tournament"
            self.sound[noun] += 1
            for phrase, sentence in _LEFT_OPEN.items():
                if any(phrase in finding for finding in verdict.unproved):
                    self.left_open[sentence, noun] += 1

    def summary(self) -> str:
        sound = " and ".join(counted(number, noun) for noun, number in self.sound.items())
        bad = [
            f"{self.words[word]:,} {_NOT_SOUND[word]}" for word in _NOT_SOUND if self.words[word]
        ]
        if bad:
            lines = [f"Not all is sound: {', '.join(bad)}. Sound: {sound or 'none'}."]
        else:
            but = ", except for what is not proved below" if self.left_open else ""
            lines = [f"Sound: {sound}, unchanged and fairly dealt{but}."]
        if self.left_open:
            lines.append("Not proved:")
        for (sentence, noun), number in self.left_open.items():
            lines.append(f"  - {sentence.format(counted(number, noun))}")
        return "\n".join(lines)
