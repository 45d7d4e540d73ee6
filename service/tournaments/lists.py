"""Entering the people on an organiser's file, all or nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from manille.domain.sentences import say
from manille.domain.text import quoted
from manille.domain.tournaments.chain import TournamentSnapshot
from manille.domain.tournaments.lists.reading import Listed, read_list
from manille.domain.tournaments.lists.rows import refused
from manille.service.api.caller import Caller
from manille.service.api.long_work import LongWork
from manille.service.tournaments.access import check_organiser
from manille.service.tournaments.entrants import Entrants, Key
from manille.service.tournaments.names import same_name
from manille.service.tournaments.requests import NewEntrant
from manille.service.tournaments.schemas import EntrantDetail, EntrantView
from manille.service.tournaments.views import entrant_view
from manille.service.tournaments.writer import Proposal


class NewlyEntered(EntrantDetail):
    """Who was entered. For a list that is the first on it, and `entrants` has them all."""

    entrants: list[EntrantView] | UnsetType = UNSET
    skipped_lines: list[int] | UnsetType = UNSET


@dataclass
class Lists:
    long_work: LongWork
    entrants: Entrants

    async def enter(self, caller: Caller, id: str, file: bytes, key: Key) -> NewlyEntered:
        writer, book = self.entrants.writer, self.entrants.names
        state = (await writer.states.current(id)).state
        check_organiser(state, caller)
        roll = await self.long_work.run(read_list, file, pairs=state.created.format == "pairs")
        requests = [
            NewEntrant(each.name, club=each.club, reserve=each.reserve, partner_name=each.partner)
            for each in roll.people
        ]

        async def judge(snapshot: TournamentSnapshot) -> Proposal:
            names, entered = await book.of(snapshot), snapshot.state.entrants.values()
            _check_twins(roll.people, (names.get(e.id, "") for e in entered if not e.left))
            return await self.entrants.draft(caller, requests, snapshot)

        after = await writer.change(id, judge, partial(check_organiser, caller=caller), key)
        names, count = await book.of(after), len(list(_names_on(roll.people)))
        added = list(after.state.entrants.values())[-count:]
        views = [entrant_view(after.state, each, names) for each in added]
        return NewlyEntered(
            **asdict(views[0]), place=None, entrants=views, skipped_lines=roll.skipped
        )


def _names_on(people: list[Listed]) -> Iterator[tuple[int, str]]:
    return ((each.line, name) for each in people for name in (each.name, each.partner) if name)


def _check_twins(people: list[Listed], entered: Iterable[str]) -> None:
    """Two of one name are a slip of the pen, or two people who will sit at each other's table."""
    known = set(map(same_name, entered))
    lines: dict[str, int] = {}
    for line, name in _names_on(people):
        same = same_name(name)
        if same in known:
            raise refused(
                say(
                    "list.already_entered",
                    "Line {line}: {name} has already been entered. Remove the line, or if this "
                    "is someone else, add something to the name",
                    line=line,
                    name=quoted(name, len(name)),
                )
            )
        if same in lines:
            raise refused(
                say(
                    "list.twice",
                    "{name} is on line {first} and again on line {line}. Remove one, or if they "
                    "are two people, add something to tell them apart",
                    name=quoted(name, len(name)),
                    first=lines[same],
                    line=line,
                )
            )
        lines[same] = line
