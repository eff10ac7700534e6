"""The numbers, starting values and diagnostics of the recipes, in NumPy. All domains are unit boxes."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

WAVE_WEIGHTS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
RELAXATION_RATE = 1.6


def _centres(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def _outer(factors: Iterable[Array]) -> Array:
    return reduce(np.multiply.outer, factors)


def heat_mode(cells: Sequence[int]) -> Array:
    return _outer(np.sin(7 * np.pi * _centres(count)) for count in cells)


def heat_rates(cells: Sequence[int]) -> list[float]:
    """dt / dx² along each axis."""
    return [0.4 * count**2 / sum(other**2 for other in cells) for count in cells]


def wave_packet(cells: Sequence[int]) -> Array:
    # As the real part of a product, it needs no transcendental function of the whole grid.
    return _outer(np.exp(-150 * (_centres(count) - 0.5) ** 2 + 1j * np.arange(count)) for count in cells).real


def wave_travel_squared(cells: Sequence[int]) -> Array:
    """(speed dt)² in each cell."""
    speed = 1.5 + 0.5 * _outer(np.sin(3 * _centres(count)) for count in cells)
    return (speed * (0.2 / max(cells))) ** 2


def carpet(count: int, columns: int, depth: float) -> Array:
    """Where the shot's sources or receivers lie."""
    rows, places = np.divmod(np.arange(count), columns)
    return np.stack([0.1 + 0.8 * places / columns, 0.1 + 0.8 * rows * columns / count, np.full(count, depth)], axis=1)


def trace_diagnostics(traces: Array) -> dict[str, float]:
    """Of an array [step, receiver]. A sum with random weights tells of any value that is out of place."""
    weights = np.random.default_rng(0).standard_normal(traces.shape)
    return {"trace_squares": float(np.square(traces).sum()), "trace_mix": float((weights * traces).sum())}


def shear_wave(cells: Sequence[int]) -> list[Array]:
    k = [2 * np.pi / count for count in cells]
    wave = 0.05 * _outer(np.exp(1j * k[axis] * np.arange(count)) for axis, count in enumerate(cells)).imag
    return [wave * (component / math.hypot(k[0], k[1])) for component in (k[1], -k[0], 0)]


def channel_flow(cells: Sequence[int]) -> list[Array]:
    flow = np.broadcast_to(0.05 * np.sin(np.pi * _centres(cells[2])), cells)
    return [flow, 0 * flow, 0 * flow]


def diagnostics(*components: Array) -> dict[str, float]:
    """The mean square of a scalar or a vector, and the peak of its first component."""
    # A slice at a time, which stays in the cache.
    squares = (np.square(part, dtype=np.float64).sum() for component in components for part in component)
    return {"mean_square": math.fsum(squares) / components[0].size, "peak": float(components[0].max())}
