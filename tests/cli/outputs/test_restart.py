"""Checkpoints: whatever ends a run, a restart gives the bits and the files of an unbroken one."""

import bisect
import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import h5py
import pytest
from conftest import CLOCK_SHIM, DISK_SHIM, FULL, Paraiso
from folders import checkpoints, contents, newest_step, wait_for

NOISY = """
    use: [ssprk2]
    grid: {cells: [24, 18]}
    parameters: {nu: 0.01}
    fields:
      u: real
      flow: {type: vector, at: face}
      hits: int
      rough: {type: real, fixed: true}
      level: {type: real, uniform: true}
    boundary: {x: periodic, y: mirror}
    define: |
      square = u^2
    initial: |
      rough = random()
    equations: |
      d_dt(u) = nu * rough * (u@(i+1) - 2*u + u@(i-1)) / dx[i]^2 + sin(t + level) - u
    step: |
      u += random_normal() / 100
      flow[i] = flow[i]/2 + u@(i+1/2) - u@(i-1/2)
      hits += u > level
      level = grid_sum(u) * volume
    time_step: 0.02 / (1 + grid_max(square))
    diagnostics: {energy: grid_sum(square), next: dt}
    run: {steps: 40}
    log: {steps: 4}
    output:
      - {format: vtkhdf, interval: 0.05}
      - {format: npy, values: [square], steps: 9}
      - {format: png, values: [u]}
    probes: {values: [square], points: [[0.5, 0.5]], steps: 3}
    checkpoint: {steps: 5}
"""


def state(folder):
    with h5py.File(checkpoints(folder)[-1]) as file:
        return {name: field[:].tobytes() for name, field in file["fields"].items()}


def results(folder):
    """All that must not show whether the run was broken."""
    kept = {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix in (".csv", ".npy", ".png")}
    with h5py.File(folder / "fields.vtkhdf") as file:
        file.visititems(lambda name, item: kept.update({name: item[:].tobytes()} if hasattr(item, "shape") else {}))
        kept["frames"] = file["VTKHDF/Steps"].attrs["NSteps"]
    return kept | state(folder)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, cache):
    paraiso = Paraiso(tmp_path_factory.mktemp("unbroken"), cache)
    paraiso("run", paraiso.recipe(NOISY))
    assert [each.name for each in checkpoints(paraiso.folder / "recipe.out")] == [
        f"checkpoint-000000{step}.h5" for step in (35, 40)
    ]
    return results(paraiso.folder / "recipe.out")


@pytest.fixture
def out(paraiso):
    paraiso.recipe(NOISY)
    return paraiso.folder / "recipe.out"


def test_a_restart_from_any_step_may_take_another_plan_or_rank_count(paraiso, out, unbroken):
    ways = [[], ["--backend=reference"], ["--ranks=3"], ["--with=layout=aos"], ["--ranks=2", "--with=split=2x1"]]
    for leg, steps in enumerate([*range(11), 23, 23, 40, 40]):
        assert paraiso.json("run", "recipe.yaml", "--restart", "--steps", steps, *ways[leg % 5])["steps"] == steps
    assert state(out).items() <= unbroken.items() and not list(out.glob("previous-*"))
    for log in ("diagnostics.csv", "probes.csv"):  # Each leg adds its last row.
        assert set((out / log).read_bytes().splitlines()) > set(unbroken[log].splitlines())


def test_a_kill_inside_any_write_loses_nothing(paraiso, out, unbroken):
    def is_killed_at(write):
        process = paraiso.start("run", "recipe.yaml", "--restart", LD_PRELOAD=DISK_SHIM, SHIM_KILL_AT=str(write))
        complaints = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), complaints
        return process.returncode != 0

    def is_past_the_last(write):
        shutil.rmtree(out, ignore_errors=True)
        return not is_killed_at(write)

    writes = bisect.bisect(range(1, 2000), False, key=is_past_the_last)
    dice = random.Random(1)
    for _ in range(150 if FULL else 15):
        shutil.rmtree(out, ignore_errors=True)
        assert is_killed_at(dice.randint(1, dice.choice([100, writes])))
        is_killed_at(dice.randint(1, 60))  # soon after the restart, or inside it, unless the run ends first
        assert "damaged" not in paraiso("run", "recipe.yaml", "--restart").stderr
        assert results(out) == unbroken and not list(out.glob(".*.partial"))


