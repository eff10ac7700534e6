"""A recipe's compiled code, in this process."""

from __future__ import annotations

import ctypes
import functools
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _ranks
from ._base import BaseSolver, Names, Settings, load, stem
from ._program import FOLDER, Location, ask, words_for
from ._tuning import Tuning

# Keywords that stand for keys of the recipe, unless it has a parameter or a constant of that name.
_KEYS = {"domain": "grid.domain", "seed": "run.seed", "max_passes": "run.max_passes", "start": "run.start"}
_OPTIONS = ("steps", "until")


@functools.cache
def _host() -> ctypes.CDLL:
    return load(str(FOLDER / "libparaiso_host.so"))


def _prepare(
    recipe: Location | None, text: str | None, options: Mapping[str, Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    def attempt(own: set[str]) -> dict[str, Any]:
        ends = {name: keywords[name] for name in _OPTIONS if name in keywords and name not in own}
        rest = {name if name in own else _KEYS.get(name, name): keywords[name] for name in keywords if name not in ends}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "catalogue")
            answer = ask("prepare", recipe, text, words_for({**options, **ends, "out": file}, rest))
            return answer | {"catalogue": file.read_bytes()}

    prepared = attempt(set())
    own = set(map(stem, prepared["parameters"] + prepared["constants"])) & {*_KEYS, *_OPTIONS} & set(keywords)
    return attempt(own) if own else prepared


class Solver(BaseSolver):
    """Compiles a recipe with its tuned plan, if the cache lacks it, and runs `initial`.

    recipe, text    a shipped recipe's name or a path; or else the recipe itself
    cells           as in `cells=(64, 48)`
    fields, tables  dicts of arrays, set before `initial`
    backend         "openmp" or "cuda"; by default the one that `tune` found faster
    plan            what `tune` gave, a plan file, or a dict of knobs
    link            the C file, or files, of the recipe's `extern` functions
    comm            a communicator of mpi4py; each rank then has its own box of a field

    Any other keyword is a parameter, a constant, a key such as `precision`, or else one of `domain`, `seed`,
    `max_passes`, `start`, `steps` and `until`.
    """

    __slots__ = ("_prepared", "_code")

    def __init__(
        self,
        recipe: Location | None = None,
        cells: Sequence[int] | int | None = None,
        *,
        text: str | None = None,
        fields: Mapping[str, ArrayLike] | None = None,
        tables: Mapping[str, ArrayLike] | None = None,
        backend: str | None = None,
        threads: int | None = None,
        plan: Tuning | Location | Mapping[str, Any] | None = None,
        link: Location | Sequence[Location] | None = None,
        comm: Any = None,
        **keywords: Any,
    ) -> None:
        options: dict[str, Any] = {"cells": cells, "backend": backend, "threads": threads, "link": link}
        options["plan"] = plan.plan if isinstance(plan, Tuning) else plan
        if comm is None or comm.size == 1:
            comm = None
            self._prepared = _prepare(recipe, text, options, keywords)
        else:
            options |= {"ranks": comm.size, "threads": _ranks.threads_for(comm, threads)}
            self._prepared = _ranks.from_leader(comm, lambda: _prepare(recipe, text, options, keywords))
        self._code = ctypes.CDLL(self._prepared["code"])
        names = Names(*(tuple(self._prepared[kind]) for kind in Names._fields))
        own = {"fields": fields or {}, "tables": tables or {}, "threads": self._prepared["threads"], "comm": comm}
        own["backend"] = "openmp" if self._prepared["backend"] == "openmp" else "cuda"
        super().__init__(_host(), names, self._prepared["axes"], own, {})

    def _create(self, settings: Settings, handle: ctypes.c_void_p) -> tuple[int, Callable[[], None] | None]:
        comm, catalogue = self._options["comm"], self._prepared["catalogue"]
        network = None if comm is None else _ranks.Network(comm)
        code = ctypes.c_void_p(self._code._handle), catalogue, ctypes.c_int64(len(catalogue))
        ranks = (None, 1) if network is None else (ctypes.byref(network.callbacks), comm.size)
        with _ranks.signals_held(comm):
            status = _host().paraiso_host_create(*code, *ranks, ctypes.byref(settings), ctypes.byref(handle))
        return status, None if network is None else network.close

    def _call(self, function: Any, *arguments: Any) -> None:
        if self._options["comm"] is None:
            return super()._call(function, *arguments)
        with _ranks.signals_held(self._options["comm"]):
            return super()._call(function, *arguments)

    @property
    def plan(self) -> dict[str, Any]:
        """Its knobs."""
        return dict(self._prepared["plan"])

    @property
    def is_tuned(self) -> bool:
        """Whether `tune` measured its plan."""
        return bool(self._prepared["plan_origin"] == "tuned")
