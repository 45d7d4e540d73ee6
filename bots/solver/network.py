"""The network behind the expert's instinct: one hidden layer over numbered traits."""

from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]

from manille.bots.solver.jit import INT, TYPES, Weights, intrinsic

WEIGHTS_FILE = Path(__file__).with_name("instinct.npz")
TRAITS, VALUES, UNITS = 28, 32, 32
SHAPE = (2, TRAITS, VALUES, UNITS)  # one network for leading and one for following
SCALE = 256  # the weights are stored as whole numbers


def load_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as stored:
        weights: Weights = (stored["weights"] / SCALE).astype(np.float32).reshape(-1)
    return weights


@intrinsic
def output(_context: Any, weights: Any, following: Any, traits: Any) -> Any:
    """Add up a row of units for each trait; half of the positive sums count for, half against.

    Written as vector instructions, which Numba does not find for such short loops.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def number(value: int) -> Any:
            return context.get_constant(numba.int64, value)

        row = ir.VectorType(ir.FloatType(), UNITS)
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        rows = builder.bitcast(data, row.as_pointer())
        first = builder.select(args[1], number(TRAITS * VALUES), number(0))
        sums = zero = row([0.0] * UNITS)
        for trait in range(TRAITS):
            at = builder.add(number(trait * VALUES), builder.extract_value(args[2], trait))
            found = builder.gep(rows, [builder.add(first, at)])
            sums = builder.fadd(sums, builder.load(found, align=4))
        sums = builder.select(builder.fcmp_ordered(">", sums, zero), sums, zero)
        size, fold = UNITS // 2, builder.fsub
        while size:
            lanes = ir.VectorType(ir.IntType(32), size)
            halves = (lanes(list(range(start, start + size))) for start in (0, size))
            sums = fold(*[builder.shuffle_vector(sums, sums, half) for half in halves])
            size, fold = size // 2, builder.fadd
        return builder.extract_element(sums, number(0))

    return numba.float32(weights, numba.boolean, TYPES.UniTuple(INT, TRAITS)), emit
