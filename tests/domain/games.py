"""Seeded whole games, and their records, for tests to start from."""

import json
from hashlib import sha256
from random import Random

from manille.domain import (
    NO_GAME,
    SEATS,
    create_game,
    decide,
    house_rules,
    legal_actions,
    replay,
    take_seat,
)
from manille.domain.chain import extend, new_stream
from manille.domain.formats import format_of
from manille.domain.options import OPTIONS
from manille.domain.record import record_json, signed_message
from manille.domain.rules import NOT_WITH
from manille.infra.signing import load_signer

GAME_ID = "Zb3kQ9xWm2LrT7vYc5HnAe"
START = 1_798_191_000_000  # 2026-12-25T09:30:00.000Z
SERVER = load_signer("11" * 32)
FORGER = load_signer("66" * 32)


class Table:
    """A game in hand: its state, and the batches of events that led to it."""

    def __init__(self, rules=None, *, seed=0, **options):
        self.random = Random(seed)
        self.game, self.batches = NO_GAME, []
        secret, salt = self.hex(), self.hex()
        self.record([create_game(rules or house_rules(), secret=secret, salt=salt, **options)])

    @property
    def events(self):
        return [event for batch in self.batches for event in batch]

    def hex(self):
        return self.random.randbytes(32).hex()

    def record(self, events):
        self.batches.append(events)
        self.game = replay(events, self.game)
        return self

    def sit(self, *, cutting=SEATS):
        for seat in SEATS:
            if seat not in self.game.seats:
                cut = self.hex() if seat in cutting else None
                self.record(take_seat(self.game, seat, player=f"id-of-{seat}", cut=cut))
        return self

    def act(self, action, seat=None, **how):
        return self.record(decide(self.game, seat or self.game.turn, action, **how))

    def move(self, **how):
        return self.act(self.random.choice(legal_actions(self.game, self.game.turn)), **how)

    def play(self, moves=10**6):
        while moves and not self.game.ended:
            self.move()
            moves -= 1
        return self


def any_rules(random):
    switches = {
        name: random.random() < 0.5
        for name, option in OPTIONS.items()
        if isinstance(option.default, bool)
    }
    for option, others in NOT_WITH.items():
        switches[option] &= random.random() < 0.5  # so that the others still get their share
        switches |= dict.fromkeys(others if switches[option] else (), False)
    return house_rules(
        target=random.choice([1, 31, 61, 101, 151]),
        deal_limit=random.choice([None, None, 1, 2, 5]),
        tie=random.choice(["nothing", "double_next", "stack"]),
        max_multiplier=random.choice([None, None, 1, 3, 4]),
        undercut=random.choice(["required", "allowed", "forbidden"]),
        **switches,
    )


def any_table(seed):
    random = Random(seed)
    return Table(any_rules(random), seed=seed, first_dealer=random.choice(SEATS)).sit()


def entries_of(batches):
    stream, entries = new_stream(GAME_ID), []
    for place, batch in enumerate(batches):
        stream, more = extend(stream, batch, START + 1500 * place)
        entries += more
    return entries


def record_of(batches):
    entries = entries_of(batches)
    last, needed = entries[-1], max(format_of(event) for batch in batches for event in batch)
    signature = SERVER.sign(signed_message(GAME_ID, last.version, last.hash, needed))
    return record_json(GAME_ID, entries, signature)


def jcs(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def rechain(record, signer=FORGER, *, reseal=True):
    """Recompute a parsed record's seals, hashes and signature, sharing no code with the domain."""
    previous = record["game"]
    for entry in record["entries"]:
        event = entry["event"]
        if reseal and "sealed" in event:
            event["seal"] = sha256(jcs(event["sealed"])).hexdigest()
        public = {key: value for key, value in event.items() if key != "sealed"}
        hashed = jcs({"version": entry["version"], "at": entry["at"], "event": public})
        previous = entry["hash"] = sha256(previous.encode() + hashed).hexdigest()
    head = {key: record[key] for key in ("format", "format_version", "game")}
    signed = signer.sign(jcs(head | {"version": entry["version"], "hash": previous}))
    record["signature"] = {"public_key": signed.public_key, "value": signed.value}
    return record
