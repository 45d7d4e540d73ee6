"""What a large tournament costs: its draw, and its standings."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench.contenders import manille
from bench.plan import Plan
from bench.report import Report, ms
from manille.domain.rules import PRESETS
from manille.domain.seats import ByTeam
from manille.domain.tournaments.creation import create_tournament
from manille.domain.tournaments.decide import decide, decide_all
from manille.domain.tournaments.draw import draw as draw_round
from manille.domain.tournaments.events import Entered, GameScored
from manille.domain.tournaments.evolve import replay
from tests.harness import ok
from tests.service.tournaments.evenings import Evening

WORLD_CHAMPIONSHIP = 544
FIELD, ROUNDS, TIMES = 52, 3, 10
READS = 40  # in each of the plan's rounds


def draw(plan: Plan, report: Report) -> None:
    """The CPU time of a draw for 544, and how long the node keeps others waiting meanwhile."""
    for format in ("mixer", "carousel", "pairs"):
        slowest = max(_draw_times(format))
        name = f"A {format} draw for {WORLD_CHAMPIONSHIP}, slowest of 7 rounds"
        report.add(name, f"{ms(slowest)} of CPU", "under 1 s", slowest < 1)
    draws, stalls = [], []
    with manille(plan) as ours, ThreadPoolExecutor(1) as organiser:
        api = ours.server.api
        hall = Evening(api, WORLD_CHAMPIONSHIP, rounds=7).play(ROUNDS)
        for _ in range(plan.rounds):
            drawing, waits = organiser.submit(_timed, hall.draw), [0.0]
            while not drawing.done():
                waits.append(_timed(api.get, "/healthz"))
            draws.append(drawing.result())
            stalls.append(max(waits))
            ok(hall.send("DELETE", f"/rounds/{ROUNDS + 1}"), 204)
    report.add(
        "The longest wait of another request during that draw",
        f"{ms(median(stalls))}, of a draw that is answered in {ms(median(draws))}",
        "off the event loop: under half of the draw",
        median(stalls) < median(draws) / 2,
    )


def _draw_times(format: str) -> Iterator[float]:
    created = create_tournament(
        PRESETS["full"], secret="ab" * 32, salt="cd" * 32, format=format, rounds=7, play="paper"
    )
    state = replay([created, *(Entered(f"e{n + 1}") for n in range(WORLD_CHAMPIONSHIP))])
    for round in range(1, created.rounds + 1):
        start = time.process_time()
        events = decide(state, draw_round(state, str(round), 0))
        yield time.process_time() - start
        state = replay(events, state)
        scores = [
            GameScored(round=round, number=match.number, score=ByTeam(101, match.number % 100))
            for match in state.rounds[-1].matches
        ]
        state = replay(decide_all(state, scores), state)


def standings(plan: Plan, report: Report) -> None:
    """Standings at ten times the entrants, and at ten times the rounds."""
    with manille(plan) as ours:
        api = ours.server.api
        small = Evening(api, FIELD, rounds=60).play(ROUNDS)
        larger = {
            "entrants": Evening(api, FIELD * TIMES, rounds=60).play(ROUNDS),
            "rounds": Evening(api, FIELD, rounds=60).play(ROUNDS * TIMES),
        }
        for what, large in larger.items():
            for name, query, fresh in (
                ("A page of standings", "?limit=50", False),
                ("All standings", "", False),
                ("The first page after a new score", "?limit=50", True),
            ):
                few, many = _read(plan, [small, large], query, fresh=fresh)
                report.add(
                    f"{name}, at {TIMES} times the {what}",
                    f"{ms(many)} against {ms(few)}: {many / few:.2f} times",
                    "within 2 times",
                    many <= 2 * few,
                )


def _read(plan: Plan, evenings: list[Evening], query: str, *, fresh: bool) -> list[float]:
    """Each one's median, in turns."""
    taken: list[list[float]] = [[] for _ in evenings]
    for turn in range(plan.rounds * READS):
        for evening, times in zip(evenings, taken, strict=True):
            if fresh:
                ok(evening.score(1, 1, 101, turn))
            times.append(_timed(evening.send, "GET", f"/standings{query}"))
    return [median(times) for times in taken]


def _timed(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start
