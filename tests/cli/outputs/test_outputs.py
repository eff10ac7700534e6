"""Outputs, as h5py, VTK, NumPy and Pillow see them, and when they are written."""

import json

import h5py
import numpy as np
import pytest
from conftest import Paraiso, rows
from folders import contents
from PIL import Image

LOW, SPACING, CELLS = np.array([1, -2, 10]), np.array([1, 0.5, 2]), np.array([3, 4, 5])
BOX = """
    grid: {cells: [3, 4, 5], domain: [[1, 4], [-2, 0], [10, 20]]}
    parameters: {gain: 1.5}
    fields:
      u: real
      v: vector
      b: {type: vector, at: face}
      corner: {type: real, at: node}
      odd: bool
      psi: complex
      level: {type: real, uniform: true}
    boundary: {all: outflow}
    define: |
      code = x + 10*y + 100*z + 1000*step_count
      doubled = 2*u
      shade = [index[x]/2, index[y]/3, index[z]/4]
    step: |
      u = code + 1000
      v[i] = code + 1000 + i/4
      b[i] = code + 1000 + i/4
      corner = code + 1000
      odd = index[z] % 2 == 1
      psi = complex(x, y)
      level = t
    time_step: 0.25
    run: {steps: 2}
    output:
      - {format: vtkhdf, steps: 1}
      - {format: vtkhdf, name: cut, values: [doubled, b], slice: {y: -0.75}}
      - {format: npy, values: [u, v, b, corner, doubled, level]}
      - {format: npy, name: cut, values: [b], slice: {z: 13}}
      - {format: csv, values: [u, b, psi, level]}
      - {format: png, values: [u, shade], slice: {z: 19}, colormap: gray}
      - {format: png, values: [u], slice: {x: 4}}
    probes:
      values: [doubled, b, corner]
      points: [[2, -1, 14], [1, -2, 20], [3.3, -0.4, 11.7]]
"""


def code(points, step=2):
    return np.tensordot(points, [1, 10, 100], (-1, 0)) + 1000 * step


def positions(staggered=(0, 0, 0)):
    return LOW + SPACING * (np.moveaxis(np.indices(CELLS + staggered), 0, -1) + (1 - np.array(staggered)) / 2)


def by_axis(values):
    return values[..., None] + np.arange(3) / 4


@pytest.fixture(scope="module", params=["1 rank", "3x1x1", "1x1x3", "2x2x1", "reference"])
def out(request, tmp_path_factory, cache):
    paraiso = Paraiso(tmp_path_factory.mktemp("box"), cache)
    how = {"1 rank": [], "reference": ["--backend=reference"]}.get(request.param)
    if how is None:
        how = ["--ranks", np.prod([int(n) for n in request.param.split("x")]), f"--with=split={request.param}"]
    paraiso("run", paraiso.recipe(BOX, "box.yaml"), *how)
    return paraiso.folder / "box.out"


def read_with_vtk(file, step):
    reader = pytest.importorskip("vtkmodules.vtkIOHDF", reason="scripts/test installs VTK").vtkHDFReader()
    reader.SetFileName(str(file))
    reader.UpdateInformation()
    reader.SetStep(step)
    reader.Update()
    return reader, reader.GetOutput()


def cell_centres(image):
    bounds = np.zeros((image.GetNumberOfCells(), 6))
    for cell, each in enumerate(bounds):
        image.GetCellBounds(cell, each)
    return bounds.reshape(-1, 3, 2).mean(2)


def tuples(data, name):
    array = data.GetArray(name)
    return np.array([array.GetTuple(k) for k in range(array.GetNumberOfTuples())]).squeeze()


def test_vtk_finds_each_value_at_its_coordinate(out):
    for step in (1, 2):
        reader, image = read_with_vtk(out / "fields.vtkhdf", step)
        assert (reader.GetNumberOfSteps(), reader.GetTimeValue()) == (3, step / 4)
        centres, cells = cell_centres(image), image.GetCellData()
        assert np.array_equal(tuples(cells, "u"), code(centres, step))
        assert np.array_equal(tuples(cells, "v"), by_axis(code(centres, step)))
        assert np.array_equal(tuples(cells, "b"), by_axis(code(centres, step)))
        assert np.array_equal(tuples(cells, "psi"), centres[:, :2])
        assert np.array_equal(tuples(cells, "odd"), np.isin(centres[:, 2], [13, 17]))
        nodes = [image.GetPoint(k) for k in range(4 * 5 * 6)]
        assert np.array_equal(tuples(image.GetPointData(), "corner"), code(nodes, step))

    _, image = read_with_vtk(out / "cut.vtkhdf", 0)
    assert image.GetBounds() == (1, 4, -1, -0.5, 10, 20)
    assert np.array_equal(tuples(image.GetCellData(), "doubled"), 2 * code(cell_centres(image)))


