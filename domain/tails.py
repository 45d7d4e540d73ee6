"""How likely a sum of independent draws is to come out as far from its mean as it did."""

from collections.abc import Sequence
from functools import lru_cache
from math import erfc, exp, expm1, log, pi, sqrt

Chances = Sequence[float]  # of the values 0, 1, 2 and so on

_EXACT_UP_TO = 4  # draws
_NEAR_THE_MEAN = 0.1  # standard deviations, within which the saddlepoint formula divides 0 by 0
_NEWTON_STEPS = 60


def mean_of(chances: Chances) -> float:
    return sum(value * chance for value, chance in enumerate(chances))


def at_most(chances: Chances, draws: int, total: int) -> float:
    return at_least(chances[::-1], draws, draws * (len(chances) - 1) - total)


def at_least(chances: Chances, draws: int, total: int) -> float:
    """For a `total` from the mean up. Its cost does not grow with `draws`."""
    if draws <= _EXACT_UP_TO:
        return min(1.0, sum(summed(tuple(chances), draws)[total:]))
    if total == draws * (len(chances) - 1):
        return chances[-1] ** draws
    return _saddlepoint(chances, draws, total - 0.5)


@lru_cache(maxsize=32)
def summed(chances: tuple[float, ...], draws: int) -> Chances:
    """The exact chance of each total."""
    totals = [1.0]
    for _ in range(draws):
        before, totals = totals, [0.0] * (len(totals) + len(chances) - 1)
        for total, so_far in enumerate(before):
            for value, chance in enumerate(chances, total):
                totals[value] += so_far * chance
    return totals


def _saddlepoint(chances: Chances, draws: int, edge: float) -> float:
    """Lugannani and Rice's formula, for whole numbers. The normal curve is far off in the tails."""
    tilt = 0.0
    log_mass, mean, variance = _tilted(chances, tilt)
    z = (edge - draws * mean) / sqrt(draws * variance)
    if z < _NEAR_THE_MEAN:
        return _normal_tail(z)
    for _ in range(_NEWTON_STEPS):
        step = (edge / draws - mean) / variance
        if abs(step) < 1e-12:
            break
        tilt += max(-0.5, min(0.5, step))
        log_mass, mean, variance = _tilted(chances, tilt)
    w = sqrt(2 * (tilt * edge - draws * log_mass))
    u = (expm1(tilt / 2) - expm1(-tilt / 2)) * sqrt(draws * variance)
    return max(0.0, _normal_tail(w) + exp(-w * w / 2) / sqrt(2 * pi) * (1 / u - 1 / w))


def _tilted(chances: Chances, tilt: float) -> tuple[float, float, float]:
    weights = [chance * exp(tilt * value) for value, chance in enumerate(chances)]
    mass = sum(weights)
    mean = mean_of(weights) / mass
    spread = sum(weight * (value - mean) ** 2 for value, weight in enumerate(weights))
    return log(mass), mean, spread / mass


def _normal_tail(z: float) -> float:
    return erfc(z / sqrt(2)) / 2
