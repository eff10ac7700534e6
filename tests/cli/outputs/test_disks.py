"""Frames and checkpoints on slow and shared disks, and while others read them."""

import subprocess
import sys
import time

import h5py
import numpy as np
import pytest
from conftest import DISK_SHIM, NFS_SHIM, rows
from folders import checkpoints, wait_for

# No row is a whole number of pages, and no entry is 0.
COUNTER = """
    grid: {cells: [101, 37, 9]}
    fields: {u: real}
    initial: u = 1 + index[x] + 1000*index[y] + 1e6*index[z]
    step: u += 1
    diagnostics: {low: grid_min(u)}
    log: {steps: 1}
    output: {format: vtkhdf, steps: 1}
    run: {steps: 4}
"""


def expected(step, cells=(101, 37, 9)):
    return (1 + step + np.tensordot([1, 1000, 1e6], np.indices(cells), 1)).T


@pytest.fixture
def out(paraiso):
    paraiso.recipe(COUNTER)
    return paraiso.folder / "recipe.out"


def test_the_stand_in_for_nfs_loses_what_two_nodes_write_in_one_page(tmp_path):
    script = """if True:
        import os
        file = os.open("shared", os.O_RDWR)
        os.pwrite(file, b"a", 0)
        if os.fork() == 0:
            os.pwrite(file, b"b", 1)
            os._exit(0)
        os.wait()
        os.pwrite(file, b"c", 2)
    """
    (tmp_path / "shared").write_text("....")
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={"LD_PRELOAD": NFS_SHIM}, check=True)
    assert (tmp_path / "shared").read_text() == "a.c."


@pytest.mark.parametrize("split", ["2x1x1", "1x1x3", "2x2x1"])
def test_ranks_on_several_nodes_write_whole_frames_and_checkpoints(paraiso, out, split):
    ranks = np.prod([int(count) for count in split.split("x")])
    for steps in (4, 7):
        words = ["--restart", "--steps", steps, "--ranks", ranks, f"--with=split={split}"]
        assert "damaged" not in paraiso("run", "recipe.yaml", *words, LD_PRELOAD=NFS_SHIM).stderr
        with h5py.File(out / "fields.vtkhdf") as series, h5py.File(checkpoints(out)[-1]) as checkpoint:
            assert np.array_equal(series["frames/u"], [expected(step) for step in range(steps + 1)])
            assert np.array_equal(checkpoint["fields/u"], expected(steps))


def test_jobs_on_two_nodes_keep_apart_though_locks_hold_on_one(paraiso, out):
    (paraiso.folder / "hold").touch()
    with paraiso.start("run", "recipe.yaml", "--steps=20", LD_PRELOAD=DISK_SHIM, SHIM_HOLD="hold") as first:
        wait_for((out / "diagnostics.csv").exists, first)
        try:
            assert paraiso.json("run", "recipe.yaml", LD_PRELOAD=NFS_SHIM)["folder"] == "recipe.out/concurrent-1"
        finally:
            (paraiso.folder / "hold").unlink()
    with h5py.File(out / "fields.vtkhdf") as series:
        assert np.array_equal(series["frames/u"], [expected(step) for step in range(21)])


def test_the_lock_of_a_job_that_died_on_another_node_is_cleared(paraiso, out):
    paraiso("run", "recipe.yaml", "--restart")
    (out / ".paraiso.lock").write_text("another-node 1\n")
    assert paraiso.json("run", "recipe.yaml", "--restart", "--steps=5", LD_PRELOAD=NFS_SHIM)["folder"] == "recipe.out"
    assert not (out / ".paraiso.lock").exists()


@pytest.mark.parametrize("what", ["output.format=vtkhdf", "output.format=npy", "checkpoint.steps=1"])
def test_steps_go_on_while_the_disk_is_busy_until_their_copies_fill_the_room(paraiso, out, what):
    def logged():
        return len(rows(out / "diagnostics.csv")) if (out / "diagnostics.csv").exists() else 0

    (paraiso.folder / "hold").touch()
    words = ["--steps=400", f"--set={what}", *["--set=output=[]"] * what.startswith("checkpoint")]
    with paraiso.start("run", "recipe.yaml", *words, LD_PRELOAD=DISK_SHIM, SHIM_HOLD="hold") as process:
        try:
            wait_for(lambda: logged() > 20, process)
            assert not [file for file in out.glob("[!.]*") if file.suffix in (".npy", ".vtkhdf", ".h5")]
            while (before := logged(), time.sleep(0.3)) and logged() > before:
                pass
            assert before * expected(0).nbytes < 33e6
        finally:
            (paraiso.folder / "hold").unlink()
        assert process.wait(120) == 0 and logged() == 401


def test_a_reader_never_fails_during_a_run(paraiso, out):
    with paraiso.start(
        "run", "recipe.yaml", "--cells=5x4x3", "--steps=1000000000", "--set=output.steps=200"
    ) as process:
        try:
            wait_for((out / "fields.vtkhdf").exists, process)
            seen, opened = set(), 0
            while opened < 1000 or len(seen) < 20:
                assert process.poll() is None
                with h5py.File(out / "fields.vtkhdf") as series:
                    count = series["VTKHDF/Steps"].attrs["NSteps"]
                    assert len(series["frames/u"]) == len(series["step"]) == count
                    for frame in (count - 1, opened % count):
                        assert np.array_equal(series["frames/u"][frame], expected(200 * frame, (5, 4, 3)))
                seen.add(count)
                opened += 1
        finally:
            process.kill()


def test_a_series_that_is_cut_short_fails_loudly(paraiso, out):
    paraiso("run", "recipe.yaml")
    whole = (out / "fields.vtkhdf").read_bytes()
    for size in (len(whole) // 2, len(whole) - 1):
        (paraiso.folder / "copy.vtkhdf").write_bytes(whole[:size])
        with pytest.raises(OSError, match="truncated"):
            h5py.File(paraiso.folder / "copy.vtkhdf")


def test_a_series_that_is_changed_during_a_run_ends_it(paraiso, out):
    with paraiso.start(
        "run", "recipe.yaml", "--cells=5x4x3", "--steps=1000000000", "--set=output.steps=200"
    ) as process:
        wait_for((out / "fields.vtkhdf").exists, process)
        (out / "fields.vtkhdf").rename(paraiso.folder / "taken.vtkhdf")
        assert "another program has changed or removed it" in process.communicate(timeout=60)[1]
    assert process.returncode == 3
