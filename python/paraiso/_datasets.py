"""A run's frames as lazy arrays of xarray."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray
from xarray.core import indexing

from ._program import Location

Reader = Callable[[int, tuple[Any, ...]], Any]


class _Frames(xarray.backends.BackendArray):  # type: ignore[misc]
    """`read(frame, subscripts)` gives a part of one."""

    def __init__(self, shape: Sequence[int], dtype: Any, read: Reader) -> None:
        self.shape, self.dtype, self._read = tuple(shape), dtype, read

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._fetch)

    def _fetch(self, key: tuple[Any, ...]) -> Any:
        frames = range(self.shape[0])[key[0]]
        values = np.empty(np.broadcast_to(0, self.shape)[key].shape, self.dtype)
        if isinstance(frames, int):
            values[...] = self._read(frames, key[1:])
        for row, frame in enumerate(() if isinstance(frames, int) else frames):
            values[row] = self._read(frame, key[1:])
        return values


def _lazy(dimensions: Sequence[str], shape: Sequence[int], dtype: Any, read: Reader) -> xarray.Variable:
    return xarray.Variable(dimensions, indexing.LazilyIndexedArray(_Frames(shape, dtype, read)))


def _from_dataset(data: Any, names: Sequence[str]) -> xarray.Variable:
    """The file has z before x."""
    grid = [dimension for dimension, name in enumerate(names) if name[0] in "xyz"]
    order = [*reversed(grid), *range(len(grid) + 1, data.ndim)]

    def read(frame: int, key: tuple[Any, ...]) -> Any:
        stored = dict(sorted(zip(order, key, strict=True), key=lambda pair: pair[0]))
        kept = [dimension for dimension, part in stored.items() if isinstance(part, slice)]
        return np.transpose(data[(frame, *stored.values())], [kept.index(each) for each in order if each in kept])

    return _lazy([names[each] for each in (0, *order)], [data.shape[each] for each in (0, *order)], data.dtype, read)


def _open_series(path: Path) -> xarray.Dataset:
    file = h5py.File(path)
    axes = "xyz"[: len(json.loads(file.attrs["cells"]))]
    variables: dict[str, Any] = {}
    coordinates: dict[str, Any] = {"time": file["VTKHDF/Steps/Values"][:], "step": ("time", file["step"][:])}
    for group in ("frames", "staggered"):
        for name, data in file.get(group, {}).items():
            if "CLASS" in data.attrs:
                continue
            if not len(data.dims[0]):
                raise ValueError(f"{path} has no coordinates; 'paraiso run --restart' with a later end adds them")
            names = ["time"]
            for dimension in list(data.dims)[1:]:
                label, values = dimension[0].name.rpartition("/")[2], dimension[0][:]
                while len(coordinates.setdefault(label, values)) != len(values):
                    label += "_"  # nodes, unlike faces, repeat the first at the end of a periodic axis
                names.append(label)
            variables[name + "_" * (name in coordinates)] = _from_dataset(data, names)
    for group in ("parameters", "uniform"):
        variables |= {name: ("time", data[:]) for name, data in file.get(group, {}).items() if name not in coordinates}
    sliced = {axis: 0 for axis in axes if len(coordinates.get(axis, ())) == 1}
    frames = xarray.Dataset(variables, coordinates, {"recipe": file.attrs["recipe"]}).isel(sliced)
    frames.set_close(file.close)
    return frames


def _from_files(files: Sequence[Path], names: list[str]) -> xarray.Variable:
    first = np.load(files[0], mmap_mode="r")
    for length in first.shape[len(names) :]:
        names = [*names, f"component{length}" + "_" * sum(name.startswith(f"component{length}") for name in names)]
    return _lazy(
        ["time", *names],
        (len(files), *first.shape),
        first.dtype,
        lambda at, key: np.load(files[at], mmap_mode="r")[key],
    )


def _line(record: dict[str, Any], name: str, length: int) -> Any:
    axis = "xyz".index(name[0])
    (low, high), cells = record["domain"][axis], record["cells"][axis]
    even = low + (np.arange(length) + (0.5 if len(name) == 1 else 0)) * ((high - low) / cells)
    return record.get("coordinates", {}).get(name, even)[:length]


def _open_npy_files(folder: Path, listed: list[dict[str, str]], name: str | None) -> xarray.Dataset | None:
    record = json.loads((folder / "run.json").read_text())
    stems = record.get("dimensions", {})
    names = {stem.rpartition("-")[0] for stem in stems}
    name = next(iter(names)) if name is None and len(names) == 1 else name or ""
    variables: dict[str, Any] = {}
    coordinates: dict[str, Any] = {}
    for stem, dimensions in stems.items():
        rows = [row for row in listed if row["file"].rpartition("_")[0] == stem and row["file"].endswith(".npy")]
        if stem.rpartition("-")[0] != name or not rows:
            continue
        variable = variables[stem.rpartition("-")[2]] = _from_files([folder / row["file"] for row in rows], dimensions)
        coordinates["time"] = [float(row["time"]) for row in rows]
        coordinates["step"] = "time", [int(row["step"]) for row in rows]
        for each in set(dimensions) & {"x", "y", "z", "x_face", "y_face", "z_face"}:
            coordinates[each] = _line(record, each, variable.sizes[each])
    variables = {each + "_" * (each in coordinates): variable for each, variable in variables.items()}
    return xarray.Dataset(variables, coordinates, {"recipe": record["recipe"]}) if variables else None


def open_frames(path: Location, name: str | None) -> xarray.Dataset:
    folder = Path(path)
    if not folder.is_dir():
        return _open_series(folder)
    index = folder / "frames.csv"
    listed = list(csv.DictReader(index.read_text(encoding="utf-8-sig").splitlines())) if index.exists() else []
    series = sorted({row["file"] for row in listed if row["file"].endswith(".vtkhdf")})
    wanted = series[0] if name is None and len(series) == 1 else f"{name or 'fields'}.vtkhdf"
    if wanted in series:
        return _open_series(folder / wanted)
    if listed and (frames := _open_npy_files(folder, listed, name)) is not None:
        return frames
    files = sorted({row["file"] for row in listed if row["file"].endswith((".vtkhdf", "_0000.npy"))})
    if files:
        raise ValueError(f"choose one of the outputs in {folder} by its name=; they have: {', '.join(files)}")
    raise ValueError(f"{folder} has no frames; run with --set 'output={{format: vtkhdf, steps: 10}}', or with npy")
