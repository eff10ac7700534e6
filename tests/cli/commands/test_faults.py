"""Kinds of fault that users of stencil compilers, solvers and tuners report. Those that are not here:

Ghosts left unset: test_files.py, test_a_nine_point_stencil_equals_a_padded_array.
Thin parts: test_ranks.py, test_thin_parts_narrow_the_plan_or_are_refused_by_axis.
Fusion breaks a dependency: test_commands.py, test_time_blocks_land_on_the_right_step.
Literals in the wrong width: schedule/, Code.KeepsEveryDigitOfALiteralInTheKernelsOwnWidth.
32-bit overflow: test_commands.py, test_check_needs_no_compiler_and_counts_in_64_bits; and each test named
    *BeyondTwoGibibytes, in data/ and ranks/.
Lost NaN: test_commands.py, test_a_lost_nan_names_the_field_the_step_and_the_cell.
Slow subnormals: plans/, Subnormals.AreFlushedInEveryThreadAndTheCallersModeIsRestored.
Sums in single precision: test_commands.py, test_uniforms_and_single_precision_sum_exactly.
Restart differs: test_restart.py.
Tuner misled: tuner/, Examiner.RejectsWrongPlansAndSurvivesBrokenOnes and Search.KeepsTheStartAndReportsATie*.
Stale or torn cache: test_cache.py.
YAML misread: dsl/, YamlTraps.*; and test_typing.py.
Output transposed: test_outputs.py.
"""

import re

import numpy as np
import pytest
from conftest import rows

RAMP = """
    grid: {cells: [10]}
    fields: {u: real}
    boundary: {all: periodic}
    initial: u = index[x] + 10 * index[y]
    step: u = u@(x-1, y-1) + u@(x+1)
    run: {steps: 3}
"""


def saved(paraiso, recipe, *words):
    paraiso("run", paraiso.recipe(recipe), "--save=saved", *words)
    return np.load(paraiso.folder / "saved/u.npy")


def ramp(width, height, steps=3):
    u = np.add.outer(np.arange(width), 10 * np.arange(height))
    for _ in range(steps):
        u = np.roll(u, (1, 1), (0, 1)) + np.roll(u, -1, 0)
    return u


@pytest.mark.parametrize("width", [1, 5, 7, 9])
def test_tails_of_vectors_and_tiles(paraiso, width):
    assert np.array_equal(saved(paraiso, RAMP, f"--cells={width}x3", "--with=tile=64x64"), ramp(width, 3))


def test_uneven_parts(paraiso):
    assert np.array_equal(saved(paraiso, RAMP, "--cells=10x1", "--ranks=3"), ramp(10, 1))


def test_many_thin_tiles_along_a_long_axis_take_little_memory(paraiso):
    paraiso.launcher = ["prlimit", "--data=1000000000"]
    words = ["--cells=3x100000", "--steps=16", "--with=tile=0x16", "--with=time_block=8", "--threads=2"]
    assert np.array_equal(saved(paraiso, RAMP, *words), ramp(3, 100000, 16))


def test_a_slice_in_one_rank_and_a_probe_on_the_corner_of_four(paraiso):
    recipe = paraiso.recipe("""
        grid: {cells: [8, 8]}
        fields: {u: real}
        initial: u = x + 10*y
        output: {format: npy, slice: {x: 0.8, y: 0.8}}
        probes: {values: [u], points: [[0.5, 0.5], [0.125, 0.875]]}
    """)
    paraiso("run", recipe, "--ranks=4", "--with=split=2x2")
    assert np.load(paraiso.folder / "recipe.out/u_0000.npy") == 11 * 6.5 / 8
    probed = rows(paraiso.folder / "recipe.out/probes.csv")[0]
    assert (float(probed["u@0"]), float(probed["u@1"])) == (5.5, 8.875)


