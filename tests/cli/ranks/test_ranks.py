"""Runs on several ranks: what they send, how they fail, and what they read and write."""

import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ANY_RANKS, MPIRUN, PROGRAM
from network_counts import counts

STAR = "u = (u@(x-1) + u@(x+1) + u@(y-1) + u@(y+1)) / 4"


def plate(paraiso, step, boundary="periodic"):
    return paraiso.recipe(f"""
        grid: {{cells: [48, 40]}}
        fields: {{u: real, v: real}}
        boundary: {{all: {boundary}}}
        initial: u = 1 + x*y
        step: {step}
    """)


def per_step(paraiso, ranks, *words):
    """What rank 0 sends, less what the start and the end take."""
    few, many = (vars(counts(paraiso, ranks, *words, "--steps", steps)) for steps in (24, 48))
    return SimpleNamespace(**{name: (many[name][0] - few[name][0]) / 24 for name in few})


def knobs(**values):
    return [f"--with={name}={value}" for name, value in values.items()]


@pytest.mark.parametrize("time_block", [1, 2, 4])
def test_a_halo_of_four_sends_a_quarter_as_many_messages(paraiso, time_block):
    recipe = plate(paraiso, STAR)
    narrow = per_step(paraiso, 3, recipe, *knobs(split="1x3", halo=1))
    wide = per_step(paraiso, 3, recipe, *knobs(split="1x3", halo=4, time_block=time_block))
    assert (narrow.messages, wide.messages) == (2, 0.5)
    assert narrow.bytes == wide.bytes


@pytest.mark.parametrize(
    "step, messages, entries",
    [
        (STAR, 2, 2 * 24 + 2 * 20),
        ("u = u@(x-2)", 1, 2 * 20),
        ("u = u@(x+1, y+1)", 3, 24 + 20 + 1),
        ("state = state@(y+1)", 1, 2 * 24),
        ("u = u/2 + v", 0, 0),
    ],
)
def test_only_what_is_read_travels_in_one_message_per_neighbour(paraiso, step, messages, entries):
    sent = per_step(paraiso, 4, plate(paraiso, step), *knobs(split="2x2", halo=1))
    assert (sent.messages, sent.bytes) == (messages, 8 * entries)


def test_the_reductions_of_a_stage_travel_together(paraiso):
    recipe = plate(paraiso, "u = 1 + (u - grid_min(u)) / (1 + grid_max(u) + grid_sum(u))")
    assert per_step(paraiso, 2, recipe).collectives == 1


@pytest.mark.parametrize("suffix", ["npy", "csv"])
def test_files_come_and_go_as_on_one_rank(paraiso, suffix):
    start = np.random.default_rng(1).random((7, 9, 2))
    np.save(paraiso.folder / "v.npy", np.asfortranarray(start))
    np.savetxt(paraiso.folder / "v.csv", start.reshape(7, -1), delimiter=",")
    recipe = paraiso.recipe(f"""
        grid: {{cells: [7, 9]}}
        fields: {{v: {{type: vector, from: v.{suffix}}}, b: {{type: vector, at: face}}, n: int}}
        tables: {{primes: {{type: int, values: [2, 3, 5, 7]}}}}
        boundary: {{x: periodic, y: mirror}}
        step: |
          v = v@(x-1)
          b[i] = position[i]
          n = at(primes, index[y])
        run: {{steps: 2}}
    """)
    for ranks, split in ((3, "3x1"), (3, "1x3"), (4, "2x2")):
        paraiso("run", recipe, "--ranks", ranks, *knobs(split=split), "--save", split)
        v, b, n = (np.load(paraiso.folder / split / f"{name}.npy") for name in "vbn")
        assert np.array_equal(v, np.roll(start, 2, axis=0))
        assert np.allclose(b[:, :9, 0].T, np.arange(7) / 7) and np.allclose(b[:, 1:9, 1], np.arange(1, 9) / 9)
        assert (n == [2, 3, 5, 7, 7, 7, 7, 7, 7]).all()


def test_no_rank_holds_the_whole_grid(paraiso):
    start = np.arange(256.0**3).reshape(256, 256, 256)
    np.save(paraiso.folder / "u.npy", start)
    recipe = paraiso.recipe("grid: {cells: [256, 256, 256]}\nfields: {u: {type: real, from: u.npy}}\nstep: u += 1")
    used = counts(paraiso, 4, recipe, "--steps", 1, "--save", "end").memory
    idle = counts(paraiso, 4, "heat", "--cells", "8x8x8").memory
    assert np.array_equal(np.load(paraiso.folder / "end/u.npy"), start + 1)
    assert max(used) - min(idle) < 0.75 * start.nbytes


