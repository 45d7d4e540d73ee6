"""Holds what a game's clients were told against what the database has."""

from collections import Counter
from itertools import pairwise

_ACTIONS = {
    "Looked": "look",
    "TrumpChosen": "choose_trump",
    "Tapped": "tap",
    "Passed": "pass",
    "CardPlayed": "play_card",
}


def check(witness, entries):
    """Each broken guarantee, as its kind and its place."""
    stored = _moves_by_hash(entries)
    acknowledged = [move for move in witness.moves if move.status == 200]
    told = Counter(move.answer["hash"] for move in acknowledged)
    found = []
    for move in acknowledged:
        hash, place = move.answer["hash"], f"version {move.answer['version']}"
        if hash not in stored or stored[hash][1] != _summary(move.seat, move.action):
            found.append(("an acknowledged move is missing", place))
        elif told[hash] > 1:
            found.append(("two moves were acknowledged as one", place))
    for hash, (version, _) in stored.items():
        if hash not in told:
            found.append(("a refused or doubled move is stored", f"version {version}"))
    for move in witness.moves:
        if move.status != 200 and move.answer["code"] != "not_your_turn":
            found.append(("a move got a wrong answer", str(move.answer)))
    if [entry["version"] for entry in entries] != list(range(1, len(entries) + 1)):
        found.append(("the stream has a gap", "its versions"))
    for name, heard in witness.heard.items():
        if heard != entries:
            found.append(("a listener did not get the stream once and in order", name))
    if entries[-1]["event"].get("reason") not in ("deal_limit", "target"):
        found.append(("a game has not finished", f"version {len(entries)}"))
    return [(kind, f"game {witness.id}, {place}") for kind, place in found]


def _moves_by_hash(entries):
    """An answer has the hash of its move's last entry, which is the last before the next move."""
    starts = [place for place, entry in enumerate(entries) if entry["event"]["type"] in _ACTIONS]
    moves = {}
    for start, end in pairwise([*starts, len(entries)]):
        event = entries[start]["event"]
        summary = _summary(event["seat"], event | {"type": _ACTIONS[event["type"]]})
        moves[entries[end - 1]["hash"]] = entries[start]["version"], summary
    return moves


def _summary(seat, action):
    return seat, action["type"], action.get("card"), action.get("trump"), bool(action.get("blind"))