def test_h5py_finds_them_too_and_the_staggered_entries_as_they_are(out):
    with h5py.File(out / "fields.vtkhdf") as file:
        assert np.array_equal(file["VTKHDF/CellData/u"][2].T, code(positions()))
        for axis, staggered in enumerate(np.eye(3, dtype=int)):
            faces = file[f"staggered/b[{axis}]"]
            assert np.array_equal(faces[2].T, code(positions(staggered)) + axis / 4)
            assert np.array_equal(faces.attrs["Origin"], positions(staggered)[0, 0, 0])
        assert (list(file["step"]), list(file["uniform/level"])) == ([0, 1, 2], [0, 0, 0.25])
        assert (file.attrs["recipe"], list(file["parameters/gain"])) == ("box", [1.5] * 3)
        assert "time_step: 0.25" in file.attrs["recipe_text"]
    with h5py.File(out / "cut.vtkhdf") as file:
        assert np.array_equal(file["frames/doubled"][0].T, 2 * code(positions())[:, 2:3])
        assert np.array_equal(file["VTKHDF/CellData/doubled"], file["frames/doubled"][0])


def test_numpy_finds_them_in_npy_and_csv(out):
    assert np.array_equal(np.load(out / "v_0000.npy"), by_axis(code(positions())))
    assert np.array_equal(np.load(out / "doubled_0000.npy"), 2 * code(positions()))
    assert np.array_equal(np.load(out / "corner_0000.npy"), code(positions((1, 1, 1))))
    assert np.array_equal(np.load(out / "b_0000.npy")[:3, :, :5, 1], code(positions((0, 1, 0))) + 1 / 4)
    assert np.array_equal(np.load(out / "cut-b_0000.npy"), by_axis(code(positions()))[:, :, 1])
    assert np.load(out / "level_0000.npy") == 0.25

    assert (out / "fields_0000.csv").read_text().startswith("x,y,z,u,b[0],b[1],b[2],psi.re,psi.im,level\n")
    table = np.loadtxt(out / "fields_0000.csv", delimiter=",", skiprows=1).reshape(3, 4, 5, -1)
    assert np.array_equal(table[..., :3], positions()) and (table[..., 9] == 0.25).all()
    assert np.array_equal(table[..., 4:7], by_axis(code(positions())))
    made = {"file": "v_0000.npy", "step": "2", "time": "0.5", "recipe": "box", "gain": "1.5"}
    assert made in rows(out / "frames.csv")


def test_pillow_finds_them_with_y_upward(out):
    grey, plane = Image.open(out / "u_0000.png"), code(positions())[:, :, 4]
    assert abs(np.asarray(grey)[::-1, :, 0].T - 255 * (plane - plane.min()) / np.ptp(plane)).max() <= 0.5
    assert (grey.text["Recipe"], grey.text["Step"], grey.text["Time"]) == ("box", "2", "0.5")
    assert json.loads(grey.text["Parameters"]) == {"gain": 1.5}
    assert json.loads(grey.text["Range"]) == [plane.min(), plane.max()]
    assert Image.open(out / "shade_0000.png").getpixel((2, 2)) == (255, 85, 255)
    side = Image.open(out / "output7-u_0000.png")  # viridis runs from #440154 to #fde725
    assert (side.size, side.getpixel((0, 4)), side.getpixel((3, 0))) == ((4, 5), (68, 1, 84), (253, 231, 37))


def test_probes_interpolate_linearly(out):
    log = rows(out / "probes.csv")
    assert [row["step"] for row in log] == ["0", "1", "2"]
    for point, expected in enumerate(code([[2, -1, 14], [1, -2, 20], [3.3, -0.4, 11.7]])):
        found = [float(log[2][f"{name}@{point}"]) for name in ("doubled", "b[0]", "b[2]", "corner")]
        assert found == pytest.approx([2 * expected, expected, expected + 0.5, expected], rel=1e-14)


