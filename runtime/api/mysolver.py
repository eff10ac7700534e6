"""The Python interface of mysolver. It needs NumPy. README.md lists the fields, parameters and diagnostics."""

from __future__ import annotations

import ctypes
import math
import operator
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

__all__ = ["DIAGNOSTICS", "FIELDS", "PARAMETERS", "TABLES", "Solver"]

_ERRORS = {1: RuntimeError, 2: ValueError, 3: MemoryError, 4: OSError}
_TYPES = (np.float64, np.float32, np.int64, np.bool_)


class _Assignment(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_double)]


class _Settings(ctypes.Structure):
    _fields_ = [
        ("cells", c_int64 * 3),
        ("domain", c_double * 2 * 3),
        ("parameters", POINTER(_Assignment)),
        ("parameter_count", c_int),
        ("threads", c_int),
        ("defer_initial", c_int),
        ("column_major", c_int),
        ("split", c_int64 * 3),
        ("backend", c_char_p),
    ]


class _Array(ctypes.Structure):
    _fields_ = [
        ("count", c_int64),
        ("shape", c_int64 * 12),
        ("offset", c_int64 * 3),
        ("rank", c_int),
        ("is_complex", c_int),
        ("type", c_int),
    ]


def _load() -> ctypes.CDLL:
    """From MYSOLVER_LIBRARY, the build folder, or the installation that this file is part of."""
    here = Path(__file__).resolve().parent
    name = "libmysolver.so"
    places = [here / "build" / name, here / name, *here.parent.parent.glob(f"lib*/{name}")]
    places += here.parent.parent.glob(f"lib/*/{name}")
    try:
        return ctypes.CDLL(os.environ.get("MYSOLVER_LIBRARY") or str(next(filter(Path.exists, places), name)))
    except OSError as error:
        advice = f"cmake -S {here} -B {here}/build && cmake --build {here}/build"
        raise ImportError(f"{error}; build it with: {advice}") from None


_library = _load()
_library.mysolver_message.restype = _library.mysolver_name.restype = _library.mysolver_backend.restype = c_char_p
_library.mysolver_time.restype = c_double
_library.mysolver_step_count.restype = c_int64
_AXES: int = _library.mysolver_axes()


def _names(kind: int) -> tuple[str, ...]:
    names: list[str] = []
    while name := _library.mysolver_name(kind, len(names)):
        names.append(name.decode())
    return tuple(names)


FIELDS, PARAMETERS, DIAGNOSTICS, TABLES = map(_names, range(4))


def _stem(name: str) -> str:
    return name.partition("[")[0].partition(".")[0]


def _check(status: int) -> None:
    if status != 0:
        raise _ERRORS[status](_library.mysolver_message().decode(errors="replace"))


def _entries(name: str, value: Any) -> list[tuple[bytes, float]]:
    """`wind=[1, 0]` is `wind[0]=1` and `wind[1]=0`."""
    if isinstance(value, Mapping):
        return [entry for key, item in value.items() for entry in _entries(f"{name}.{key}", item)]
    if np.ndim(value) == 0:
        return [(name.encode(), float(value))]
    return [entry for k, item in enumerate(value) for entry in _entries(f"{name}[{k}]", item)]


def _counts(what: str, given: Any) -> Any:
    counts = [operator.index(count) for count in np.atleast_1d(given)]
    if len(counts) != _AXES or min(counts) < 1:
        raise ValueError(f"{what} takes {_AXES} positive whole numbers, not {given}")
    return (c_int64 * 3)(*counts)


def _settings(options: Mapping[str, Any], parameters: Mapping[str, Any]) -> _Settings:
    entries = [entry for name, value in parameters.items() for entry in _entries(name, value)]
    assignments: Any = (_Assignment * len(entries))()
    assignments[:] = entries
    settings = _Settings(parameters=assignments, parameter_count=len(entries))
    settings.threads = options.get("threads", 0)
    settings.backend = str(options["backend"]).encode() if "backend" in options else None
    for name in {"cells", "split"} & set(options):
        setattr(settings, name, _counts(name, options[name]))
    if "domain" in options:
        ends = np.asarray(options["domain"], float).reshape(-1, 2)
        if len(ends) != _AXES or not (ends[:, 0] < ends[:, 1]).all():
            raise ValueError(f"domain takes {_AXES} pairs (low, high), not {options['domain']}")
        settings.domain[:_AXES] = [tuple(pair) for pair in ends]
    settings.defer_initial = "fields" in options or "tables" in options
    return settings


