"""D3Q19 lattice Boltzmann in lbmpy, with streaming in place."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import lbmpy
import numpy as np
import pystencils
from lbmpy.advanced_streaming import Timestep, get_accessor, get_communication_slices

from ..cases import Problem
from . import problems
from .problems import Array
from .pystencils_setup import array_with_ghosts, inner, kernel_config
from .variant import Variant, seconds_in

PATTERNS = ("aa", "esopull", "esotwist")
STENCIL = lbmpy.LBStencil(lbmpy.Stencil.D3Q19)
WEIGHT_BY_SQUARED_SPEED = (1 / 3, 1 / 18, 1 / 36)


def equilibrium(direction: Sequence[int], velocity: Sequence[Array]) -> Array:
    along = sum(c * v for c, v in zip(direction, velocity, strict=True))
    weight = WEIGHT_BY_SQUARED_SPEED[sum(c * c for c in direction)]
    return np.asfortranarray(weight * (1 + 3 * along + 4.5 * along**2 - 1.5 * sum(v * v for v in velocity)))


def compile_kernel(field: Any, pattern: str, parity: Any) -> Any:
    method = lbmpy.LBMConfig(
        stencil=STENCIL,
        method=lbmpy.Method.SRT,
        relaxation_rate=problems.RELAXATION_RATE,
        compressible=True,
        continuous_equilibrium=False,
        zero_centered=False,
        streaming_pattern=pattern,
        timestep=parity,
    )
    return lbmpy.create_lb_function(
        lbm_config=method,
        lbm_optimisation=lbmpy.LBMOptimisation(symbolic_field=field, cse_pdfs=True),
        config=kernel_config(vectorised=True),
    )


def populations_in(array: Array, accesses: Sequence[Any]) -> list[Array]:
    return [inner(array[..., int(each.index[0])], [int(offset) for offset in each.offsets]) for each in accesses]


def bounces(leaving: Sequence[Array], arriving: Sequence[Array]) -> list[tuple[Array, Array]]:
    """What leaves a cell for a wall along z, and where the next step looks for it."""
    layers = {q: 0 if c[2] > 0 else -1 for q, c in enumerate(STENCIL) if c[2] != 0}
    return [(leaving[STENCIL.inverse_index(STENCIL[q])][..., z], arriving[q][..., z]) for q, z in layers.items()]


def in_place(pattern: str, array: Array, start: Sequence[Array], has_walls: bool) -> Variant:
    field = pystencils.Field.create_from_numpy_array("f", array, index_dimensions=1)
    kernels = [compile_kernel(field, pattern, parity) for parity in (Timestep.EVEN, Timestep.ODD)]
    copies_before = [
        list(chain(*get_communication_slices(STENCIL, streaming_pattern=pattern, prev_timestep=previous).values()))
        for previous in (Timestep.ODD, Timestep.EVEN)
    ]
    # Where each population lies after an odd step, which is how a run starts and ends.
    populations = populations_in(array, get_accessor(pattern, Timestep.ODD).write(field, STENCIL))
    bounces_before = [
        bounces(
            populations_in(array, get_accessor(pattern, parity.next()).write(field, STENCIL)),
            populations_in(array, get_accessor(pattern, parity).read(field, STENCIL)),
        )
        for parity in (Timestep.EVEN, Timestep.ODD)
    ]

    def reset() -> None:
        for population, values in zip(populations, start, strict=True):
            population[...] = values

    def advance(steps: int) -> float:
        seconds = 0.0
        for step in range(steps):
            bounced = [(source.copy(), target) for source, target in bounces_before[step % 2] if has_walls]
            for source, ghost in copies_before[step % 2]:
                array[ghost] = array[source]
            for values, target in bounced:
                target[...] = values
            seconds += seconds_in(kernels[step % 2], f=array)
        return seconds

    def diagnostics() -> dict[str, float]:
        density = sum(populations)
        momenta = (sum(c[n] * f for c, f in zip(STENCIL, populations, strict=True) if c[n]) for n in range(3))
        return problems.diagnostics(*(np.transpose(momentum / density) for momentum in momenta))

    return Variant(f"{pattern}, vectorised", reset, advance, diagnostics)


def variants(problem: Problem) -> Iterator[Variant]:
    array = array_with_ghosts(problem.cells, STENCIL.Q)
    has_walls = problem.recipe == "lattice_channel"
    velocity = (problems.channel_flow if has_walls else problems.shear_wave)(problem.cells)
    start = [equilibrium(direction, velocity) for direction in STENCIL]
    for pattern in PATTERNS:
        yield in_place(pattern, array, start, has_walls)