def test_a_second_difference_at_faces_and_the_last_faces_ghosts(paraiso, backend):
    recipe = """
        grid: {cells: [4, 2]}
        fields: {f: {type: real, at: [x]}}
        boundary: {x: x^2, y: mirror}
        initial: f = x^2
        output: {format: npy, values: [second]}
        define: second = (f@(x+1, y-1) - 2*f@(y+1) + f@(x-1)) / dx[x]^2
    """
    paraiso("run", paraiso.recipe(recipe), *backend)
    assert np.load(paraiso.folder / "recipe.out/second_0000.npy").tolist() == [[2, 2]] * 5


@pytest.mark.parametrize("backend", ["reference", "openmp", "cuda-emulated"])
def test_operators_and_awkward_names_mean_the_same_everywhere(paraiso, backend):
    recipe = paraiso.recipe(
        """
        grid: {cells: [3]}
        constants: {one: 1, two: 2}
        parameters: {E: {type: int, value: 1}, y1: {type: int, value: 2}}
        fields: {do: int, double: int, blockIdx: "real[4]", ρ: real}
        define: |
          def results(a, b):
              return [a/b, -a % b, (-b)^3, -b^2]
        initial: |
          do = 1
          double = 2
        step: |
          blockIdx = results(do, double)
          ρ = 010
        diagnostics: {fixed: "results(one, two)", given: "results(E, y1)", grid: grid_max(blockIdx), ten: grid_min(ρ)}
        run: {steps: 1}
        """,
        "2d-wave.yaml",
    )
    right = [0.5, 1, -8, -4]
    found = paraiso.json("run", recipe, "--backend", backend)["diagnostics"]
    assert found == {"fixed": right, "given": right, "grid": right, "ten": 10}


def test_noise_is_the_same_on_any_ranks(paraiso):
    recipe = "grid: {cells: [9, 7]}\nfields: {u: real}\nstep: u += random()\nrun: {steps: 2, seed: 5}\n"
    first, *others = (saved(paraiso, recipe, f"--ranks={ranks}") for ranks in (1, 2, 3))
    assert len(np.unique(first)) == 63 and all(np.array_equal(first, other) for other in others)


def test_the_clock(paraiso, backend):
    recipe = paraiso.recipe("""
        use: [ssprk2]
        grid: {cells: [1]}
        parameters: {length: 0.1}
        fields: {u: real}
        equations: d_dt(u) = t
        time_step: length
        diagnostics: {u_now: grid_max(u)}
        output: {format: npy, interval: 0.3}
        run: {until: 3}
    """)
    assert paraiso.json("run", recipe, *backend)["steps"] == 30
    assert len(list(paraiso.folder.glob("recipe.out/u_*.npy"))) == 11
    assert paraiso.json("run", recipe, "--set=length=1", "--steps=1", *backend)["diagnostics"]["u_now"] == 0.5


def test_a_run_that_blows_up_stops_soon(paraiso, backend):
    recipe = paraiso.recipe("""
        grid: {cells: [6, 5]}
        fields: {calm: real, wild: real}
        initial: wild = 1 if index[x] == 4 and index[y] == 2 else 0
        step: wild *= 2
        output: {format: npy, steps: 1000000000}
        run: {steps: 1000000000000}
    """)
    message = paraiso("run", recipe, *backend, status=1).stderr
    assert re.search(r"step \d+.*'wild' is inf\w* at cell \(4, 2\)", message), message
    assert np.load(paraiso.folder / "recipe.out/wild_0000.npy").sum() == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_grid_too_large_is_refused_with_its_sizes_before_it_is_compiled(cold, ranks):
    message = cold("run", cold.recipe(RAMP), "--cells=1000000x1000000", f"--ranks={ranks}", status=3).stderr
    assert re.search(r"1000000x1000000 cells needs (80|160)\d\d\.\d GB .* allows \d+\.\d GB", message), message
    assert not list(cold.folder.glob("cache/code/*"))
