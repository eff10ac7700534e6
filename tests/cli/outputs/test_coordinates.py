"""Outputs know where their values lie: for xarray, h5py and annotated pictures."""

import h5py
import numpy as np
import paraiso as package
import pytest
import xarray
from PIL import Image

BOX = """
grid: {cells: [6, 4, 3], domain: [[1, 64], [0, 2], [0, 3]], spacing: [log, uniform, uniform]}
fields:
  u: real
  v: vector
  B: {type: vector, at: face}
  corner: {type: real, at: node}
  level: {type: real, uniform: true}
boundary: {all: neumann(0), y: periodic}
initial: |
  u = x + 100*y + 1000*z
  v = position
  B = position
  corner = x
step: |
  u += 1
  level += 2
time_step: 0.5
run: {steps: 2}
"""
FACES = 2.0 ** np.arange(7)
DISC = """
use: [polar]
grid: {cells: [8, 32], domain: [[1, 2], [0, 2*pi]]}
fields: {u: real}
boundary: {y: periodic}
initial: u = 1 if y < pi/2 else 0
output: {format: png, annotate: true, colormap: viridis}
"""


def run(paraiso, output, *words):
    paraiso("run", paraiso.recipe(BOX), "--backend=reference", f"--set=output={output}", *words)
    return paraiso.folder / "recipe.out"


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.parametrize("steps", [0, 2])
def test_plain_xarray_and_h5py_get_the_coordinates(paraiso, engine, steps):
    file = run(paraiso, "{format: vtkhdf, steps: 1}", f"--steps={steps}") / "fields.vtkhdf"
    with xarray.open_dataset(file, group="frames", engine=engine) as frames:
        assert frames.u.dims == ("time", "z", "y", "x") and list(frames.time) == [0, 0.5, 1][: steps + 1]
        assert abs(frames.u - (frames.x + 100 * frames.y + 1000 * frames.z + 2 * frames.time)).max() < 1e-12
        assert frames.x_face.values == pytest.approx(FACES)
    with h5py.File(file) as opened:
        assert opened["staggered/B[0]"].dims[3][0][:] == pytest.approx(FACES)


@pytest.mark.parametrize("kind", ["vtkhdf", "npy"])
def test_open_gives_lazy_frames_in_the_order_of_fields(paraiso, kind):
    folder = run(
        paraiso,
        f"[{{format: {kind}, steps: 1}}, {{format: {kind}, name: cut, values: u, slice: {{y: 1.1}}}}]",
        "--save=last",
    )
    with package.open(folder) as frames:
        assert not frames.u.variable._in_memory
        assert frames.v.dims == ("time", "x", "y", "z", "component3") and list(frames.level) == [0, 2, 4]
        assert (frames.v[-1].values == np.load(paraiso.folder / "last/v.npy")).all()
        assert (frames.u[1:, ::-2, 1].values == frames.u.values[1:, ::-2, 1]).all()
        assert abs(frames.u - (frames.x + 100 * frames.y + 1000 * frames.z + 2 * frames.time)).max() < 1e-12
        assert frames.corner.x_face.values == pytest.approx(FACES)
        assert (package.open(folder, "cut").u[0].values == frames.u[-1].sel(y=1.25).values).all()
    with pytest.raises(ValueError, match="has no frames"):
        package.open(paraiso.folder)


def test_a_log_scale_spreads_the_decades_evenly(paraiso):
    recipe = "grid: {cells: [5, 1]}\nfields: {u: real}\ninitial: u = 10^(5*x - 0.5) if x > 0.2 else -1\n"
    paraiso("run", paraiso.recipe(recipe + "output: {format: png, scale: log, colormap: gray}"), "--backend=reference")
    assert list(np.array(Image.open(paraiso.folder / "recipe.out/u_0000.png"))[0, :, 0]) == [0, 0, 85, 170, 255]


def test_an_annotated_disc_has_its_true_shape_on_any_ranks(paraiso):
    paraiso("run", paraiso.recipe(DISC), "--backend=reference")
    paraiso("run", "recipe.yaml", "--ranks=2", "--out=ranks")
    picture = np.array(Image.open(paraiso.folder / "recipe.out/u_0000.png"))[:, :760].astype(int)
    assert (np.array(Image.open(paraiso.folder / "ranks/u_0000.png"))[:, :760] == picture).all()
    high, low = ((abs(picture - colour) < 8).all(2) for colour in ([253, 231, 37], [68, 1, 84]))
    down, across = np.nonzero(high | low)
    radius = np.ptp(across) / 2
    assert np.ptp(down) == pytest.approx(2 * radius, abs=2) and len(down) == pytest.approx(
        0.75 * np.pi * radius**2, rel=0.02
    )
    assert high[: int(down.mean()), int(across.mean()) :].sum() == pytest.approx(len(down) / 4, rel=0.02)
