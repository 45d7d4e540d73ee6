"""A node's source of randomness: the operating system's, unless a test gives a seeded one."""

from random import Random, SystemRandom


def fork(random: Random) -> Random:
    """A separate source for background work, whose timing must not shift what requests draw."""
    return random if isinstance(random, SystemRandom) else Random(random.getrandbits(256))
