"""Random histories of one folder. No finished result is ever lost, and every record is true of its data."""

import csv
import io
import json
import os
import random
import re
import shutil
import signal

import folders
import h5py
import numpy as np
import pytest
from conftest import DISK_SHIM, FULL

FIRST_SEED = int(os.environ.get("PARAISO_FIRST_SEED", 0))
RECIPE = """
    grid: {{cells: [3, 2]}}
    constants: {{gain: {gain}}}
    parameters: {{start: 0, rate: 1}}
    fields: {{u: real}}
    initial: u = start + index[x]
    step: u += gain * rate  # edited {edits} times
    diagnostics: {{low: {scale} * grid_min(u)}}
    probes: {{values: [u], points: [[0.5, 0.5]], steps: 3}}
    log: {{steps: 2}}
    output: [{{format: vtkhdf, steps: {cadence}}}, {{format: npy, steps: 5}}]
    {checkpoint}
"""


def whole_rows(file):
    text = file.read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text[: text.rfind("\n") + 1])))


def frames_in(series):
    """Each frame's step, least value and rate."""
    with h5py.File(series) as file:
        u = file["frames/u"][:]
        assert (u - u[:, :1, :1] == [0, 1, 2]).all(), "a frame is torn"
        return list(zip(file["step"][:].tolist(), u[:, 0, 0].tolist(), file["parameters/rate"][:], strict=True))


def results_in(out):
    """All that is finished, wherever it has been moved to."""
    found = set()
    for file in out.rglob("[!.]*.*"):
        if file.suffix == ".vtkhdf":
            found |= {(file.name, *frame) for frame in frames_in(file)}
        elif file.name in ("diagnostics.csv", "probes.csv"):
            found |= {(file.name, *row.values()) for row in whole_rows(file)}
        elif file.suffix == ".npy" or file.name in ("plan.yaml", "trials.json"):
            found.add((file.name, file.read_bytes()))
    return found


class Chain:
    """What the legs of a run.json say that u was."""

    def __init__(self, folder):
        self.legs, text = folders.legs(folder), ""
        for leg in self.legs:
            text = leg.get("recipe_text", text)
            leg["gain"], leg["scale"] = (int(re.search(rf"{key}: (\d+)", text)[1]) for key in ("gain", "low"))

    def leg_of(self, step):
        return next((leg for leg in reversed(self.legs) if leg["start"]["step"] < step), self.legs[0])

    def low(self, step):
        leg = self.leg_of(step)
        if step == 0:
            return leg["parameters"]["start"]
        start = leg["start"]["step"]
        return self.low(start) + (step - start) * leg["gain"] * leg["parameters"]["rate"]


def check_records(folder):
    chain = Chain(folder)
    series = frames_in(folder / "fields.vtkhdf") if (folder / "fields.vtkhdf").exists() else []
    for step, low, rate in series:
        assert (low, rate) == (chain.low(step), chain.leg_of(step)["parameters"]["rate"])
    logs = {file.stem: whole_rows(file) for file in folder.glob("*.csv")}
    for name in ("diagnostics", "probes"):
        steps = [int(row["step"]) for row in logs.get(name, [])]
        assert steps == sorted(set(steps))
    for row in logs.get("diagnostics", []):
        assert float(row["low"]) == chain.leg_of(int(row["step"]))["scale"] * chain.low(int(row["step"]))
    for row in logs.get("probes", []):
        assert float(row["u@0"]) == chain.low(int(row["step"])) + 1
    return chain, series, logs.get("frames", [])


def check_index(folder, chain, series, index):
    for row in index:
        step = int(row["step"])
        assert float(row["rate"]) == chain.leg_of(step)["parameters"]["rate"]
        if row["file"].endswith(".npy"):
            assert np.load(folder / row["file"]).min() == chain.low(step)
        else:
            assert step in [frame[0] for frame in series]
    assert len({(row["file"], row["step"]) for row in index}) == len(index)


