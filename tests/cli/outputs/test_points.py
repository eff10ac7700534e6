"""Sources, receivers and tracers: their values, their files, restarts, and libraries."""

import sys
import textwrap

import numpy as np
import pytest
from conftest import rows
from libraries import QUICKLY, build, shell

DRIFT = """
    use: [ssprk2]
    grid: {cells: [18, 24], domain: [[0, 3], [0, 2]]}
    fields: {u: real}
    points:
      motes: {count: 50, fields: {age: real, start: {type: vector, fixed: true}}}
      posts: {positions: [[0.7, 0.4], [2.2, 1.3]], interpolation: cubic}
    boundary: {all: periodic}
    initial: |
      motes.position = [3 * random(), 2 * random()]
      motes.start = motes.position
    equations: |
      d_dt(motes.position) = [1, -2]
      d_dt(motes.age) = 1
      d_dt(u) = deposit(1 + motes.index, motes) + deposit(sin(t), posts)
    time_step: 1/16
    run: {steps: 20}
    output:
      - {format: npy, values: [motes], steps: 10}
      - {format: csv, values: [motes]}
      - {format: vtkhdf, values: [u, motes], steps: 10}
    probes: {values: [u], at: posts}
    checkpoint: {steps: 7}
"""

RAMP = """
    grid: {cells: [12, 10]}
    fields: {u: real}
    boundary: {all: outflow}
    initial: u = x + 2 * y
    step: u += dt * x
    time_step: 0.03
    run: {until: 0.5}
    probes: {values: [u], points: [[0.3, 0.6], [0.99, 0.02]], format: npy, resample: 0.1}
"""


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix in (".npy", ".csv", ".vtp")}


def test_files_hold_tracers_where_the_flow_takes_them(paraiso):
    paraiso("run", paraiso.recipe(DRIFT), "--backend=reference", "--out=out")
    out = paraiso.folder / "out"
    start, end = (np.load(out / f"motes.position_000{frame}.npy") for frame in (0, 2))
    assert end == pytest.approx((start + 1.25 * np.array([1, -2])) % [3, 2], abs=1e-13)
    table = rows(out / "motes_0000.csv")
    assert [[float(row[f"motes.position[{axis}]"]) for axis in (0, 1)] for row in table] == end.tolist()
    assert {float(row["motes.age"]) for row in table} == {1.25}

    reader = pytest.importorskip("vtkmodules.vtkIOXML", reason="scripts/test installs VTK").vtkXMLPolyDataReader()
    from vtkmodules.util.numpy_support import vtk_to_numpy

    reader.SetFileName(str(out / "motes_0002.vtp"))
    reader.Update()
    cloud = reader.GetOutput()
    assert cloud.GetNumberOfVerts() > 0 and vtk_to_numpy(cloud.GetPoints().GetData())[:, :2].tolist() == end.tolist()
    assert vtk_to_numpy(cloud.GetPointData().GetArray("start"))[:, :2].tolist() == start.tolist()


@pytest.mark.parametrize("probes", ["probes.format=csv", "probes={values: [u], at: motes, format: npy, resample: 0.1}"])
def test_a_restart_on_other_ranks_writes_the_files_of_one_run(paraiso, probes):
    words = "run", paraiso.recipe(DRIFT), "--set", probes, "--set=output={format: npy, values: [u, motes], steps: 5}"
    paraiso(*words, "--backend=reference", "--out=whole")
    paraiso(*words, "--ranks=3", "--steps=10", "--out=broken")
    paraiso(*words, "--ranks=2", "--restart", "--out=broken")
    whole, broken = files(paraiso.folder / "whole"), files(paraiso.folder / "broken")
    assert len(whole) > 20 and whole.keys() == broken.keys()
    assert [name for name in whole if whole[name] != broken[name]] == []


def test_probes_are_resampled_to_even_times(paraiso, backend):
    paraiso("run", paraiso.recipe(RAMP), *backend, "--out=out")
    table = np.load(paraiso.folder / "out/probes.npy")
    assert table["time"] == pytest.approx(0.1 * np.arange(6))
    assert table["u"] == pytest.approx(np.outer(1 + table["time"], [0.3, 0.99]) + [1.2, 0.04])
    assert "100,000 rows" in paraiso("run", "recipe.yaml", *backend, "--set=probes.resample=1e-300", status=2).stderr