def test_a_periodic_plane_in_single_precision_closes_at_its_seams(paraiso):
    (paraiso.folder / "points.csv").write_text("id,Y (m),x\n7,0.5,0\n8,0.25,0.5\n")
    recipe = paraiso.recipe("""
        precision: single
        grid: {cells: [4, 2]}
        fields: {n: int, w: {type: real, at: node}}
        boundary: {all: periodic}
        initial: |
          n = index[x] + 10*index[y]
          w = x + 10*y
        output: {format: vtkhdf}
        probes: {values: [n], from: points.csv}
    """)
    for ranks in (["--out=alone"], ["--out=shared", "--ranks=4", "--with=split=2x2"]):
        folder = paraiso.folder / paraiso.json("run", recipe, *ranks)["folder"]
        assert [(row["n@0"], row["n@1"]) for row in rows(folder / "probes.csv")] == [("6.5", "1.5")]
        _, image = read_with_vtk(folder / "fields.vtkhdf", 0)
        nodes = np.array([image.GetPoint(k) for k in range(15)]) % 1
        assert np.array_equal(tuples(image.GetPointData(), "w"), nodes @ [1, 10, 0])
        assert tuples(image.GetCellData(), "n").tolist() == [0, 1, 2, 3, 10, 11, 12, 13]


CLOCK = """
    use: [forward_euler]
    grid: {cells: [5]}
    fields: {u: real}
    equations: d_dt(u) = 1
    time_step: 0.1
    diagnostics: {total: grid_sum(u), ends: "[t, 2*t]"}
    run: {until: 3}
    output:
      - {format: npy, interval: 0.3}
"""


@pytest.mark.parametrize("how", ["--backend=reference", "--with=time_block=1", "--with=time_block=4"])
def test_frames_come_on_time_and_never_change_the_step(paraiso, how):
    assert paraiso.json("run", paraiso.recipe(CLOCK), how)["steps"] == 30
    out = paraiso.folder / "recipe.out"
    assert [int(row["step"]) for row in rows(out / "frames.csv")] == list(range(0, 31, 3))
    assert [np.load(out / f"u_{k:04}.npy")[0] for k in range(11)] == pytest.approx(0.3 * np.arange(11))
    logged = [[float(row[name]) for name in ("time", "total", "ends[1]")] for row in rows(out / "diagnostics.csv")]
    assert np.allclose(logged, np.outer(0.3 * np.arange(11), [1, 5, 2]))

    paraiso(
        "run", "recipe.yaml", how, "--until=0.75", "--set=output={format: npy, interval: 0.25}", "--set=log.steps=2"
    )
    assert [int(row["step"]) for row in rows(out / "frames.csv")] == [0, 3, 5, 8]
    assert [int(row["step"]) for row in rows(out / "diagnostics.csv")] == [0, 2, 3, 4, 5, 6, 8]


def test_the_default_log_is_thinned_only_where_it_would_cost_much(paraiso):
    def logged(*words):
        paraiso("run", "heat", "--cells=8x8x8", "--steps=1000", "--backend=reference", *words)
        return [int(row["step"]) for row in rows(paraiso.folder / "heat.out/diagnostics.csv")]

    assert logged("--set=diagnostics.error=grid_max(u)", "--set=expect=[]") == [*range(0, 1000, 48), 1000]
    assert logged() == [*range(0, 1000, 384), 1000]


def test_a_second_run_moves_the_first_ones_results_aside(paraiso):
    words = ["run", paraiso.recipe(CLOCK + "      - {format: vtkhdf}\n    checkpoint: {steps: 10}"), "--save=end"]
    out = paraiso.folder / "recipe.out"
    assert paraiso(*words).stderr == ""
    first, saved = contents(out), contents(paraiso.folder / "end")
    (out / "notes.txt").write_text("mine")
    assert "recipe.out/previous-1" in paraiso(*words, "--steps=1").stderr
    assert (contents(out / "previous-1"), contents(paraiso.folder / "end/previous-1")) == (first, saved)
    assert (out / "notes.txt").exists() and not (out / "u_0002.npy").exists()


def test_a_run_that_blows_up_keeps_its_outputs_and_its_last_good_checkpoint(paraiso):
    recipe = paraiso.recipe(CLOCK + "    step: u = log(-u) if step_count == 12 else u\n    checkpoint: {steps: 5}")
    assert "'u' is NaN" in paraiso("run", recipe, status=1).stderr
    names = contents(paraiso.folder / "recipe.out")
    assert "u_0004.npy" in names and max(name for name in names if "checkpoint" in name) == "checkpoint-00000010.h5"


def test_a_hostile_name_stays_text(paraiso):
    paraiso("run", paraiso.recipe(CLOCK + """    name: '=1,"../x"'"""), "--out=out")
    assert rows(paraiso.folder / "out/frames.csv")[0]["recipe"] == """'=1,"../x\""""
