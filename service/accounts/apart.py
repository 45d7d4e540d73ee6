"""Players who are kept apart: they are never matched, and see no invitation from each other."""

from collections.abc import Awaitable, Callable, Collection

from manille.infra.db.database import Sql

Pairs = Collection[frozenset[str]]
# Gives the pairs among these players that are kept apart, whichever of the two asked for it.
KeptApart = Callable[[Sql, Collection[str]], Awaitable[Pairs]]
