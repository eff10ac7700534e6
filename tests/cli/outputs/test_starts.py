"""Runs that start at another time, from another run, or from an HDF5 file."""

import json

import h5py
import netCDF4
import numpy as np
import pytest
from conftest import FULL, rows

REFERENCE = "--backend=reference"
PLACES = """
grid: {cells: [12, 6], domain: [[0, 2], [0, 1]]}
fields:
  u: real
  n: int
  node: {type: real, at: node}
  strip: {type: real, axes: [y]}
  level: {type: real, uniform: true}
points: {marks: {count: 3}}
boundary: {all: periodic}
initial: |
  u = 2 + sin(pi*x)
  n = int(x > 1)
  node = 2 + sin(pi*x) * cos(2*pi*y)
  strip = y
  level = 3
  marks.position = [random() for i]
step: level += 1
time_step: 0.5
run: {steps: 2}
checkpoint: {steps: 1}
"""
LOADED = "grid: {cells: [4, 4]}\nfields: {u: {type: %s, from: '%s'}}\n"
SQUARE = np.arange(16.0).reshape(4, 4)


def divergence(field):
    return sum((np.roll(field[..., axis], -1, axis) - field[..., axis]) * field.shape[axis] for axis in (0, 1))


@pytest.mark.parametrize("cells, more", [("32x32", ["--ranks=3"]), ("48x8", [])] + FULL * [("8x8", ["--ranks=2"])])
def test_orszag_tang_keeps_its_sums_its_divergence_and_its_time(solve, cells, more):
    old = solve("orszag_tang", "--cells=16x16", "--until=0.1", "--restart", "--out=old", "--set=output=[]")
    words = ["orszag_tang", f"--cells={cells}", "--start-from=old", "--steps=0", "--set=output=[]"]
    new = solve(*words)
    assert new.time == old.time == 0.1 and np.ptp(old.rho) > 0.01
    for name in ("rho", "mom", "energy", "B"):
        assert getattr(new, name).mean((0, 1)) == pytest.approx(getattr(old, name).mean((0, 1)), abs=1e-15)
    assert np.abs(divergence(new.B)).max() < 1e-13
    if more:
        assert solve(*words, *more, backend="openmp").B.tobytes() == new.B.tobytes()


def test_a_curved_grid_keeps_its_mass_and_its_divergence(solve):
    recipe = """
        use: [spherical, mhd, constrained_transport, plm, hll, vl2]
        grid: {cells: [6, 4, 4], domain: [[1, 3], [0.5, 2], [0, 2*pi]], spacing: [log, uniform, uniform]}
        boundary: {all: outflow, z: periodic}
        initial: |
          state = conserved({rho: 2 + sin(x + y + z), v: [0.1, 0, 0.1*x], p: 3, B: [1 / x^2, 0, sin(y) / 3]})
        diagnostics: {mass: grid_integral(rho), worst: grid_max(abs(div_B))}
        """
    old = solve(recipe, "--steps=3", "--restart", "--out=old")
    for cells in ("18x8x8", "3x12x2"):
        new = solve(recipe, "--steps=0", "--start-from=old", f"--cells={cells}")
        assert new.mass == pytest.approx(old.mass, rel=1e-14) and new.worst < old.worst + 1e-13 < 1e-12


def test_each_kind_of_field_comes_along(solve):
    old = solve(PLACES, "--out=old")
    more = PLACES.replace("  n: int", "  n: int\n  born: real").replace("  level = 3", "  level = 3\n  born = t")
    same = solve(more, "--start-from=old/checkpoint-00000002.h5", "--steps=0")
    assert (same.u == old.u).all() and (same.born == 1).all() and same.level == 5
    assert (getattr(same, "marks.position") == getattr(old, "marks.position")).all()
    fine = solve(PLACES, "--start-from=old", "--cells=36x12", "--steps=1")
    assert (
        fine.time == 1.5
        and (fine.n == old.n.repeat(3, 0).repeat(2, 1)).all()
        and (fine.node[::3, ::2] == old.node).all()
    )
    # Even shares would be off by pi/18.
    assert np.abs(fine.u[:, 0] - 2 - np.sin(np.pi * (np.arange(36) + 0.5) / 18)).max() < np.pi / 36
    coarse = solve(PLACES, "--start-from=old", "--cells=4x3", "--steps=0", "--set=precision=single")
    assert coarse.node.mean() == pytest.approx(2) and coarse.strip == pytest.approx([1 / 6, 1 / 2, 5 / 6])


