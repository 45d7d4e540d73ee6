"""One run. The games are let forward a stretch at a time, so that each fault strikes mid-play."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import ceil
from threading import Condition, Event

from manille.infra.signing import new_key
from tests.chaos.checker import check
from tests.chaos.clients import GIVE_UP_SECONDS, Listener, Players, Witness
from tests.harness import Node, Postgres, Redis, Store, Table, wait_until

_FEWEST_MOVES_IN_A_DEAL = 33


@dataclass
class Cluster:
    postgres: Postgres
    redis: Redis
    store: Store
    nodes: list[Node]


@contextmanager
def cluster(**postgres_settings):
    with ExitStack() as running:
        postgres = running.enter_context(Postgres(**postgres_settings))
        redis = running.enter_context(Redis())
        store = Store.on_postgres(postgres, redis)
        settings = {"rate_limits": "off", "access_log": "off", "signing_key": new_key()}
        nodes = [Node(**settings, **store.settings).start(wait=False) for _ in range(2)]
        yield Cluster(postgres, redis, store, [running.enter_context(node) for node in nodes])


def _fault(server, strike, heal):
    def fault(cluster, dice):
        target = dice.choice(cluster.nodes) if server == "node" else getattr(cluster, server)
        getattr(target, strike)()
        time.sleep(dice.uniform(0.2, 1.5))
        getattr(target, heal)()

    return fault


FAULTS = {
    "kill a node": _fault("node", "kill", "start"),
    "restart Postgres": _fault("postgres", "stop", "start"),
    "crash Postgres": _fault("postgres", "kill", "start"),
    "flush Redis": _fault("redis", "flush", "flush"),
    "freeze Redis": _fault("redis", "freeze", "thaw"),
    "stop Redis": _fault("redis", "stop", "start"),
}
MORE_FAULTS = {
    "drain a node": _fault("node", "stop", "start"),
    "freeze a node": _fault("node", "freeze", "thaw"),
    "freeze Postgres": _fault("postgres", "freeze", "thaw"),
}


@dataclass
class Report:
    findings: list[tuple[str, str]]
    counts: Counter


class _Gate:
    """How many moves each game may have sent."""

    def __init__(self):
        self.allowed, self._changed = 0, Condition()

    def open_to(self, moves):
        with self._changed:
            self.allowed = moves
            self._changed.notify_all()

    def wait(self, witness):
        with self._changed:
            self._changed.wait_for(lambda: len(witness.moves) < self.allowed)


def run(cluster, faults, *, seed, games, deals=1, rounds=1, say=print):
    dice, gate, stop = random.Random(seed), _Gate(), Event()
    schedule = [name for _ in range(rounds) for name in dice.sample(list(faults), len(faults))]
    ports, witnesses = [node.port for node in cluster.nodes], [Witness() for _ in range(games)]
    tables = [Players(ports, dice.random(), witness) for witness in witnesses]
    stretch = deals * _FEWEST_MOVES_IN_A_DEAL / len(schedule)

    def wait_for_moves(each):
        def reached():
            return sum(len(w.moves) for w in witnesses) >= each * games or any(
                game.done() and game.exception() for game in playing
            )

        wait_until(reached, "the games to go on", GIVE_UP_SECONDS)

    with ThreadPoolExecutor(3 * games) as threads:
        list(threads.map(lambda table: table.sit_down(deals), tables))
        playing = [threads.submit(table.play, gate.wait) for table in tables]
        listening = [
            threads.submit(Listener(ports, dice.random(), t.witness).follow, name, token, stop)
            for t in tables
            for name, token in (("a player", t.tokens["south"]), ("a spectator", None))
        ]
        try:
            for place, name in enumerate(schedule):
                gate.open_to(ceil((place + 1) * stretch))
                wait_for_moves((place + dice.uniform(0.2, 0.5)) * stretch)
                say(f"{place + 1}/{len(schedule)} {name}")
                faults[name](cluster, dice)
                wait_for_moves((place + 0.99) * stretch)
        finally:
            gate.open_to(float("inf"))
            wait(playing)
            wait(listening, GIVE_UP_SECONDS)
            stop.set()
        for client in playing + listening:
            client.result()
    return _judge(cluster, witnesses, len(schedule))


def _judge(cluster, witnesses, faults):
    node, findings, counts = cluster.nodes[0], [], Counter(games=len(witnesses), faults=faults)
    for witness in witnesses:
        findings += check(witness, Table(node.api, witness.id, None, {}).entries())
        counts += witness.retries
        counts.update("acknowledged" if m.status == 200 else "refused" for m in witness.moves)
    for table, each in (("games", 1), ("players", 4)):
        [(stored,)] = cluster.store.query(f"SELECT count(*) FROM {table}")
        if stored != each * len(witnesses):
            findings.append(("a retry was carried out again", f"{stored} {table}"))
    if (audit := node.run("audit", timeout=600)).returncode:
        findings.append(("the audit fails", audit.stdout + audit.stderr))
    for line in "".join(node.log for node in cluster.nodes).splitlines():
        if '"level":"error"' in line:
            findings.append(("a node logged an error", line))
    return Report(findings, counts)
