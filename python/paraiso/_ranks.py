"""A solver's messages, through mpi4py. So they work with whichever MPI that was built for."""

from __future__ import annotations

import ctypes
import itertools
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

_LONGEST_MESSAGE = 2**30
_ALIGNMENT = 64


class _Parcel(ctypes.Structure):
    _fields_ = [("rank", c_int), ("is_sent", c_int), ("data", c_void_p), ("bytes", c_int64)]


_SIGNATURES: dict[str, Any] = {
    "prepare": CFUNCTYPE(c_void_p, c_void_p, POINTER(_Parcel), c_int),
    **dict.fromkeys(["start", "poll", "finish", "release"], CFUNCTYPE(None, c_void_p)),
    "combine": CFUNCTYPE(None, c_void_p, c_void_p, c_int64, CFUNCTYPE(None, c_void_p, c_void_p)),
}


class _Callbacks(ctypes.Structure):
    """paraiso_network in runtime/interface.h"""

    _fields_ = [
        ("context", c_void_p),
        ("rank", c_int),
        *_SIGNATURES.items(),
        ("rank_on_node", c_int),
        ("on_gpu", c_int),
    ]


def _bytes_at(address: int, count: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * count).from_address(address)).cast("B")


@contextmanager
def _node_of(comm: Any) -> Iterator[Any]:
    from mpi4py import MPI

    node = comm.Split_type(MPI.COMM_TYPE_SHARED)
    yield node
    node.Free()


def threads_for(comm: Any, threads: int | None) -> int | None:
    """Unless the user has said, the least share of its cores that any rank has."""
    cores = os.sched_getaffinity(0)
    with _node_of(comm) as node:
        sharers = sum(bool(cores & theirs) for theirs in node.allgather(cores))
    share: int = min(comm.allgather(max(len(cores) // sharers, 1)))
    return share if threads is None and "OMP_NUM_THREADS" not in os.environ else threads


_code_in_memory: dict[str, str] = {}


def from_leader(comm: Any, prepare: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Only the first rank compiles, so the others need neither its cache nor a compiler."""
    outcome: Any = None
    if comm.rank == 0:
        try:
            prepared = prepare()
            outcome = prepared, Path(prepared["code"]).read_bytes()
        except Exception as error:
            outcome = error
    outcome = comm.bcast(outcome)
    if isinstance(outcome, Exception):
        raise outcome
    prepared, code = outcome
    if prepared["code"] not in _code_in_memory:
        with open(os.memfd_create("solver"), "wb", closefd=False) as file:
            file.write(code)
            _code_in_memory[prepared["code"]] = f"/proc/self/fd/{file.fileno()}"
    return {**prepared, "code": _code_in_memory[prepared["code"]]}


@contextmanager
def signals_held(comm: Any) -> Iterator[None]:
    """Ctrl-C within a callback would be lost, and the message with it."""
    if comm is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if held:
            signal.raise_signal(signal.SIGINT)


class Network:
    def __init__(self, comm: Any) -> None:
        from mpi4py import MPI

        self._mpi = MPI
        self._comm = comm.Dup()
        self._exchanges: dict[int, list[Any]] = {}
        self._numbers = itertools.count(1)
        self._merging = MPI.Op.Create(self._merge, commute=True)
        with _node_of(comm) as node:
            self.callbacks = _Callbacks(rank=comm.rank, rank_on_node=node.rank)
        for name, signature in _SIGNATURES.items():
            setattr(self.callbacks, name, signature(self._guarded(getattr(self, name))))

    def close(self) -> None:
        if not self._mpi.Is_finalized():
            self._merging.Free()
            self._comm.Free()

    def _guarded(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """The solver cannot be told of a failure, and would go on without the message."""

        def call(*arguments: Any) -> Any:
            try:
                return callback(*arguments)
            except BaseException:
                traceback.print_exc()
                self._comm.Abort(3)

        return call

    def prepare(self, _: int, parcels: Any, count: int) -> int:
        requests = self._exchanges[number := next(self._numbers)] = []
        for parcel in parcels[:count]:
            begin = self._comm.Send_init if parcel.is_sent else self._comm.Recv_init
            for tag, first in enumerate(range(0, parcel.bytes, _LONGEST_MESSAGE)):
                data = _bytes_at(parcel.data + first, min(parcel.bytes - first, _LONGEST_MESSAGE))
                requests.append(begin([data, self._mpi.BYTE], parcel.rank, tag))
        return number

    def start(self, exchange: int) -> None:
        for request in self._exchanges[exchange]:
            request.Start()

    def poll(self, exchange: int) -> None:
        self._mpi.Request.Testall(self._exchanges[exchange])

    def finish(self, exchange: int) -> None:
        self._mpi.Request.Waitall(self._exchanges[exchange])

    def release(self, exchange: int) -> None:
        for request in self._exchanges.pop(exchange):
            if not self._mpi.Is_finalized():
                request.Free()

    def combine(self, _: int, data: int, count: int, merge: Callable[[int, int], None]) -> None:
        whole = self._mpi.BYTE.Create_contiguous(count).Commit()  # one item, so that MPI never cuts it
        self._present_merge = merge
        self._comm.Allreduce(self._mpi.IN_PLACE, [_bytes_at(data, count), 1, whole], self._merging)
        whole.Free()

    def _merge(self, other: Any, into: Any, _: Any) -> None:
        count = len(into)
        room = -count % _ALIGNMENT + count
        both = ctypes.create_string_buffer(2 * room + _ALIGNMENT)
        first = -ctypes.addressof(both) % _ALIGNMENT + ctypes.addressof(both)
        _bytes_at(first, count)[:], _bytes_at(first + room, count)[:] = memoryview(into), memoryview(other)
        self._present_merge(first, first + room)
        into[:] = _bytes_at(first, count)