def test_slopes_give_way_where_they_would_spoil_the_state(paraiso, solve):
    cold = """
        use: [euler, godunov, plm, hllc, vl2]
        grid: {cells: [8]}
        boundary: {all: outflow}
        initial: |
          state = conserved({rho: 1, v: [10*x], p: 1e-6})
        """
    solve(cold, "--steps=0", "--restart", "--out=old")
    new = solve(cold, "--steps=0", "--start-from=old", "--cells=16")
    assert (new.energy - new.mom[:, 0] ** 2 / 2 > 0).all()


def test_a_start_that_does_not_fit_is_refused(paraiso):
    run = ["run", paraiso.recipe(PLACES), REFERENCE]
    paraiso(*run, "--out=old")
    for option, words in [
        ("--cells=18x6", "whole factor"),
        ("--set=grid.domain=[[0, 1], [0, 1]]", "the domain along x is [0, 2] in the checkpoint"),
        ("--set=marks.count=4".replace("marks.", "points.marks."), "for 3 points"),
        ("--until=0.5", "give a later --until"),
    ]:
        assert words in paraiso(*run, "--start-from=old", option, status=2).stderr
    assert "has no checkpoint" in paraiso(*run, "--start-from=.", status=2).stderr
    with h5py.File(paraiso.folder / "old/checkpoint-00000002.h5", "r+") as file:
        file["fields/u"][0, 0] = 7
    done = paraiso(*run, "--start-from=old", "--out=old", "--steps=0")
    assert "do not match their checksum" in done.stderr and "at t = 0.5" in done.stderr
    assert (paraiso.folder / "old/previous-1/checkpoint-00000001.h5").exists()
    assert json.loads((paraiso.folder / "old/run.json").read_text())["legs"][0]["started_from"]["step"] == 1


def test_frames_come_at_exactly_their_times(paraiso, backend):
    recipe = paraiso.recipe("""
        use: [forward_euler]
        grid: {cells: [4]}
        fields: {u: real}
        initial: u = t
        equations: d_dt(u) = 1
        time_step: 0.1
        run: {start: -1, until: 0.5}
        output: {format: npy, times: [0.25, -1, -0.2, 7]}
        """)
    done = paraiso("run", recipe, *backend, "--restart", "--until=0")
    assert "before the frame at 0.25" in done.stderr
    paraiso("run", recipe, *backend, "--restart")
    listed = rows(paraiso.folder / "recipe.out/frames.csv")
    assert [float(row["time"]) for row in listed] == [-1, -0.2, 0.25]
    assert [np.load(paraiso.folder / "recipe.out" / row["file"])[0] for row in listed] == pytest.approx(
        [-1, -0.2, 0.25]
    )
    assert (
        "needs a recipe with 'equations'"
        in paraiso("check", "life", "--set=output={format: npy, times: 1}", status=2).stderr
    )


def test_hdf5_arrays_are_read_as_they_lie(paraiso, solve):
    with h5py.File(paraiso.folder / "data.h5", "w") as file:
        file.create_dataset("in/u", data=SQUARE.astype(">f4"), compression="gzip")
        file["wave"], file["mask"], file["words"], file["alias"] = (
            SQUARE * 1j,
            SQUARE > 5,
            "text",
            h5py.SoftLink("/in/u"),
        )
    assert (solve(LOADED % ("real", "data.h5:/in/u"), "--ranks=2", backend="openmp").u == SQUARE).all()
    assert (solve(LOADED % ("real", "data.h5:alias")).u == SQUARE).all()
    assert (solve(LOADED % ("complex", "data.h5:wave")).u == SQUARE * 1j).all()
    assert (solve(LOADED % ("bool", "data.h5:mask")).u == (SQUARE > 5)).all()
    table = "grid: {cells: 1}\ntables: {T: {from: 'data.h5:in/u'}}\ndiagnostics: {entry: 'at(T, 1, 2)'}"
    assert solve(table).entry == 6
    for source, words in [
        ("data.h5", "it has: /alias, /in/u"),
        ("data.h5:v", "has no array 'v'"),
        ("data.h5:words", "no numbers"),
    ]:
        assert words in paraiso("check", paraiso.recipe(LOADED % ("real", source)), status=2).stderr