class Solver:
    """Creates a solver, and runs the recipe's `initial`.

    Each keyword is one of the recipe's parameters, or else one of these. What is left out is the recipe's.

    cells, domain   as in `cells=(64, 48), domain=[(0, 2), (-1, 1)]`
    threads, seed, max_passes
    backend         "openmp", "cuda", or "auto" for the GPU if it works; a build with CUDA takes "cuda" by default
    fields, tables  dicts of arrays, set before `initial`; a field that has a `from` file needs one on another grid
    comm, split     for an MPI build: a communicator of mpi4py, and the ranks along each axis
    """

    __slots__ = ("_handle", "_destroy", "__weakref__")

    def __setattr__(self, name: str, value: Any) -> None:
        """`solver.gamma = 1.4` would otherwise change nothing, and say nothing. A subclass may have attributes."""
        for names, verb in ((PARAMETERS, "set_parameter"), (FIELDS, "set_field"), (TABLES, "set_table")):
            if name not in Solver.__slots__ and name in map(_stem, names):
                raise AttributeError(f"'{name}' is no attribute; write solver.{verb}('{name}', ...)")
        super().__setattr__(name, value)

    def __init__(self, cells: Sequence[int] | int | None = None, **keywords: Any) -> None:
        own = set(map(_stem, PARAMETERS))
        options: dict[str, Any] = {} if cells is None else {"cells": cells}
        for name in {"domain", "threads", "fields", "tables", "comm", "split", "seed", "max_passes", "backend"} - own:
            if (value := keywords.pop(name, None)) is not None:
                options[name] = value
        keywords |= {f"run.{name}": options[name] for name in {"seed", "max_passes"} & set(options)}
        self._create(_settings(options, keywords), options.get("comm"))
        for name, values in dict(options.get("tables", {})).items():
            self.set_table(name, values)
        for name, values in dict(options.get("fields", {})).items():
            self.set_field(name, values)
        if "fields" in options or "tables" in options:
            self.initialize()

    def _create(self, settings: _Settings, comm: Any) -> None:
        self._handle = c_void_p()
        arguments = ctypes.byref(settings), ctypes.byref(self._handle)
        if comm is None:
            _check(_library.mysolver_create(*arguments))
        else:
            _check(_library.mysolver_create_on_handle(comm.py2f(), *arguments))
        self._destroy = weakref.finalize(self, _library.mysolver_destroy, c_void_p(self._handle.value))

    def close(self) -> None:
        """Frees its memory now."""
        self._destroy()
        self._handle = c_void_p()

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def initialize(self) -> None:
        """Sets the clock to zero, and runs `initial` on the fields as they are."""
        _check(_library.mysolver_initialize(self._handle))

    def _advance(self, steps: int, time: float) -> None:
        """Python answers Ctrl-C only between calls."""
        left = c_int64(steps)
        while True:
            _check(_library.mysolver_advance_briefly(self._handle, ctypes.byref(left), c_double(time)))
            if left.value == 0:
                return

    def step(self, steps: int = 1) -> None:
        """Ctrl-C stops it after a whole step, as it does `advance_to`."""
        self._advance(steps, math.inf)

    def advance_to(self, time: float) -> None:
        if not math.isfinite(time):
            raise ValueError("the time to advance to is not finite")
        self._advance(2**63 - 1, time)

    @property
    def backend(self) -> str:
        return str(_library.mysolver_backend(self._handle).decode())

    @property
    def time(self) -> float:
        return float(_library.mysolver_time(self._handle))

    @property
    def step_count(self) -> int:
        return int(_library.mysolver_step_count(self._handle))

    def set_clock(self, time: float, step_count: int) -> None:
        _check(_library.mysolver_set_clock(self._handle, c_double(time), c_int64(step_count)))

    @property
    def cells(self) -> tuple[int, ...]:
        cells = (c_int64 * 3)()
        _check(_library.mysolver_grid(self._handle, cells, None))
        return tuple(cells[:_AXES])

    def _describe(self, name: str) -> _Array:
        array = _Array()
        _check(_library.mysolver_describe(self._handle, name.encode(), ctypes.byref(array)))
        return array

    def _fetch(self, read: Any, name: str) -> Any:
        array = self._describe(name)
        values: Any = np.empty(array.shape[: array.rank])
        _check(read(self._handle, name.encode(), c_void_p(values.ctypes.data), c_int64(values.size)))
        if array.is_complex:
            return values.view(np.complex128)[..., 0].astype(np.result_type(_TYPES[array.type], np.complex64))
        return values.astype(_TYPES[array.type], copy=False)

    def offset(self, name: str) -> tuple[int, ...]:
        """Where this rank's box of the field starts in the whole grid."""
        return tuple(self._describe(name).offset[:_AXES])

    def field(self, name: str) -> Any:
        """A copy, indexed [x, y, z, component...]."""
        return self._fetch(_library.mysolver_field, name)

    def set_field(self, name: str, values: Any) -> None:
        """Takes an array of the field's shape, or one number for all entries."""
        array = self._describe(name)
        shape = tuple(array.shape[: array.rank - array.is_complex])
        if np.shape(values) not in (shape, ()):
            raise ValueError(f"'{name}' has the shape {shape}, and not {np.shape(values)}")
        if np.iscomplexobj(values) and not array.is_complex:
            raise ValueError(f"'{name}' is not complex")
        whole = np.ascontiguousarray(np.broadcast_to(values, shape), complex if array.is_complex else float)
        _check(
            _library.mysolver_set_field(self._handle, name.encode(), c_void_p(whole.ctypes.data), c_int64(array.count))
        )

    def diagnostic(self, name: str) -> Any:
        values = self._fetch(_library.mysolver_diagnostic, name)
        return values.item() if values.ndim == 0 else values

    def parameter(self, name: str) -> float:
        value = c_double()
        _check(_library.mysolver_parameter(self._handle, name.encode(), ctypes.byref(value)))
        return value.value

    def set_parameter(self, name: str, value: Any) -> None:
        """It changes no other parameter, and not the grid."""
        for entry, number in _entries(name, value):
            _check(_library.mysolver_set_parameter(self._handle, entry, c_double(number)))

    def record_probes(self) -> None:
        """Starts an empty record, which field("probes.time") and field("probes.NAME") read."""
        _check(_library.mysolver_record_probes(self._handle))

    def set_table(self, name: str, values: Any) -> None:
        table = np.ascontiguousarray(values, float)
        shape = (c_int64 * table.ndim)(*table.shape)
        _check(_library.mysolver_set_table(self._handle, name.encode(), c_void_p(table.ctypes.data), shape, table.ndim))
