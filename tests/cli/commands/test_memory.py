"""Skewed tiles, updates in place and the folded layout: what they save, and that nobody else can tell."""

import importlib
import re
import sys

import numpy as np
import pytest
from conftest import ROOT
from libraries import QUICKLY, build

BENCHMARKS = ROOT / "benchmarks/recipes"
IN_PLACE = ["--with=skew=2", "--with=in_place=true", "--with=time_block=3", "--with=tile=0x5x20"]
FOLDED = ["--with=layout=folded"]
PLANS = pytest.mark.parametrize("plan", [IN_PLACE, FOLDED], ids=["in_place", "folded"])
# Two axes are periodic, and one has walls.
DUCT = """
    grid: {cells: [9, 14, 41]}
    fields: {u: real}
    boundary: {x: periodic, y: dirichlet(1), z: periodic}
    initial: u = sin(7*x + 3*y) + z^2
    step: u += sum(u@(i+1) - 2*u + u@(i-1) for i) / 8 + (u@(z-2) - u) / 16
"""


@pytest.mark.parametrize("name, cells, values", [("heat3d", 256, 1), ("lattice_boltzmann", 96, 19)])
def test_in_place_holds_one_copy_of_the_fields(paraiso, name, cells, values):
    words = ["run", BENCHMARKS / f"{name}.yaml", "--steps=8", "--threads=2", "--set=expect=[]"]
    words += ["--with=skew=4", "--with=time_block=4", "--with=tile=0x0x48", "--with=unroll=1x1x1"]
    words += ["--with=chain=0", "--with=lookahead=0", "--with=shuffle=false"]
    one_copy = values * 8 * cells**3
    small = paraiso.peak_bytes(*words, "--set=grid.cells=[16, 16, 16]")
    assert 0.8 * one_copy < paraiso.peak_bytes(*words, f"--set=grid.cells={[cells] * 3}") - small < 1.5 * one_copy


@pytest.mark.parametrize("name", ["heat3d", "heat_walls", "lattice_boltzmann", "lattice_channel"])
def test_skewed_tiles_keep_64_threads_busy(paraiso, name):
    words = ["--cells=512x512x512", "--threads=64", "--with=in_place=true"]
    shown = paraiso("show", BENCHMARKS / f"{name}.yaml", "--stage=passes", *words).stdout
    assert float(re.search(r"leave 64 threads idle for ([\d.]+)%", shown)[1]) < 15


def test_a_single_tile_leaves_all_threads_but_one_idle(paraiso):
    words = ["--threads=4", "--with=skew=1", "--with=tile=0x0x0", "--with=time_block=2"]
    assert "idle for 75.0%" in paraiso("show", paraiso.recipe(DUCT), "--stage=passes", *words).stdout


def field_after(paraiso, steps, *words):
    paraiso("run", paraiso.recipe(DUCT), f"--steps={steps}", "--save=end", *words)
    return np.load(paraiso.folder / "end/u.npy")


@PLANS
def test_frames_and_checkpoints_show_no_drift(paraiso, plan):
    wanted = {steps: field_after(paraiso, steps, "--backend=reference") for steps in (7, 50)}
    words = ["--set=output={format: npy, steps: 7}", "--set=checkpoint={steps: 7}", "--out=run"]
    assert np.array_equal(field_after(paraiso, 14, *plan, *words), field_after(paraiso, 14, "--backend=reference"))
    frames = sorted((paraiso.folder / "run").rglob("*u*.npy"))
    assert np.array_equal(np.load(frames[1]), wanted[7])
    assert np.array_equal(field_after(paraiso, 50, *plan, *words, "--restart"), wanted[50])


@PLANS
def test_a_caller_reads_and_sets_a_field_between_steps(paraiso, plan, request):
    name = f"duct_{request.node.callspec.id}"
    paraiso("generate", paraiso.recipe(DUCT, f"{name}.yaml"), "--out=library", *plan)
    build(paraiso.folder / "library", QUICKLY)
    sys.path.append(str(paraiso.folder / "library"))
    with importlib.import_module(name).Solver() as solver:
        solver.initialize()
        solver.step(7)
        middle = solver.field("u")
        solver.step(4)
        solver.set_field("u", middle)
        solver.step(5)
        assert np.array_equal(solver.field("u"), field_after(paraiso, 12, "--backend=reference"))


@pytest.mark.parametrize(
    "knobs, message",
    [
        ("in_place=true skew=0", "in_place needs a skew"),
        ("skew=2 tile=4x0x0", "skew keeps rows whole"),
        ("skew=2 stream=true", "stream cannot apply with skew"),
        ("layout=folded time_block=2", "layout=folded takes one stage in a pass"),
        ("layout=folded shuffle=true", "shuffle cannot apply"),
    ],
)
def test_knobs_that_exclude_each_other_are_refused(paraiso, knobs, message):
    words = [f"--with={knob}" for knob in knobs.split()]
    assert message in paraiso("show", paraiso.recipe(DUCT), "--stage=plan", *words, status=2).stderr


def test_a_plan_file_that_streams_keeps_its_overlapped_tiles(paraiso):
    (paraiso.folder / "plan.yaml").write_text("version: 1\ntile: 0x32x0\ntime_block: 4\nstream: true\n")
    shown = paraiso("show", BENCHMARKS / "heat3d.yaml", "--stage=passes", "--plan=plan.yaml").stdout
    assert "1x12x1 tiles" in shown
