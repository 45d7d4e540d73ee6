"""Verifying a game against replaying it plainly: `python -m bench.verify [RECORD]`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from manille.domain.chain import catch_up, new_stream
from manille.domain.proof import read_record, verify_record
from manille.infra.signing import is_valid

SAMPLE = Path(__file__).parents[1] / "tests" / "fixtures" / "sample-record.json"
MAX_REPLAYS = 5
ROUNDS = 300


def measure(data: bytes) -> dict[str, float]:
    """Median seconds of processor time. The jobs take turns, so a busy machine slows all alike."""
    record = read_record(data)
    jobs: dict[str, Callable[[], object]] = {
        "replay stored entries": lambda: catch_up(new_stream(record.game), record.entries),
        "verify stored entries": lambda: verify_record(record, is_valid),
        "replay a record's JSON": lambda: catch_up(
            new_stream(record.game), read_record(data).entries
        ),
        "verify a record's JSON": lambda: verify_record(read_record(data), is_valid),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            seconds[name].append(time.process_time() - start)
    return {name: median(each) for name, each in seconds.items()}


def main() -> int:
    seconds = measure((Path(sys.argv[1]) if sys.argv[1:] else SAMPLE).read_bytes())
    met = True
    for source in ("stored entries", "a record's JSON"):
        replay, verify = seconds[f"replay {source}"], seconds[f"verify {source}"]
        met &= verify <= MAX_REPLAYS * replay
        print(
            f"From {source}: replay {replay * 1000:.2f} ms, verify {verify * 1000:.2f} ms, "
            f"{verify / replay:.1f} replays"
        )
    print(f"Target, at most {MAX_REPLAYS} replays: {'met' if met else 'missed'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
