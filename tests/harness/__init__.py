"""Real servers for tests and benchmarks: throw-away, on loopback, and gone when the run ends."""

from tests.harness.api import SEATS, Api, Frame, Player, Table, frames, ok, refusal
from tests.harness.clock import Clock
from tests.harness.node import Node, run_manille
from tests.harness.postgres import Postgres
from tests.harness.process import Process, free_port, scratch_folder, wait_until
from tests.harness.redis import Redis
from tests.harness.store import Store

__all__ = [
    "SEATS",
    "Api",
    "Clock",
    "Frame",
    "Node",
    "Player",
    "Postgres",
    "Process",
    "Redis",
    "Store",
    "Table",
    "frames",
    "free_port",
    "ok",
    "refusal",
    "run_manille",
    "scratch_folder",
    "wait_until",
]
