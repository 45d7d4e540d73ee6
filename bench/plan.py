"""How long and how large each measure is."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Plan:
    seconds: float = 5  # of one run
    rounds: int = 5  # runs of each contender, interleaved; the median counts
    tables: int = 64
    lone_moves: int = 1000
    long_games: int = 8
    cold_games: int = 48
    stored_events: int = 1_000_000
    idle_streams: int = 10_000
    memory_seconds: float = 60
    storage_events: int = 200_000
    overload_tables: int = 2000
    rated_players: int = 10_000
    settings: dict[str, str] = field(default_factory=dict)  # for Manille's nodes
    folder: Path = Path("bench/results")


LONG = Plan(stored_events=10_000_000, memory_seconds=600)
QUICK = Plan(
    seconds=2,
    rounds=3,
    lone_moves=400,
    long_games=2,
    cold_games=16,
    stored_events=200_000,
    idle_streams=2000,
    memory_seconds=20,
    storage_events=40_000,
    overload_tables=1500,
)
