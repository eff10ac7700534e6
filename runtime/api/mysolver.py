"""The Python interface of mysolver. It needs NumPy. README.md lists the fields, parameters and diagnostics."""

from __future__ import annotations

import ctypes
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mysolver_base import BaseSolver, Names, Settings, load, stem

__all__ = ["DIAGNOSTICS", "FIELDS", "PARAMETERS", "TABLES", "Solver"]


def _load() -> ctypes.CDLL:
    """From MYSOLVER_LIBRARY, the build folder, or the installation that this file is part of."""
    here = Path(__file__).resolve().parent
    name = "libmysolver.so"
    places = [here / "build" / name, here / name, *here.parent.parent.glob(f"lib*/{name}")]
    places += here.parent.parent.glob(f"lib/*/{name}")
    try:
        return load(os.environ.get("MYSOLVER_LIBRARY") or str(next(filter(Path.exists, places), name)))
    except OSError as error:
        advice = f"cmake -S {here} -B {here}/build && cmake --build {here}/build"
        raise ImportError(f"{error}; build it with: {advice}") from None


_library = _load()
_library.mysolver_name.restype = ctypes.c_char_p


def _list(kind: int) -> tuple[str, ...]:
    names = (_library.mysolver_name(kind, position) for position in itertools.count())
    return tuple(name.decode() for name in itertools.takewhile(bool, names))


_NAMES = Names(*map(_list, range(4)))
FIELDS, PARAMETERS, DIAGNOSTICS, TABLES = _NAMES


class Solver(BaseSolver):
    """Creates a solver, and runs the recipe's `initial`.

    Each keyword is one of the recipe's parameters, or else one of these. What is left out is the recipe's.

    cells, domain   as in `cells=(64, 48), domain=[(0, 2), (-1, 1)]`
    threads, seed, max_passes
    backend         "openmp", "cuda", or "auto" for the GPU if it works; a build with CUDA takes "cuda" by default
    fields, tables  dicts of arrays, set before `initial`; a field that has a `from` file needs one on another grid
    comm, split     for an MPI build: a communicator of mpi4py, and the ranks along each axis
    """

    __slots__ = ()

    def __init__(self, cells: Sequence[int] | int | None = None, **keywords: Any) -> None:
        own = set(map(stem, PARAMETERS))
        options: dict[str, Any] = {} if cells is None else {"cells": cells}
        for name in {"domain", "threads", "fields", "tables", "comm", "split", "seed", "max_passes", "backend"} - own:
            if (value := keywords.pop(name, None)) is not None:
                options[name] = value
        super().__init__(_library, _NAMES, _library.mysolver_axes(), options, keywords)

    def _create(self, settings: Settings, handle: ctypes.c_void_p) -> tuple[int, None]:
        arguments = ctypes.byref(settings), ctypes.byref(handle)
        if "comm" in self._options:
            return _library.mysolver_create_on_handle(self._options["comm"].py2f(), *arguments), None
        return _library.mysolver_create(*arguments), None
