"""Heat, the acoustic wave and a shot in Devito."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from devito import Buffer, Eq, Function, Grid, Operator, SparseTimeFunction, TimeFunction, configuration

from ..cases import Problem
from . import problems
from .variant import Variant

BLOCKS = ((8, 8), (16, 16), (32, 8), (32, 32), (64, 16), (192, 8), (192, 16), (192, 32))


def neighbours(u: Any, axis: Any, distance: int) -> Any:
    return u.subs(axis, axis - distance * axis.spacing) + u.subs(axis, axis + distance * axis.spacing)


def heat(grid: Any) -> tuple[Any, list[Any], problems.Array]:
    u = TimeFunction(name="u", grid=grid, space_order=1)
    equations = []
    for axis, count in zip(grid.dimensions, grid.shape, strict=True):
        for ghost, mirror in ((-1, 0), (count, count - 1)):
            equations.append(Eq(u.indexify().subs(axis, ghost), -u.indexify().subs(axis, mirror)))
    rates = problems.heat_rates(grid.shape)
    inflow = sum(rate * neighbours(u, axis, 1) for axis, rate in zip(grid.dimensions, rates, strict=True))
    equations.append(Eq(u.forward, (1 - 2 * sum(rates)) * u + inflow))
    return u, equations, problems.heat_mode(grid.shape)


def wave(grid: Any) -> tuple[Any, list[Any], problems.Array]:
    centre, *weights = problems.WAVE_WEIGHTS
    # With two buffers the new level overwrites the oldest, which spares a third array's traffic.
    u = TimeFunction(name="u", grid=grid, time_order=2, space_order=len(weights), save=Buffer(2))
    travel_squared = Function(name="travel_squared", grid=grid, space_order=0)
    travel_squared.data[:] = problems.wave_travel_squared(grid.shape)
    # Written out, since u.laplace rounds its weights to nine digits.
    laplacian = centre * sum(count**2 for count in grid.shape) * u + sum(
        weight * count**2 * neighbours(u, axis, distance)
        for axis, count in zip(grid.dimensions, grid.shape, strict=True)
        for distance, weight in enumerate(weights, 1)
    )
    return u, [Eq(u.forward, 2 * u - u.backward + travel_squared * laplacian)], problems.wave_packet(grid.shape)


def shot(u: Any, steps: int) -> tuple[Any, list[Any]]:
    """The receivers, and the equations for them and the sources."""
    sources, receivers = (
        SparseTimeFunction(name=name, grid=u.grid, nt=steps, npoint=len(places), coordinates=places)
        for name, places in (
            ("sources", problems.carpet(200, 20, 0.495)),
            ("receivers", problems.carpet(10000, 100, 0.503)),
        )
    )
    sources.data[:] = np.sin(0.3 * np.arange(steps)[:, None] + np.arange(200))
    return receivers, sources.inject(field=u.forward, expr=sources) + receivers.interpolate(expr=u)


def variants(problem: Problem) -> Iterator[Variant]:
    configuration["language"] = "openmp"
    configuration["log-level"] = "ERROR"
    dtype = np.float32 if problem.precision == "single" else np.float64
    # Its nodes are the centres of our cells.
    spacing = 1 / np.array(problem.cells)
    grid = Grid(tuple(problem.cells), extent=tuple(1 - spacing), origin=tuple(spacing / 2), dtype=dtype)
    u, equations, start = (heat if problem.recipe == "heat_walls" else wave)(grid)
    receivers, sparse = shot(u, problem.steps) if problem.recipe == "shot" else (None, [])
    start = np.ascontiguousarray(start, dtype)
    operator = Operator(equations + sparse, opt="advanced")

    def reset() -> None:
        np.asarray(u.data)[:] = start

    def advance(block: dict[str, int], steps: int) -> float:
        sections = operator.apply(time_m=0, time_M=steps - 1, **block)
        # Without points, the longest section is the stencil, and any other fills ghost cells.
        return float((sum if sparse else max)(section.time for section in sections.values()))

    def diagnostics() -> dict[str, float]:
        traces = {} if receivers is None else problems.trace_diagnostics(np.asarray(receivers.data))
        return problems.diagnostics(np.asarray(u.data)[0]) | traces

    # Devito blocks the two outer loops of three, and leaves a pair of loops whole.
    knobs = sorted(parameter.name for parameter in operator.parameters if parameter.name.endswith("_blk0_size"))
    if not knobs:
        yield Variant("advanced, no blocks", reset, partial(advance, {}), diagnostics)
        return
    for sizes in BLOCKS:
        block = {knob: min(size, *problem.cells) for knob, size in zip(knobs, sizes, strict=True)}
        settings = "advanced, blocks of " + "x".join(map(str, block.values()))
        yield Variant(settings, reset, partial(advance, block), diagnostics)