def test_netcdf_is_read_by_its_conventions(paraiso, solve):
    for name, kind in (("map.nc", "NETCDF4"), ("old.nc", "NETCDF3_CLASSIC")):
        with netCDF4.Dataset(paraiso.folder / name, "w", format=kind) as file:
            for dimension, values in {"time": [0, 1], "lat": [3, 2, 1, 0], "lon": [0, 1, 2, 3]}.items():
                file.createDimension(dimension, len(values))
                file.createVariable(dimension, "f8", dimension)[:] = values
            packed = file.createVariable("height", "i2", ("time", "lat", "lon"), fill_value=-99)
            packed.scale_factor, packed.add_offset = 0.5, 3.0
            packed[:] = [0 * SQUARE, SQUARE.T[::-1]]
            file.createVariable("gappy", "f4", ("lat", "lon"), fill_value=-99)[:] = np.ma.masked_equal(SQUARE, 6)
    assert (solve(LOADED % ("real", "map.nc:height"), "--ranks=2", backend="openmp").u == SQUARE).all()
    for source, words in [("map.nc:gappy", "NaN at entry [1, 2]"), ("old.nc:height", "nccopy")]:
        assert words in paraiso("check", paraiso.recipe(LOADED % ("real", source)), status=2).stderr


@pytest.mark.parametrize(
    "key", ["output={format: vtkhdf, steps: 1}", "output={format: npy, steps: 1}", "checkpoint={steps: 2}"]
)
def test_a_modules_fields_come_from_a_runs_last_frame(paraiso, solve, key):
    box = "use: [mhd, constrained_transport, plm, hll, vl2]\ngrid: {cells: [6, 4]}\nboundary: {all: outflow}\n"
    start = "initial: |\n  state = conserved({rho: 1 + x*y, v: [y, 0], p: 1 + x, B: [y, x^2]})\n"
    old = solve(box + start, "--steps=2", "--out=old.out", f"--set={key}")
    names = ("rho", "mom", "energy", "B")
    new = solve(box + "fields:\n" + "".join(f"  {name}: {{from: 'old.out:{name}'}}\n" for name in names))
    assert all((getattr(new, name) == getattr(old, name)).all() for name in names)
    assert "no frame of 'heat'" in paraiso("check", paraiso.recipe(LOADED % ("real", "old.out:heat")), status=2).stderr
    assert (
        "needs the key 'type'"
        in paraiso("check", paraiso.recipe(box + "fields: {q: {from: 'old.out:rho'}}"), status=2).stderr
    )


def test_any_well_formed_hdf5_file_is_read_or_refused(paraiso):
    dice = np.random.default_rng(1)

    def pick(*choices):
        return choices[dice.integers(len(choices))]

    statuses = set()
    for _ in range(1000 if FULL else 40):
        shape = pick((4, 4), (4, 4), (2, 4, 4), (4, 4, 1), (), (0, 4), (16,), (1,) * 9)
        with h5py.File(paraiso.folder / "data.h5", "w") as file:
            array = file.create_dataset("u", data=np.ones(shape, pick("f8", ">f4", "f2", "u8", "i1", "?", "c8", "S3")))
            for name in ("scale_factor", "add_offset", "_FillValue", "missing_value"):
                if dice.random() < 0.2:
                    array.attrs[name] = pick(2, np.nan, "text", [1, 2], np.zeros(0), h5py.Empty("f8"))
            for number, dimension in enumerate(array.dims):
                name = pick("x", "y", "time", "lat", "other", None)
                if name and name not in file:
                    length = shape[number]
                    file[name] = pick(-np.arange(length), np.ones((2, 2)), np.zeros(0), np.array([b"a"] * length, "S1"))
                    file[name].make_scale()
                    dimension.attach_scale(file[name])
            if dice.random() < 0.1:
                pick(lambda: file.create_group("VTKHDF/Steps"), lambda: file.attrs.create("header_checksum", 1))()
            if dice.random() < 0.1:
                file["other_link"] = pick(h5py.SoftLink("/nowhere"), h5py.SoftLink("/other_link"), file["/"])
        recipe = paraiso.recipe(LOADED % (pick("real", "int", "complex"), "data.h5:/u"))
        with paraiso.start("run", recipe, REFERENCE, "--save=fields") as process:
            said = process.communicate(timeout=60)[1]
        assert process.returncode == 0 or (process.returncode == 2 and "data.h5" in said), said
        statuses.add(process.returncode)
    assert statuses == {0, 2}
