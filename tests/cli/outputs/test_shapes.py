"""What a run reads and writes of profiles, and of stretched and curved grids."""

import numpy as np
import pytest
from conftest import rows
from gpu.test_gpu_conformance import saved

RANKS = pytest.mark.parametrize("ranks", ["--ranks=1", "--ranks=2"])
PROFILES = """
grid: {cells: [6, 4, 5], domain: [[1, 64], [0, 4], [0, 5]], spacing: [log, uniform, uniform]}
fields:
  u: real
  total: {type: vector, axes: [x, z]}
  given: {type: real, axes: [z], from: given.csv}
boundary: {all: outflow}
define: |
  column = grid_sum(u, X, Y)
initial: u = x + 10*y + given
step: total += [grid_max(u, Y), 1, z]
run: {steps: 3}
checkpoint: {steps: 1}
output:
  - {format: npy, values: [column, total]}
  - {format: npy, name: cut, values: [total], slice: {x: 5, y: 3}}
  - {format: csv, name: along, values: [column, given]}
  - {format: csv, name: whole, values: [column, u]}
probes: {values: [u, column], points: [[1.1, 2, 2.5], [20, 1, 3.5], [64, 4, 0.5]]}
"""
X, Y, Z = 2 ** (np.arange(6) + 0.5), np.arange(4) + 0.5, np.arange(5) + 0.5
GIVEN = np.array([300, 100, 400, 200, 500])
COLUMN = 4 * X.sum() + 60 * Y.sum() + 24 * GIVEN


@pytest.fixture
def profiles(paraiso):
    np.savetxt(paraiso.folder / "given.csv", GIVEN)
    return paraiso.recipe(PROFILES)


def columns(file):
    table = rows(file)
    return {name: np.array([float(row[name]) for row in table]) for name in table[0]}


@RANKS
def test_files_drop_the_axes_that_a_profile_lacks(paraiso, profiles, ranks):
    paraiso("run", profiles, ranks, "--out=out")
    out = paraiso.folder / "out"
    assert np.load(out / "column_0000.npy") == pytest.approx(COLUMN)
    total = 3 * np.stack(np.broadcast_arrays(np.add.outer(X + 35, GIVEN), 1, Z), axis=-1)
    assert np.load(out / "total_0000.npy") == pytest.approx(total)
    assert np.load(out / "cut-total_0000.npy") == pytest.approx(total[2])
    along = columns(out / "along_0000.csv")
    assert list(along) == ["z", "column", "given"] and along["column"] == pytest.approx(COLUMN)
    whole = columns(out / "whole_0000.csv")
    assert whole["x"] == pytest.approx(np.repeat(X, 20)) and whole["column"] == pytest.approx(np.tile(COLUMN, 24))
    last = [values[-1] for values in columns(out / "probes.csv").values()][2:]
    assert last == pytest.approx([421.1, 230, 404, *COLUMN[[2, 3, 0]]])


def test_a_restart_keeps_profiles_and_refuses_another_spacing(paraiso, profiles):
    paraiso("run", profiles, "--out=whole", "--save=wanted")
    paraiso("run", profiles, "--out=out", "--steps=2", "--ranks=2")
    even = "--set=grid.spacing=[uniform, uniform, uniform]"
    assert "the spacing along x" in paraiso("run", profiles, "--out=out", "--restart", even, status=2).stderr
    paraiso("run", profiles, "--out=out", "--restart", "--save=got")
    assert saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}


@pytest.mark.parametrize(
    "geometry, cells, domain, measure, size",
    [
        ("polar", "8, 200", "[1, 2], [0, 2*pi]", "Area", 3 * np.pi),
        ("spherical", "4, 200", "[1, 2], [0, pi]", "Area", 1.5 * np.pi),
        ("spherical", "3, 90, 90", "[1, 2], [0, pi], [0, 2*pi]", "Volume", 28 / 3 * np.pi),
        ("cylindrical", "3, 2, 120", "[1, 2], [0, 3], [0, 2*pi]", "Volume", 9 * np.pi),
        ("grid_geometry", "9", "[1, 2]", "Length", 1),
    ],
)
@pytest.mark.parametrize("steps", [0, 11])
def test_vtk_sees_the_grids_shape(paraiso, geometry, cells, domain, measure, size, steps):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
    from vtkmodules.vtkIOHDF import vtkHDFReader

    axes = cells.count(",") + 1
    file = paraiso.recipe(f"""
    use: [{geometry}]
    grid: {{cells: [{cells}], domain: [{domain}], spacing: [{", ".join(["log", "uniform", "uniform"][:axes])}]}}
    fields: {{corner: {{type: "real[3]", at: node}}}}
    boundary: {{all: outflow}}
    define: |
      centre = cartesian + t
      mean = grid_mean(x + t, X)
    initial: corner = cartesian
    checkpoint: {{steps: 5}}
    output: {{format: vtkhdf, values: [centre, corner, mean], steps: 1}}
    """)
    words = ["run", file, "--backend=reference", "--out=out"]
    paraiso(*words, f"--steps={steps // 2}")
    paraiso(*words, f"--steps={steps}", "--restart")
    reader = vtkHDFReader()
    reader.SetFileName(str(paraiso.folder / "out/fields.vtkhdf"))
    reader.UpdateInformation()
    reader.UpdateTimeStep(steps)
    mesh = reader.GetOutput()
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(mesh)
    sizes.Update()
    assert vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray(measure)).sum() == pytest.approx(size, rel=2e-3)
    points = vtk_to_numpy(mesh.GetPoints().GetData())
    assert vtk_to_numpy(mesh.GetPointData().GetArray("corner")) == pytest.approx(points)
    middles = points[vtk_to_numpy(mesh.GetCells().GetConnectivityArray())].reshape(-1, 2**axes, 3).mean(axis=1)
    assert vtk_to_numpy(mesh.GetCellData().GetArray("centre")) == pytest.approx(middles + steps, abs=0.02)