class History:
    def __init__(self, paraiso, seed):
        self.paraiso, self.dice = paraiso, random.Random(seed)
        self.out = paraiso.folder / "recipe.out"
        self.recipe = {"gain": 1, "scale": 1, "cadence": 4, "edits": 0, "checkpoint": ""}
        self.recipe["checkpoint"] = self.dice.choice(["", "checkpoint: {steps: 6}", "checkpoint: {steps: 7}"])
        self.parameters, self.steps = {"start": 0, "rate": 1}, 17
        self.results, self.own_files, self.told = set(), set(), []

    def start(self, restarts, signal_number=None):
        self.paraiso.recipe(RECIPE.format(**self.recipe))
        words = ["run", "recipe.yaml", "--backend=reference", "--json", f"--steps={self.steps}"]
        words += [f"--set={name}={value}" for name, value in self.parameters.items()]
        words += ["--restart", *["--accept-changes"] * self.dice.randint(0, 1)] if restarts else []
        shim = {"SHIM_KILL_AT": str(self.dice.randint(2, 60)), "SHIM_SIGNAL": str(int(signal_number or 0))}
        self.told.append(" ".join([str(self.recipe), str(shim), *words]))
        return self.paraiso.start(*words, LD_PRELOAD=DISK_SHIM, **shim)

    def end(self, process, signal_number=0):
        answer, complaints = process.communicate(timeout=120)
        self.told.append(f"status {process.returncode}: {complaints}")
        assert process.returncode in (0, 2, -signal_number, 128 + signal_number)
        assert "damaged" not in complaints and "starts afresh" not in complaints
        if process.returncode == 2:
            assert "another problem" in complaints or "counts from the very start" in complaints
        if process.returncode == 0:
            folder = self.paraiso.folder / json.loads(answer)["folder"]
            chain, series, index = check_records(folder)
            assert json.loads(answer)["diagnostics"]["low"] == self.recipe["scale"] * chain.low(self.steps)
            last = chain.legs[-1]
            assert (last["parameters"], last["gain"]) == (self.parameters, self.recipe["gain"])
            assert (series[0][0], series[-1][0], index[-1]["step"]) == (0, self.steps, str(self.steps))

    def run(self):
        self.parameters["start"] += 1000 * self.dice.randint(0, 1)
        self.end(self.start(restarts=False))

    def restart(self):
        self.end(self.start(restarts=True))

    def interrupt(self, signal_number):
        self.steps += self.dice.choice([0, 13])
        self.end(self.start(self.dice.random() < 0.8, signal_number), signal_number)

    def kill(self):
        self.interrupt(signal.SIGKILL)

    def signal(self):
        self.interrupt(self.dice.choice([signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1]))

    def extend(self):
        self.steps += self.dice.randint(1, 15)
        self.restart()

    def shorten(self):
        self.steps = max(1, self.steps - self.dice.randint(1, 9))
        self.restart()

    def edit(self):
        key = self.dice.choice(["gain", "scale", "cadence", "edits", "rate", "start"])
        (self.recipe if key in self.recipe else self.parameters)[key] += 1
        self.dice.choice([self.restart, self.extend, self.kill])()

    def tune(self):
        self.paraiso.recipe(RECIPE.format(**self.recipe | {"gain": 1, "scale": 1}))
        self.paraiso("tune", "recipe.yaml", "--budget=0.2s", "--with=layout=soa", "--threads=1")

    def save_again(self):
        savers = {"fields.vtkhdf": self.dice.choice([folders.repack, folders.annotate])}
        savers |= dict.fromkeys(["diagnostics.csv", "probes.csv", "frames.csv"], folders.save_from_a_spreadsheet)
        name = self.dice.choice(list(savers))
        if (self.out / name).exists() and (self.out / name).read_bytes() not in self.own_files:
            savers[name](self.out / name)
            self.own_files.add((self.out / name).read_bytes())
            self.told.append(f"{savers[name].__name__} {name}")

    def copy_a_checkpoint(self):
        for file in folders.checkpoints(self.out)[-1:]:
            self.own_files.add(shutil.copy(file, self.out / f"checkpoint-{len(self.told)}.h5").read_bytes())

    def second_job(self):
        first = self.start(self.dice.random() < 0.5, signal.SIGSTOP)
        os.waitid(os.P_PID, first.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        was_at_work = first.poll() is None
        try:
            second = self.start(restarts=False)
            second.wait(120)
        finally:
            first.send_signal(signal.SIGCONT)
        self.end(second)
        self.end(first) if was_at_work else first.communicate()

    def check(self):
        results = results_in(self.out)
        assert not self.results - results, "a finished result is lost"
        self.results = results
        assert self.own_files <= {file.read_bytes() for file in self.out.rglob("*.*")}, "a user's file is lost"
        for record in self.out.rglob("run.json"):
            found = check_records(record.parent)
            if not record.parent.name.startswith("previous"):  # which has only the files that had to move
                check_index(record.parent, *found)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + (300 if FULL else 40)))
def test_nothing_is_lost_or_mislabelled(paraiso, seed):
    history = History(paraiso, seed)
    weights = {"run": 2, "restart": 3, "kill": 6, "signal": 3, "extend": 4, "shorten": 3, "edit": 5, "tune": 0.3}
    weights |= {"save_again": 3, "copy_a_checkpoint": 1, "second_job": 1}
    try:
        for event in history.dice.choices(list(weights), list(weights.values()), k=10):
            getattr(history, event)()
            history.check()
    finally:
        print(*history.told, sep="\n")
