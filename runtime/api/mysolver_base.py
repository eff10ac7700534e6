"""A solver in Python, over the C interface in mysolver.h. It needs NumPy."""

from __future__ import annotations

import ctypes
import math
import operator
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ERRORS = {1: RuntimeError, 2: ValueError, 3: MemoryError, 4: OSError}
_TYPES = (np.float64, np.float32, np.int64, np.bool_)
_MOST_STEPS = 2**63 - 1
_Self = TypeVar("_Self", bound="BaseSolver")


class Names(NamedTuple):
    fields: tuple[str, ...]
    parameters: tuple[str, ...]
    diagnostics: tuple[str, ...]
    tables: tuple[str, ...]


class _Assignment(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_double)]


class Settings(ctypes.Structure):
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
        ("axes", c_int),
    ]


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.mysolver_message.restype = library.mysolver_backend.restype = c_char_p
    library.mysolver_time.restype = c_double
    library.mysolver_step_count.restype = c_int64
    return library


def stem(name: str) -> str:
    return name.partition("[")[0].partition(".")[0]


def _entries(name: str, value: Any) -> list[tuple[bytes, float]]:
    """`wind=[1, 0]` is `wind[0]=1` and `wind[1]=0`."""
    if isinstance(value, Mapping):
        return [entry for key, item in value.items() for entry in _entries(f"{name}.{key}", item)]
    if np.ndim(value) == 0:
        return [(name.encode(), float(value))]
    return [entry for k, item in enumerate(value) for entry in _entries(f"{name}[{k}]", item)]


def _counts(what: str, given: Any, axes: int) -> Any:
    counts = [operator.index(count) for count in np.atleast_1d(given)]
    if len(counts) != axes or min(counts) < 1:
        raise ValueError(f"{what} takes {axes} positive whole numbers, not {given}")
    return (c_int64 * 3)(*counts)


def _settings(options: Mapping[str, Any], parameters: Mapping[str, Any], axes: int) -> Settings:
    entries = [entry for name, value in parameters.items() for entry in _entries(name, value)]
    assignments: Any = (_Assignment * len(entries))()
    assignments[:] = entries
    settings = Settings(parameters=assignments, parameter_count=len(entries))
    settings.threads = options.get("threads", 0)
    settings.backend = str(options["backend"]).encode() if "backend" in options else None
    for name in {"cells", "split"} & set(options):
        setattr(settings, name, _counts(name, options[name], axes))
    if "domain" in options:
        ends = np.asarray(options["domain"], float).reshape(-1, 2)
        if len(ends) != axes or not (ends[:, 0] < ends[:, 1]).all():
            raise ValueError(f"domain takes {axes} pairs (low, high), not {options['domain']}")
        settings.domain[:axes] = [tuple(pair) for pair in ends]
    return settings


def _destroy(library: ctypes.CDLL, address: c_void_p, afterwards: Callable[[], None] | None) -> None:
    library.mysolver_destroy(address)
    if afterwards:
        afterwards()


class _Handle(c_void_p):
    """The solver lives as long as this, which views hold too."""


class _Entries:
    """Lends NumPy a field's memory."""

    def __init__(self, handle: _Handle, address: int, array: _Array, strides: list[int]) -> None:
        self.handle = handle
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": np.dtype(_TYPES[array.type] if array.type < 2 else np.int32).str,
            "shape": tuple(array.shape[: array.rank]),
            "strides": tuple(strides[: array.rank]),
        }


