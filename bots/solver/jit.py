"""Compiling with Numba, and keeping the machine code on disk."""

import hashlib
import inspect
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import extending
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from manille.bots import bits, calls, cardplay

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[np.int64]
Weights = NDArray[np.float32]
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic

# The types in compiled signatures.
TYPES: Any = numba.types
INT: Any = numba.int64
FLOAT: Any = numba.float64
NOTHING: Any = numba.void
PAIR: Any = TYPES.UniTuple(INT, 2)
HANDS: Any = TYPES.UniTuple(INT, 4)
TRICK: Any = TYPES.NamedUniTuple(INT, len(bits.NO_TRICK), bits.Trick)
ARRAY: Any = INT[::1]
ROWS: Any = INT[:, ::1]
WEIGHTS: Any = numba.float32[::1]


def _cache_folder() -> str | None:
    """The first folder that we may write to, named after the sources.

    Numba would notice a change in a function's own file only, and not in what it calls.
    """
    package = Path(bits.__file__).parent
    shared = [
        package / f"{name}.py" for name in ("bits", "calls", "cardplay", "evidence", "memory")
    ]
    sources = b"".join(map(Path.read_bytes, shared + sorted(package.glob("solver/*.py"))))
    name = f"solver-{hashlib.sha256(sources).hexdigest()[:16]}"
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    user = os.getuid() if hasattr(os, "getuid") else 0
    for root in (
        os.environ.get("NUMBA_CACHE_DIR"),
        package / "__pycache__",
        Path(user_cache, "manille"),
    ):
        with suppress(OSError):
            if root:
                return _writable(Path(root, name))
    with suppress(OSError):
        # The cache holds code, so in a shared folder it must be ours alone.
        root = Path(tempfile.gettempdir(), f"manille-{user}")
        root.mkdir(mode=0o700, exist_ok=True)
        if root.lstat().st_uid == user and not root.lstat().st_mode & 0o077:
            return _writable(root / name)
    return None


def _writable(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return str(folder)


CACHE = _cache_folder()


def compiled(signature: Any) -> Callable[[Function], Function]:
    """Compile now, or load from the cache. Nothing compiled allocates, so nothing is counted."""

    def compile_now(function: Function) -> Function:
        config: Any = numba.config
        before, config.CACHE_DIR = config.CACHE_DIR, CACHE or ""
        jit = partial(numba.njit, signature, nogil=True, **_OPTIONS)
        try:
            return cast(Function, jit(cache=bool(CACHE))(function))
        except (OSError, EOFError, pickle.UnpicklingError):
            # A full disk or a damaged cache only costs time. The next start fills it anew.
            for damaged in Path(CACHE).rglob(f"*.{function.__name__}-*") if CACHE else ():
                with suppress(OSError):
                    damaged.unlink()
            return cast(Function, jit()(function))
        finally:
            config.CACHE_DIR = before

    return compile_now


_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def inner(function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for everyone else."""
    register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return function


@intrinsic
def _ones(_context: Any, cards: Any) -> Any:
    return numba.int64(numba.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _leading_zeros(_context: Any, cards: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.int64), emit


# Numba knows neither int.bit_count nor int.bit_length; each is one instruction.
overload(bits.count, strict=False)(lambda cards: lambda cards: _ones(cards))
overload(bits.place, strict=False)(lambda cards: lambda cards: 63 - _leading_zeros(cards))

for _module in (bits, calls, cardplay):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__ and _function not in (bits.count, bits.place):
            inner(_function)