@pytest.mark.parametrize("geometry", ["spherical", "cylindrical", "polar"])
def test_points_follow_a_curved_and_stretched_grid(solve, geometry):
    end = solve(f"""
        use: [{geometry}]
        grid: {{cells: [12, 9], domain: [[1, 4], [0.5, 1.5]], spacing: [log, uniform]}}
        fields: {{u: real}}
        points:
          posts: {{positions: [[1.01, 0.51], [1.7, 0.8], [3.1, 1.2]]}}
        boundary: {{all: outflow}}
        initial: u = 3 * x - y
        diagnostics:
          total: grid_integral(deposit(1 + posts.index, posts))
          miss: grid_max(abs(sample(u, posts) - 3 * posts.position[0] + posts.position[1]) * (posts.index > 0))
        run: {{steps: 0}}
    """)
    assert end.total == pytest.approx(6, rel=1e-13) and end.miss < 0.01


@pytest.mark.parametrize(
    "setting, complaint",
    [
        ("points.posts={from: posts.csv}", "row 2 (index 1): x = 3.5 is outside the domain"),
        ("points.posts.positions=[[1, 1], [1, 1], [1, -0.1]]", "row 3 (index 2): y = -0.1 is outside the domain"),
        ("probes={values: [u], from: posts.csv}", "row 2 (index 1): x = 3.5 is outside the domain"),
        ("output={format: npy, values: [motes], slice: {x: 1}}", "only points"),
        ("probes.at=post", "'posts'"),
        ("step=u = u + motes.age", "sample"),
        ("step=motes.age = posts.index", "two sets of points"),
        ("step=motes.age = x", "position"),
        ("step=motes.agee = 1", "'age'"),
        ("points.posts.interpolation=quintic", "sinc"),
    ],
)
def test_a_mistake_is_named(paraiso, setting, complaint):
    (paraiso.folder / "posts.csv").write_text("x,y\n1,1\n3.5,1\n")
    walls = "--set=boundary.all=outflow"
    assert complaint in paraiso("run", paraiso.recipe(DRIFT), walls, "--set", setting, status=2).stderr


def test_initial_may_place_a_point_on_a_wall_but_not_beyond(paraiso, backend):
    words = "run", paraiso.recipe(DRIFT), *backend, "--set=boundary.all=outflow", "--steps=0", "--set=output=", "--set"
    refused = paraiso(*words, "initial=motes.position = [motes.index / 10, 1]", status=1).stderr
    assert "index 31" in refused and "its x is outside the domain" in refused
    paraiso(*words, "initial=motes.position = [3 + 1e-15, 1]", "--save=placed")
    assert np.load(paraiso.folder / "placed/motes.inside.npy").all()


def test_a_library_sets_and_reads_points_and_returns_traces(paraiso):
    paraiso("run", paraiso.recipe(DRIFT, "drift.yaml"), "--backend=reference", "--set=probes.format=npy", "--out=out")
    paraiso("generate", "drift.yaml", "--threads=2", "--out=drift")
    build(paraiso.folder / "drift", QUICKLY)
    script = """
        import numpy as np
        import drift
        solver = drift.Solver(threads=2)
        solver.record_probes()
        solver.step(20)
        wanted = np.load("../out/probes.npy")
        assert np.array_equal(solver.field("probes.u"), wanted["u"]) and wanted["u"].any()
        assert np.array_equal(solver.field("probes.time"), wanted["time"])
        assert np.array_equal(solver.field("motes.position"), np.load("../out/motes.position_0002.npy"))
        solver.set_field("motes.position", np.full((50, 2), 0.5))
        solver.step(2)
        print(np.unique(solver.field("motes.position"), axis=0).tolist())
    """
    assert shell(sys.executable, "-c", textwrap.dedent(script), cwd=paraiso.folder / "drift") == "[[0.625, 0.25]]\n"