class BaseSolver:
    """Arrays are indexed [x, y, z, component...]. A field's name may have subscripts, as in "mom[0]"."""

    __slots__ = ("_library", "_names", "_axes", "_options", "_tables", "_handle", "_lock", "_viewed", "__weakref__")

    def __init__(
        self, library: ctypes.CDLL, names: Names, axes: int, options: dict[str, Any], parameters: Mapping[str, Any]
    ) -> None:
        self._names, self._library, self._axes, self._options = names, library, axes, options
        self._options["fields"] = {name: np.array(values) for name, values in options.get("fields", {}).items()}
        self._tables: dict[str, ArrayLike] = dict(options.get("tables", {}))
        self._lock = threading.RLock()
        self._viewed: list[str] = []
        self._start(parameters)

    def _create(self, settings: Settings, handle: c_void_p) -> tuple[int, Callable[[], None] | None]:
        """Gives the status, and anything that is to be done once the solver is gone."""
        raise NotImplementedError

    def _start(self, parameters: Mapping[str, Any]) -> None:
        keys = {f"run.{name}": self._options[name] for name in {"seed", "max_passes"} & set(self._options)}
        settings = _settings(self._options, {**parameters, **keys}, self._axes)
        settings.defer_initial = bool(self._options["fields"] or self._tables)
        self._handle = _Handle()
        status, afterwards = self._create(settings, self._handle)
        weakref.finalize(self._handle, _destroy, self._library, c_void_p(self._handle.value), afterwards)
        self._check(status)
        for name, values in self._tables.items():
            self.set_table(name, values)
        for name, values in self._options["fields"].items():
            self.set_field(name, values)
        if settings.defer_initial:
            self.initialize()
        if self._has_probes():
            self.record_probes()

    def __setattr__(self, name: str, value: Any) -> None:
        """`solver.gamma = 1.4` would otherwise change nothing, and say nothing. A subclass may have attributes."""
        if name not in BaseSolver.__slots__ and hasattr(self, "_names"):
            for kind in ("parameter", "field", "table"):
                if name in map(stem, getattr(self._names, kind + "s")):
                    raise AttributeError(f"'{name}' is no attribute; write solver.set_{kind}('{name}', ...)")
        super().__setattr__(name, value)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a solver cannot be pickled or copied; create one in each process")

    def _check(self, status: int) -> None:
        if status != 0:
            raise _ERRORS[status](self._library.mysolver_message().decode(errors="replace"))

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            if not self._handle:
                raise ValueError("the solver is closed")
            for name in self._viewed:
                self._check(self._library.mysolver_note_change(self._handle, name.encode()))
            self._check(function(self._handle, *arguments))

    def _refuse_in_view(self) -> None:
        if self._viewed:
            raise RuntimeError(f"that may move '{self._viewed[0]}' in memory; do it after the view's 'with' block")

    def close(self) -> None:
        """Frees its memory now, or once no array of a view is left."""
        with self._lock:
            self._handle = _Handle()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def initialize(self) -> None:
        """Sets the clock to the start, and runs `initial` on the fields as they are."""
        self._refuse_in_view()
        self._call(self._library.mysolver_initialize)

    def reset(self) -> None:
        """Starts again as it was created, but with the present parameters and tables."""
        self._refuse_in_view()
        with self._lock:
            cells, domain = self._grid()
            self._options.update(cells=cells, domain=domain)
            parameters = {name: self.parameter(name) for name in self._names.parameters}
            self.close()
            self._start(parameters)

    def _advance(self, steps: int, time: float) -> None:
        """Python answers Ctrl-C only between calls."""
        self._refuse_in_view()
        left = c_int64(steps)
        while True:
            self._call(self._library.mysolver_advance_briefly, byref(left), c_double(time))
            if left.value == 0:
                return

    def step(self, steps: int = 1, *, longest: float | None = None) -> None:
        """Ctrl-C stops it after a whole step, as it does `advance_to` and `run`. No step is over `longest`."""
        if longest is None:
            self._advance(steps, math.inf)
            return
        self._refuse_in_view()
        for _ in range(steps):
            self._call(self._library.mysolver_step_at_most, c_double(longest))

    def advance_to(self, time: float) -> None:
        if not math.isfinite(time):
            raise ValueError("the time to advance to is not finite")
        self._advance(_MOST_STEPS, time)

    def run(self: _Self, callback: Callable[[_Self], object] | None = None, every: int = 1) -> None:
        """Goes on to the end that the recipe's `run` gives. It calls back after `every` steps, and after the last."""
        if every < 1:
            raise ValueError(f"'every' must be at least 1, not {every}")
        self._refuse_in_view()
        is_over = c_int(0)
        while not is_over:
            left = c_int64(every if callback else _MOST_STEPS)
            while left and not is_over:
                self._call(self._library.mysolver_run_briefly, byref(left), byref(is_over))
            if callback and left.value < every:
                callback(self)

    @property
    def names(self) -> Names:
        """Of its fields, parameters, diagnostics and tables."""
        return self._names

    @property
    def backend(self) -> str:
        return str(self._library.mysolver_backend(self._handle).decode())

    @property
    def time(self) -> float:
        return float(self._library.mysolver_time(self._handle))

    @property
    def step_count(self) -> int:
        return int(self._library.mysolver_step_count(self._handle))

    @property
    def dt(self) -> float:
        """The length that the next step would have."""
        length = c_double()
        self._call(self._library.mysolver_next_time_step, byref(length))
        return length.value

    def set_clock(self, time: float, step_count: int) -> None:
        self._call(self._library.mysolver_set_clock, c_double(time), c_int64(step_count))

    def _grid(self) -> tuple[tuple[int, ...], list[list[float]]]:
        cells, domain = (c_int64 * 3)(), (c_double * 2 * 3)()
        self._call(self._library.mysolver_grid, cells, domain)
        return tuple(cells[: self._axes]), [ends[:] for ends in domain[: self._axes]]

    @property
    def cells(self) -> tuple[int, ...]:
        return self._grid()[0]

    def _describe(self, name: str) -> _Array:
        array = _Array()
        self._call(self._library.mysolver_describe, name.encode(), byref(array))
        return array

    def _fetch(self, read: Any, name: str) -> NDArray[Any]:
        array = self._describe(name)
        values: Any = np.empty(array.shape[: array.rank])
        self._call(read, name.encode(), c_void_p(values.ctypes.data), c_int64(values.size))
        if array.is_complex:
            return values.view(np.complex128)[..., 0].astype(np.result_type(_TYPES[array.type], np.complex64))
        return values.astype(_TYPES[array.type], copy=False)

    def offset(self, name: str) -> tuple[int, ...]:
        """Where this rank's box of the field starts in the whole grid."""
        return tuple(self._describe(name).offset[: self._axes])

    def coordinates(self, name: str) -> tuple[NDArray[np.float64], ...]:
        """Those of the field's entries along each of its axes."""
        array = self._describe(name)
        lines = tuple(np.empty(length) for length in array.shape[: max(array.axes, 1)])
        for subscript, line in enumerate(lines):
            where = c_void_p(line.ctypes.data), c_int64(line.size)
            self._call(self._library.mysolver_coordinates, name.encode(), subscript, *where)
        return lines

    def field(self, name: str) -> NDArray[Any]:
        """A copy."""
        return self._fetch(self._library.mysolver_field, name)

    def set_field(self, name: str, values: ArrayLike) -> None:
        """Takes an array of the field's shape, or one number for all entries."""
        array = self._describe(name)
        shape = tuple(array.shape[: array.rank - array.is_complex])
        if np.shape(values) not in (shape, ()):
            raise ValueError(f"'{name}' has the shape {shape}, and not {np.shape(values)}")
        if np.iscomplexobj(values) and not array.is_complex:
            raise ValueError(f"'{name}' is not complex")
        whole = np.ascontiguousarray(np.broadcast_to(values, shape), complex if array.is_complex else float)
        self._call(self._library.mysolver_set_field, name.encode(), c_void_p(whole.ctypes.data), c_int64(array.count))

    def _locate(self, name: str) -> tuple[int | None, list[int]]:
        address, strides = c_void_p(), (c_int64 * 12)()
        self._call(self._library.mysolver_view, name.encode(), byref(address), strides)
        return address.value, strides[:]

    @contextmanager
    def view(self, name: str) -> Iterator[NDArray[Any]]:
        """The field's own memory, to read and write within a `with` block. Where no strides describe that, as on a
        GPU, it is a copy that is written back."""
        address, strides = self._locate(name)
        array = self._describe(name)
        if address is None or array.is_complex or _TYPES[array.type] is np.bool_:
            copy = self.field(name)
            try:
                yield copy
            finally:
                copy.flags.writeable = False
                self.set_field(name, copy)
            return
        entries = _Entries(self._handle, address, array, strides)
        values = np.asarray(entries)
        self._viewed.append(name)
        try:
            yield values
            if self._locate(name)[0] != address:
                raise RuntimeError(f"'{name}' moved in memory while it was viewed; read other values before the view")
        finally:
            values.flags.writeable = False
            self._viewed.remove(name)
            self._library.mysolver_note_change(entries.handle, name.encode())

    def diagnostic(self, name: str) -> Any:
        values = self._fetch(self._library.mysolver_diagnostic, name)
        return values.item() if values.ndim == 0 else values

    def parameter(self, name: str) -> float:
        value = c_double()
        self._call(self._library.mysolver_parameter, name.encode(), byref(value))
        return value.value

    def set_parameter(self, name: str, value: Any) -> None:
        """It changes no other parameter, and not the grid."""
        for entry, number in _entries(name, value):
            self._call(self._library.mysolver_set_parameter, entry, c_double(number))

    def set_table(self, name: str, values: ArrayLike) -> None:
        table = np.array(values, float, order="C", ndmin=1)
        shape = (c_int64 * table.ndim)(*table.shape)
        self._call(self._library.mysolver_set_table, name.encode(), c_void_p(table.ctypes.data), shape, table.ndim)
        self._tables[name] = table

    def _has_probes(self) -> bool:
        return bool(self._library.mysolver_has_probes(self._handle))

    def record_probes(self) -> None:
        """Empties the record of the probes, which starts when the solver does."""
        self._call(self._library.mysolver_record_probes)

    def probes(self, name: str) -> NDArray[Any]:
        """A value that the probes read, as [row, point, component...], or each row's "time" or "step"."""
        if not self._has_probes():
            raise ValueError("the recipe has no 'probes'")
        return self.field("probes." + name)