def test_twenty_kills_at_random_moments_lose_nothing(paraiso, out):
    dice = random.Random(2)
    for kill in range(20):
        before = newest_step(out)
        ranks = ["--ranks=2"] if kill % 5 == 3 else []
        with paraiso.start("run", "recipe.yaml", "--restart", "--steps=1000000", *ranks) as process:
            wait_for(lambda before=before: newest_step(out) > before, process)
            time.sleep(dice.uniform(0, 0.02))
            process.kill()
            process.communicate()
    steps = newest_step(out) + 7
    paraiso("run", "recipe.yaml", "--restart", "--steps", steps)
    paraiso("run", "recipe.yaml", "--out=whole", "--steps", steps)
    assert results(out) == results(paraiso.folder / "whole")


def test_ranks_write_nothing_once_their_launcher_is_dead(paraiso, out):
    with paraiso.start("run", "recipe.yaml", "--steps=1000000", "--ranks=2") as process:
        wait_for(lambda: newest_step(out) > 0, process)
        rank = (out / ".paraiso.lock").read_text().split()[1]
        launcher = Path(f"/proc/{rank}/stat").read_text().split()[3]
        os.kill(int(launcher), signal.SIGKILL)
        process.communicate()
    last = newest_step(out)
    time.sleep(1)
    assert newest_step(out) <= last + 5  # one may have been on its way


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_full_disk_gives_status_3_and_leaves_the_last_checkpoint_whole(paraiso, out, ranks):
    paraiso("run", "recipe.yaml", "--steps=10", "--out=first")
    shutil.copytree(paraiso.folder / "first", paraiso.folder / "whole")
    paraiso("run", "recipe.yaml", "--restart", "--out=whole")
    for write in random.Random(3).sample(range(1, 200), (40 if FULL else 12) // ranks**2):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(paraiso.folder / "first", out)
        done = paraiso(
            "run", "recipe.yaml", "--restart", "--ranks", ranks, status=3, LD_PRELOAD=DISK_SHIM, SHIM_FULL_AT=str(write)
        )
        assert done.stderr.count("No space left on device") == 1 and len(checkpoints(out)) == 2
        assert "damaged" not in paraiso("run", "recipe.yaml", "--restart").stderr
        assert results(out) == results(paraiso.folder / "whole")


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_gets_a_checkpoint(paraiso, out, stop, ranks):
    words = ["run", "recipe.yaml", "--set=checkpoint=", "--set=output.interval=1"]
    paraiso.recipe(NOISY[: NOISY.index("    output:")] + "    output: {format: vtkhdf}")
    with paraiso.start(*words, "--steps=1000000000", "--ranks", ranks) as process:
        wait_for((out / "fields.vtkhdf").exists, process)
        process.send_signal(signal.SIGUSR1)
        wait_for(lambda: checkpoints(out), process)
        process.send_signal(stop)
        complaints = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + stop and complaints.count("--restart goes on") == 1
    steps = newest_step(out) + 5
    assert f"step {steps - 5}," in complaints
    last = ["--steps", steps, "--set=checkpoint={minutes: 60}"]
    paraiso(*words, *last, "--restart")
    paraiso(*words, *last, "--out=whole")
    assert results(out) == results(paraiso.folder / "whole")


def test_minutes_bring_checkpoints(paraiso, out):
    with paraiso.start("run", "recipe.yaml", "--steps=1000000000", "--set=checkpoint={minutes: 0.002}") as process:
        wait_for(lambda: len(checkpoints(out)) >= 2, process)
        process.kill()


def test_a_long_run_gets_a_checkpoint_every_hour_without_asking(paraiso, out):
    def logged_rows():
        return (out / "diagnostics.csv").read_text().count("\n")

    paraiso.recipe(NOISY[: NOISY.index("    output:")])
    with paraiso.start("run", "recipe.yaml", "--steps=1000000000", LD_PRELOAD=CLOCK_SHIM) as process:
        try:
            wait_for((out / "diagnostics.csv").exists, process)
            for minutes, count in [(55, 0), (61, 1), (115, 1), (122, 2)]:
                os.truncate(os.open(paraiso.folder / "minutes", os.O_WRONLY | os.O_CREAT), minutes)
                enough = logged_rows() + 200
                wait_for(
                    lambda count=count, enough=enough: len(checkpoints(out)) >= count and logged_rows() > enough,
                    process,
                )
                assert len(checkpoints(out)) == count
        finally:
            process.kill()


def test_sigterm_waits_for_a_slow_step(paraiso, out):
    """Here the step is slow because the process is suspended in it, for longer than Ctrl-C would wait."""
    paraiso.recipe("""
        grid: {cells: [4]}
        fields: {u: real}
        step: |
          n = 0 * u
          while n < 2e8 + u:
            n += 1
          u = n - 2e8 + 1
        diagnostics: {top: grid_max(u)}
        run: {max_passes: 1000000000}
    """)
    with paraiso.start("run", "recipe.yaml", "--steps=1000000") as process:
        wait_for(
            lambda: (out / "diagnostics.csv").exists() and "\n0," in (out / "diagnostics.csv").read_text(), process
        )
        for number, seconds in [(signal.SIGTERM, 0.02), (signal.SIGSTOP, 6), (signal.SIGCONT, 0)]:
            process.send_signal(number)
            time.sleep(seconds)
        assert process.wait(120) == 143 and newest_step(out) > 0


@pytest.mark.parametrize("damage", ["cut short", "empty", "a flipped bit in a field", "a flipped bit in the header"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(paraiso, out, unbroken, damage):
    paraiso("run", "recipe.yaml")
    older, newest = checkpoints(out)
    data = bytearray(newest.read_bytes())
    with h5py.File(newest) as file:
        data[file["fields/u" if "field" in damage else "header"].id.get_offset() + 90] ^= 1
    newest.write_bytes({"cut short": newest.read_bytes()[:-100], "empty": b""}.get(damage, data))
    complaints = paraiso("run", "recipe.yaml", "--restart", "--ranks=2").stderr
    assert complaints.count("damaged") == 1 and f"going on from recipe.out/{older.name}" in complaints
    assert results(out) == unbroken


@pytest.mark.parametrize(
    "change, expected",
    [
        ("--cells=24x20", "the grid is 24x18 in the checkpoint, but 24x20 now"),
        ("--set=grid.domain=[[0, 2], [0, 1]]", "along x is [0, 1] in the checkpoint, but [0, 2] now"),
        ("--set=precision=single", "'u' is f64 in the checkpoint, but f32 now"),
        ("--set=fields.extra=real", "'extra' is missing in the checkpoint"),
        ("--steps=3", "counts from the very start"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused_and_nothing_is_touched(paraiso, out, change, expected):
    paraiso("run", "recipe.yaml", "--steps=10")
    before = contents(out)
    assert expected in paraiso("run", "recipe.yaml", "--restart", "--backend=reference", change, status=2).stderr
    assert contents(out) == before


def test_a_later_version_and_a_folder_with_no_good_checkpoint_are_refused(paraiso, out):
    paraiso("run", "recipe.yaml", "--steps=10")
    with h5py.File(checkpoints(out)[-1], "r+") as file:
        file.attrs["version"] = 3
    assert "has version 3" in paraiso("run", "recipe.yaml", "--restart", status=2).stderr
    for each in checkpoints(out):
        each.write_text("lost")
    assert "no checkpoint is good" in paraiso("run", "recipe.yaml", "--restart", status=2).stderr


def test_a_checkpoint_serves_alone_and_changes_are_announced(paraiso, out, unbroken):
    paraiso("run", "recipe.yaml", "--steps=20", "--out=first")
    out.mkdir()
    shutil.copy(checkpoints(paraiso.folder / "first")[-1], out)
    paraiso("run", "recipe.yaml", "--restart")
    assert all(results(out)[name] == unbroken[name] for name in ("u", "hits", "square_0004.npy"))

    changes = ["--set=nu=0.02", "--set=diagnostics.more=1", "--set=output={format: vtkhdf, values: [u]}"]
    complaints = paraiso("run", "recipe.yaml", "--restart", "--out=first", "--backend=reference", *changes).stderr
    assert "nu is 0.01 in the checkpoint, but 0.02 now" in complaints and complaints.count("starts afresh") == 2
    assert set(contents(paraiso.folder / "first/previous-1")) == {
        "diagnostics.csv",
        "fields.vtkhdf",
        "frames.csv",
        "run.json",
    }
    assert json.loads((paraiso.folder / "first/run.json").read_text())["parameters"] == {"nu": 0.02}
