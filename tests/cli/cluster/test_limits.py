"""A job that gets only a part of its machine: some cores, a quota of time, or little memory."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import FULL, PROGRAM, ROOT, Paraiso
from folders import wait_for

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cores = pytest.mark.skipif(len(CPUS) < 2, reason="there is only one core")
HEAT = ["heat", "--cells=256x256x256", "--steps=4"]
TWO_COPIES = ["--with=skew=0", "--with=time_block=2"]


@pytest.fixture
def limited(paraiso):
    """The program where the files of its control groups, of either version, show these limits."""
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("mount namespaces cannot be made here")

    def make(memory="max", cores=None):
        groups = paraiso.folder / "groups"
        quota = int(1e5 * cores) if cores else "max"
        files = {"memory.max": memory, "memory.limit_in_bytes": memory, "cpu.max": f"{quota} 100000"}
        files |= {"cpu.cfs_quota_us": quota, "cpu.cfs_period_us": 100000}
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            (folder := groups / line.split(":")[1]).mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_text(f"{text}\n")
        inside = Paraiso(paraiso.folder, paraiso.environment["PARAISO_CACHE"])
        inside.launcher = [*private, "sh", "-c", 'mount --bind groups /sys/fs/cgroup && exec "$@"', "sh"]
        return inside

    return make


PROBLEMS = [
    [*HEAT[:2], *TWO_COPIES],
    ["blast", "--cells=128x128x128"],
    ["sod", "--cells=4000000"],
    HEAT[:2],
    [ROOT / "benchmarks/recipes/poisson.yaml", "--cells=160x160x160"],
    ["blast", "--cells=96x96x96", "--threads=32"],
    [ROOT / "benchmarks/recipes/lattice_boltzmann.yaml", "--with=layout=aosoa"],
    ["orszag_tang", "--cells=1024x1024", "--set=output=[]"],
]


@pytest.mark.parametrize("problem", PROBLEMS if FULL else PROBLEMS[:3], ids=lambda words: Path(words[0]).stem)
def test_the_memory_that_is_checked_is_the_peak(paraiso, problem):
    checked = paraiso.json("check", *problem)["memory_bytes"]
    # With more threads than cores, it takes a while until each has had a tile and touched its windows.
    steps = 60 if "--threads=32" in problem else 4
    assert checked == pytest.approx(paraiso.peak_bytes("run", *problem, f"--steps={steps}"), rel=0.1)


def test_a_plan_that_does_not_fit_gives_way(paraiso, limited):
    limit = int(1.7 * 8 * 256**3)
    (paraiso.folder / "plan.yaml").write_text("version: 1\nskew: 0\ntime_block: 2\n")
    small = limited(memory=limit)
    assert "so the run takes another" in small("run", *HEAT, "--plan=plan.yaml", "--save=small").stderr
    assert small.peak_bytes("run", *HEAT, "--plan=plan.yaml") < limit
    paraiso("run", *HEAT, "--plan=plan.yaml", "--save=large")
    assert np.array_equal(*(np.load(paraiso.folder / name / "u.npy") for name in ("small", "large")))
    assert "which allows 0.228 GB; take other knobs" in small("run", *HEAT, *TWO_COPIES, status=3).stderr
    assert "needs 0.1" in limited(memory=8 * 256**3)("run", *HEAT, status=3).stderr


def test_the_untuned_plan_and_the_search_keep_within_the_memory(paraiso, limited):
    words = ["blast", "--cells=64x64x64", "--threads=32", "--steps=2"]
    limit = int(0.85 * paraiso.json("check", *words)["memory_bytes"])
    assert limited(memory=limit).peak_bytes("run", *words) < limit
    trials = limited(memory=int(1.7 * 8 * 256**3)).json("tune", *HEAT, "--budget=5s")["trials"]
    assert all(trial["plan"]["in_place"] for trial in trials)


@needs_two_cores
@pytest.mark.parametrize("cores, threads", [(0.5, 1), (1, 1), (1.5, 2)])
def test_a_quota_of_time_limits_the_threads(limited, cores, threads):
    assert limited(cores=cores).json("run", "heat", "--cells=8x8x8", OMP_NUM_THREADS="")["threads"] == threads


@needs_two_cores
def test_a_run_on_one_core_does_not_calibrate_the_whole_machine(cold):
    def calibrations():
        return len(list(cold.folder.glob("cache/machines/*.json")))

    words = ["show", "heat", "--stage=plan"]
    subprocess.run(["taskset", "-c", str(CPUS[0]), PROGRAM, *words], env=cold.environment, capture_output=True)
    assert calibrations() == 1
    cold(*words)
    cold(*words)
    assert calibrations() == 2


def runs_in(folder):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == folder and (process / "exe").readlink() == PROGRAM:
                yield process
        except OSError:
            continue


@needs_two_cores
@pytest.mark.parametrize("workers", ["--ranks=2", "--threads=2"])
@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}], ids=["bind", "places"])
def test_bound_threads_have_cores_of_their_own(paraiso, workers, binding):
    log = paraiso.folder / "heat.out/diagnostics.csv"
    threads = ["--threads=1"] if "ranks" in workers else []
    with paraiso.start("run", "heat", "--cells=64x64x64", "--steps=1000000000", workers, *threads, **binding) as run:
        try:
            wait_for(lambda: log.exists() and log.read_text().count("\n") > 2, run)
            time.sleep(0.1)
            tasks = [int(task.name) for process in runs_in(paraiso.folder) for task in (process / "task").iterdir()]
            bound = {frozenset(cpus) for task in tasks if len(cpus := os.sched_getaffinity(task)) == 1}
        finally:
            run.terminate()
    assert len(bound) == 2
