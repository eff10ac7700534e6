"""The CUDA back end from outside: on the emulator, and on a machine whose GPU is missing or unfit."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import FULL, PROGRAM
from gpu.test_gpu_conformance import saved
from outputs.test_restart import NOISY, results

EMULATED = "--backend=cuda-emulated"
HAS_DRIVER = Path("/proc/driver/nvidia").exists()
needs_nvcc = pytest.mark.skipif(
    not (shutil.which("nvcc") or Path("/usr/local/cuda/bin/nvcc").exists()), reason="no nvcc"
)


def paper_gpu(major):
    return {"LD_LIBRARY_PATH": str(PROGRAM.parent / "tests/driver"), "SHIM_MAJOR": str(major)}


def counts(paraiso, *words, **environment):
    paraiso("run", EMULATED, *words, PARAISO_EMULATOR_COUNTS="counts.json", **environment)
    return json.loads((paraiso.folder / "counts.json").read_text())


def bytes_per_cell_and_step(paraiso, recipe, cells):
    """Of global loads and stores, under the plan that is estimated for a grid that fills an H100."""
    shown = paraiso("show", recipe, "--stage=plan", "--gpu=h100", "--cells=256x256x256").stdout
    knobs = dict(knob.split("=") for knob in shown.splitlines()[0].split(": ")[1].split())
    words = [recipe, f"--cells={cells}x{cells}x{cells}", *(f"--with={knob}={value}" for knob, value in knobs.items())]
    steps = int(knobs.get("time_block", 1))
    before, after = (counts(paraiso, *words, f"--steps={count}") for count in (steps, 2 * steps))
    moved = sum(after[kind] - before[kind] for kind in ("loaded", "stored")) / steps / cells**3
    print(recipe, "moves", moved)
    return moved


def test_blast_moves_at_most_twice_its_compulsory_bytes(paraiso):
    # Each stage reads five doubles and writes five, and the second reads the step's start too.
    compulsory = 8 * (5 + 5 + 10 + 5)
    assert compulsory < bytes_per_cell_and_step(paraiso, "blast", 128 if FULL else 48) <= 2 * compulsory


def test_heat_moves_less_than_a_read_and_a_write_per_step(paraiso):
    assert 0 < bytes_per_cell_and_step(paraiso, "heat", 128) < 16


def per_step(paraiso, *words, steps=8):
    before, after = (
        counts(paraiso, *words, "--set=log={steps: 999}", f"--steps={count}") for count in (steps, 2 * steps)
    )
    return {name: (after[name] - before[name]) / steps for name in after}


def test_a_step_of_blast_takes_four_launches(paraiso):
    # A batch of steps takes a few more, but fewer than its waits.
    counted = per_step(paraiso, "blast", "--cells=12x10x9", steps=40)
    assert counted["launches"] - counted["waits"] <= 4 <= counted["launches"]


def test_a_periodic_box_needs_no_rim(paraiso):
    words = ["heat", "--cells=20x11x9", "--set=boundary.all=periodic", "--set=subnormals=keep"]
    blocked = [*words, "--with=time_block=3"]
    # With a rim, each step would take a launch for its kernel and one for its ghosts.
    assert per_step(paraiso, *blocked, steps=30)["launches"] < 2
    paraiso("run", *words, "--steps=7", "--backend=reference", "--save=wanted")
    counts(paraiso, *blocked, "--steps=7", "--save=got")
    assert saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}


def test_steps_are_replayed_as_graphs_with_the_same_bits(paraiso):
    words = ["life", "--cells=20x12", "--steps=500", "--set=log={steps: 500}"]
    paraiso("run", *words, "--backend=reference", "--save=wanted")
    counted = counts(paraiso, *words, "--with=time_block=1", "--save=got")
    assert 32 * counted["graphs"] > 0.7 * counted["launches"]
    assert (paraiso.folder / "got/alive.npy").read_bytes() == (paraiso.folder / "wanted/alive.npy").read_bytes()


def test_a_sum_takes_a_few_atomics_for_each_resident_block(paraiso):
    recipe = paraiso.recipe("grid: {cells: [400000]}\nfields: {u: real}\ninitial: u = random()\nstep: u /= grid_sum(u)")
    # The emulator holds 8 such blocks. Each has three partial sums, of up to four words.
    assert 0 < per_step(paraiso, recipe, "--with=block=256", steps=1)["atomics"] <= 8 * 3 * 4


def test_a_gpu_keeps_subnormals_and_a_processor_does_when_told(paraiso):
    recipe = paraiso.recipe("grid: {cells: [9]}\nfields: {u: real}\ninitial: u = 2.0^-1020\nstep: u /= 1024")

    def end(*words):
        return paraiso.json("run", recipe, "--steps=1", "--set=diagnostics={top: grid_max(u)}", *words)["diagnostics"][
            "top"
        ]

    keeping = [end(f"--backend={backend}", "--set=subnormals=keep") for backend in ("reference", "openmp")]
    assert [end(EMULATED), *keeping] == [2.0**-1030] * 3 and end("--backend=openmp") == 0


def test_arrays_beyond_the_reach_of_an_offset_take_several_launches(paraiso):
    words = ["heat", "--cells=20x18x30", "--steps=5"]
    paraiso("run", *words, "--backend=reference", "--save=wanted")
    words += ["--with=time_block=2", "--save=got"]
    whole = counts(paraiso, *words)["launches"]
    assert counts(paraiso, *words, PARAISO_CXXFLAGS="-DPARAISO_LONGEST_OFFSET=3000")["launches"] > 2 * whole
    assert (paraiso.folder / "got/u.npy").read_bytes() == (paraiso.folder / "wanted/u.npy").read_bytes()


def test_the_estimated_plan_fits_the_gpus_memory(paraiso):
    # A copy of the larger grid takes 33 of the H100's 80 GB, and a time block needs a third one.
    plans = [paraiso("show", "heat", f"--cells={n}x{n}x{n}", "--stage=plan", "--gpu=h100").stdout for n in (900, 1600)]
    assert ["time_block" in plan.splitlines()[0] for plan in plans] == [True, False]


def test_a_run_restarts_on_the_other_back_end(paraiso):
    recipe = paraiso.recipe(NOISY)
    paraiso("run", recipe, "--out=whole")
    paraiso("run", recipe, "--out=gpu", EMULATED)
    assert results(paraiso.folder / "gpu") == results(paraiso.folder / "whole")
    paraiso("run", recipe, "--out=mixed", "--steps=10")
    paraiso("run", recipe, "--out=mixed", "--steps=25", "--restart", EMULATED, "--ranks=2")
    paraiso("run", recipe, "--out=mixed", "--restart")
    mixed, whole = (results(paraiso.folder / name) for name in ("mixed", "whole"))
    assert all(mixed[name] == whole[name] for name in ("u", "flow[0]", "flow[1]", "hits", "level"))


@pytest.mark.parametrize("aware", "01")
def test_ranks_take_a_gpu_each_with_or_without_staging(paraiso, aware):
    words = ["life", "--cells=70x40", "--steps=9"]
    paraiso("run", *words, "--backend=reference", "--save=wanted")
    knobs = ["--with=overlap=true", "--with=time_block=2", "--with=split=2x2"]
    paraiso(
        "run",
        *words,
        EMULATED,
        "--ranks=4",
        *knobs,
        "--save=got",
        PARAISO_CUDA_AWARE_MPI=aware,
        PARAISO_EMULATOR_GPUS="2",
    )
    assert (paraiso.folder / "got/alive.npy").read_bytes() == (paraiso.folder / "wanted/alive.npy").read_bytes()


def test_tune_checks_trials_and_races_back_ends(paraiso):
    words = ["life", "--cells=64x48"]
    tuning = paraiso.json("tune", *words, "--backend=openmp,cuda-emulated", "--budget=8s")
    assert [each["backend"] for each in tuning["candidates"]] == ["openmp", "cuda-emulated"]
    assert all(each["best"]["verdict"] == "correct" for each in tuning["candidates"])
    run = paraiso.json("run", *words, "--steps=3", EMULATED)
    assert (run["plan_origin"], run["plan"]) == ("tuned", tuning["candidates"][1]["best"]["plan"])


def test_compare_takes_blocks_and_ranks(paraiso):
    rows = paraiso.json(
        "compare", "life", "--cells=64x48", EMULATED, "--vary=block=32,64", "--vary=ranks=1,2", "--rounds=1"
    )["trials"]
    assert [(row["plan"]["block"], row["verdict"]) for row in rows] == [
        (f"{n}x1x1", "correct") for n in (32, 32, 64, 64)
    ]


@needs_nvcc
@pytest.mark.parametrize("gpu", ["h100", "a100", "rtx4090"] if FULL else ["rtx4090"])
def test_an_estimate_takes_registers_from_ptxas(paraiso, gpu):
    answer = paraiso.json("tune", "life", "--estimate", "--gpu", gpu)
    assert answer["estimated"] and answer["backend"] == "cuda" and "Cuda" in answer["compiler"]
    speeds = [trial["cell_updates_per_second"] for trial in answer["trials"]]
    assert len(speeds) > 1 and speeds == sorted(speeds, reverse=True)
    assert all(0 < trial["registers"] <= 255 and 0 < trial["occupancy"] <= 1 for trial in answer["trials"])
    assert "__global__" in paraiso("show", "life", "--stage=code", "--plan=life.out/estimated-plan.yaml").stdout


def test_an_estimate_needs_no_toolkit(paraiso):
    done = paraiso("tune", "life", "--estimate", "--gpu=a100", PARAISO_NVCC="/nonexistent")
    assert "only guessed" in done.stderr and "nothing was measured" in done.stdout


@pytest.mark.parametrize(
    ("backend", "environment", "words"),
    [
        pytest.param("cuda", {}, "no NVIDIA driver", marks=pytest.mark.skipif(HAS_DRIVER, reason="there is one")),
        ("cuda", paper_gpu(0), "finds no GPU: cuInit gave CUDA_ERROR_NO_DEVICE, number 100"),
        ("cuda", paper_gpu(6), "sm_60, and solvers need sm_75"),
        ("cuda", {**paper_gpu(9), "PARAISO_NVCC": "/nonexistent"}, "Install the CUDA toolkit"),
        ("cuda-emulated", {"PARAISO_EMULATOR_GPUS": "0"}, "there is no NVIDIA GPU"),
        ("cuda-emulated", {"PARAISO_EMULATOR_BYTES": "1e6"}, "GB of the GPU's memory"),
    ],
)
def test_a_lack_is_named(paraiso, backend, environment, words):
    assert words in paraiso("run", "life", "--backend", backend, status=3, **environment).stderr


@needs_nvcc
def test_plain_tune_tries_a_gpu_and_survives_its_failure(paraiso):
    done = paraiso("tune", "life", "--cells=64x48", "--budget=1s", "--json", **paper_gpu(9))
    assert "on one Paper GPU" in done.stderr and "leaving out the GPU" in done.stderr
    assert json.loads(done.stdout)["backend"] == "openmp"


def test_run_follows_a_gpu_that_has_won(cold):
    words = ["life", "--cells=64x48"]
    cold("tune", *words, "--budget=0.1s", "--backend=openmp")
    (plan,) = (cold.folder / "cache/plans").glob("*.yaml")
    plan.with_suffix(".gpu").write_text("Paper GPU")
    assert "on the Paper GPU" in cold("show", *words, "--stage=plan", **paper_gpu(9)).stdout
    assert " block=" not in cold("show", *words, "--stage=plan", **paper_gpu(0)).stdout


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--with=block=48", "a multiple of 32"),
        ("--with=block=64x32", "at most 1024"),
        ("--with=block=32x2 --with=unroll=1x1x1 --with=time_block=2", "cells of halo"),
        ("--with=block=32x32 --with=unroll=8x8x1 --with=time_block=2", "shared memory"),
        ("--gpu=h100 --with=chain=10", "chain cannot apply on a GPU"),
        ("--with=block=32x16 --with=resident=4", "resident times"),
        ("--with=resident=2", "resident cannot apply"),
        ("--gpu=h100 --with=order=morton", "order cannot apply"),
        ("--gpu=h100 --backend=openmp", "--gpu cannot apply"),
        ("--gpu=voodoo", "h100, a100, rtx4090"),
    ],
)
def test_what_cannot_apply_is_refused(paraiso, words, reason):
    assert reason in paraiso("show", "heat", "--stage=plan", *words.split(), status=2).stderr
