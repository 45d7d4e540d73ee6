"""The solver is an extra, since Numba is a large install."""

from importlib.util import find_spec

from manille.domain.refusal import Refusal
from manille.domain.sentences import say

INSTALL_HINT = say(
    "solver.not_installed",
    "The expert player and analysis need the solver, which is not installed: "
    'run pip install ".[solver]" in a clone of Manille',
)


def solver_installed() -> bool:
    return all(find_spec(name) for name in ("numba", "numpy"))


def need_solver() -> None:
    if not solver_installed():
        raise Refusal("unavailable", INSTALL_HINT)