def test_the_users_own_mpirun_gives_the_ranks(paraiso):
    words = ["sod", "--cells", "200x6"]
    alone = paraiso.json("run", *words)
    shared = paraiso.under_mpirun(3).json("run", *words)
    assert (shared["ranks"], shared["steps"], shared["diagnostics"]) == (3, alone["steps"], alone["diagnostics"])
    done = paraiso.under_mpirun(2)("test", "sod", "nowhere", "sound_wave", status=2)
    assert done.stdout.count("2 passed, 1 failed") == 1
    assert "has started 2" in paraiso.under_mpirun(2)("run", "sod", "--ranks", 3, status=2).stderr


def two_unlike_ranks(paraiso, second, *words):
    command = [*MPIRUN, "-n", "1", PROGRAM, *words, ":", "-n", "1", "env", *second, PROGRAM, *words]
    return subprocess.run(
        command, cwd=paraiso.folder, env=paraiso.environment | ANY_RANKS, capture_output=True, text=True, timeout=300
    )


@pytest.mark.parametrize("words", [["test", "sod"], ["tune", "sod", "--budget", "1s"]], ids=["test", "tune"])
def test_only_the_first_rank_needs_a_compiler_and_a_cache(cold, words):
    done = two_unlike_ranks(cold, ["PARAISO_CXX=/nonexistent", f"PARAISO_CACHE={cold.folder}/other"], *words)
    assert done.returncode == 0, done.stderr
    assert not (cold.folder / "other").exists()


def test_a_fault_that_one_rank_alone_meets_ends_all(paraiso):
    (paraiso.folder / "elsewhere").mkdir()
    done = two_unlike_ranks(paraiso, ["--chdir=elsewhere"], "run", plate(paraiso, STAR))
    assert done.returncode == 2 and done.stderr.count("neither a file") == 1


@pytest.mark.parametrize(
    "step",
    [
        "assert step_count < 3 or index[x] != 40 or index[y] != 39",
        "u = log(-u) if index[x] == 40 and index[y] == 39 else u",
        '"while index[x] == 40 and index[y] == 39 and u > 0:\\n  u += 1"',
    ],
    ids=["assert", "nan", "loop"],
)
def test_a_failure_in_one_cell_gives_the_one_rank_message(paraiso, step):
    words = ["run", plate(paraiso, step), "--steps", 9, "--set", "run.max_passes=50"]
    alone = paraiso(*words, status=1).stderr
    assert "(40, 39)" in alone
    assert paraiso(*words, "--ranks", 3, "--out", "shared", status=1).stderr == alone


def test_thin_parts_narrow_the_plan_or_are_refused_by_axis(paraiso):
    words = ["run", plate(paraiso, "u = u@(x+4)", "mirror"), "--cells", 10, "--steps", 1]
    assert paraiso.json(*words, "--ranks", 2)["plan"]["halo"] == 1
    for more, least in ((["--ranks", 4], 4), (["--ranks", 2, *knobs(halo=2)], 8)):
        message = paraiso(*words, *more, status=2).stderr
        assert "along x" in message and f"at least {least}" in message and message.count("error") == 1


@pytest.mark.parametrize(
    "words, expected",
    [
        ("run floyd_warshall", "'at' on a grid value needs a single rank"),
        ("run sod --backend reference", "one rank"),
        ("run heat --with split=1x3x1", "is for 3 ranks"),
        ("run sod --with split=1x2", "along y"),
        ("run heat --with halo=2 --with time_block=4", "halo must be at least 4"),
    ],
)
def test_what_cannot_apply_is_refused(paraiso, words, expected):
    assert expected in paraiso(*words.split(), "--ranks", 2, status=2).stderr


def test_what_is_missing_is_named(paraiso):
    assert "Install Open MPI" in paraiso("run", "sod", "--ranks", 2, status=3, PARAISO_MPIRUN="/nonexistent").stderr
    paraiso.program = str(PROGRAM.parent / "paraiso_without_mpi")
    paraiso("test", "sod")
    assert "lacks MPI" in paraiso("run", "sod", "--ranks", 2, status=3).stderr
    assert "lacks MPI" in paraiso.under_mpirun(2)("run", "sod", status=3).stderr
