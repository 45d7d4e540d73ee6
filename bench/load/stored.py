"""The check after a run: the streams hold every acknowledged move, once, and no other."""

from collections.abc import Iterable
from typing import Any

from bench.load.client import BenchError
from bench.load.table import Ledger
from manille.domain import Action, ChooseTrump, Look, Pass, PlayCard
from tests.harness import Api


def check_stored(api: Api, ledgers: Iterable[Ledger]) -> int:
    """Gives the number of moves that it found."""
    return sum(_check(ledger, _entries(api, ledger.id)) for ledger in ledgers)


def _check(ledger: Ledger, entries: list[dict[str, Any]]) -> int:
    hashes = {entry["version"]: entry["hash"] for entry in entries}
    for _, action, version, hash in ledger.moves:
        if hashes.get(version) != hash:
            raise BenchError(f"Game {ledger.id} lost {action}, acknowledged at version {version}")
    events = [entry["event"] for entry in entries]
    stored = [(event["seat"], move) for event in events if (move := _action(event))]
    acknowledged = [(seat, action) for seat, action, _, _ in ledger.moves]
    # After a 503 nobody knows whether that one move was made.
    if stored not in (acknowledged, [*acknowledged, ledger.unanswered]):
        raise BenchError(f"Game {ledger.id} holds other moves than those acknowledged")
    return len(acknowledged)


def _entries(api: Api, game: str) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    while True:
        answer = api.get(f"/v1/games/{game}/events", params={"after": len(entries), "limit": 1000})
        if answer.status_code != 200:
            raise BenchError(f"Game {game} cannot be read: {answer.text}")
        page = answer.json()["events"]
        entries += page
        if len(page) < 1000:
            return entries


def _action(event: dict[str, Any]) -> Action | None:
    match event["type"]:
        case "CardPlayed":
            return PlayCard(event["card"])
        case "TrumpChosen":
            return ChooseTrump(event["trump"], event["blind"])
        case "Looked":
            return Look()
        case "Passed":
            return Pass()
    return None
