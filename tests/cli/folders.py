"""Looks into output folders, and saves their files again as a user would."""

import json
import os
import time

import h5py


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.001)


def checkpoints(folder):
    return sorted(folder.glob("checkpoint-????????.h5"))


def newest_step(folder):
    return max((int(each.stem.split("-")[1]) for each in checkpoints(folder)), default=0)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def legs(folder):
    return json.loads((folder / "run.json").read_text())["legs"]


def repack(series):
    """Copies a series object by object, as h5repack does, so that every byte has another place."""
    with h5py.File(series) as old, h5py.File(series.with_suffix(".new"), "w") as new:
        for name in reversed(list(old)):
            old.copy(name, new)
        new.attrs.update(old.attrs)
    os.replace(series.with_suffix(".new"), series)


def annotate(series):
    with h5py.File(series, "r+") as file:
        file[f"note-{len(file)}"] = list(range(500))


def save_from_a_spreadsheet(log):
    log.write_bytes("\r\n".join([*log.read_text("utf-8-sig").split("\n")[:-1], ""]).encode("utf-8-sig"))
