"""A restart knows its problem, and never loses or mislabels what earlier legs have finished."""

import re
import shlex
import shutil
import signal

import folders
import h5py
import numpy as np
import pytest
from conftest import DISK_SHIM, rows
from folders import checkpoints, contents, legs, wait_for

# After n steps, u = start + slope + n * gain * rate.
RAMP = """
    name: ramp
    use: [forward_euler]
    grid: {cells: [6, 4]}
    constants: {gain: 1}
    parameters: {start: 0, rate: 1}
    fields: {u: real, slope: {type: real, from: slope.csv, fixed: true}}
    tables: {ones: {from: ones.csv}}
    boundary: {all: outflow}
    define: |
      push = gain * rate * at(ones, 1)
      twice = 2 * u
    initial: u = start + slope
    equations: d_dt(u) = push + 0.5 * (u@(x+1) - u)
    time_step: 1
    diagnostics: {low: grid_min(u)}
    probes: {values: [u], points: [[0.5, 0.125]], steps: 2}
    log: {steps: 2}
    output:
      - {format: vtkhdf, values: [u], steps: 4}
      - {format: npy, values: [twice], steps: 4}
    checkpoint: {steps: 5}
    run: {steps: 10}
    expect: [low == step_count]
"""
RUN = ["run", "recipe.yaml", "--backend=reference"]


@pytest.fixture
def out(paraiso):
    paraiso.recipe(RAMP)
    (paraiso.folder / "slope.csv").write_text("0,10,20,30\n" * 6)
    (paraiso.folder / "ones.csv").write_text("1\n1\n1\n")
    return paraiso.folder / "ramp.out"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def lows(out):
    """By step, the least u of each frame, on which the series, the arrays and the log must agree."""
    with h5py.File(out / "fields.vtkhdf") as file:
        series = dict(zip(file["step"], file["frames/u"][:].min((1, 2)), strict=True))
    listed = [row for row in rows(out / "frames.csv") if row["file"].endswith("npy")]
    assert {int(row["step"]): np.load(out / row["file"]).min() / 2 for row in listed} == series
    assert {int(row["step"]): float(row["low"]) for row in rows(out / "diagnostics.csv")}.items() >= series.items()
    return series


def unchanged(*steps):
    return {step: step for step in steps}


@pytest.mark.parametrize(
    "file, old, new, expected",
    [
        ("recipe.yaml", "gain: 1", "gain: 2", "'gain' is 1 in the checkpoint, but 2 now"),
        ("recipe.yaml", "start: 0", "start: 3", "'start' is 0 in the checkpoint, but 3 now"),
        ("recipe.yaml", "start + slope", "start - slope", "what 'initial' computes has changed"),
        ("recipe.yaml", "outflow", "periodic", "what a step computes has changed"),
        ("recipe.yaml", "forward_euler", "ssprk2", "ssprk2"),
        ("recipe.yaml", "time_step: 1", "time_step: 0.5", "what 'time_step' computes has changed"),
        ("recipe.yaml", "0.125", "0.375", "the position of a probe"),
        ("recipe.yaml", "grid_min", "grid_max", "the diagnostic 'low' has changed"),
        ("recipe.yaml", "2 * u", "3 * u", "what the npy output shows as 'twice' has changed"),
        ("slope.csv", "30", "31", "the file of the field 'slope' has changed"),
        ("ones.csv", "1", "2", "the table 'ones' has changed"),
    ],
)
def test_another_problem_is_refused_with_the_difference(paraiso, out, file, old, new, expected):
    paraiso(*RUN)
    before = contents(out)
    edit(paraiso.folder / file, old, new)
    for end in ("--steps=10", "--steps=20"):
        complaints = paraiso(*RUN, "--restart", end, status=2).stderr
        assert expected in complaints and "--accept-changes" in complaints
    assert contents(out) == before


def test_a_scan_over_one_folder_never_gets_the_first_answer(paraiso, out):
    assert paraiso.json(*RUN, "--restart", "--set=gain=1")["diagnostics"]["low"] == 10
    for change in ("--set=gain=2", "--set=rate=2"):
        for command in ("run", "test"):
            assert "another problem" in paraiso(command, *RUN[1:], "--restart", change, status=2).stderr
    assert "another problem" in paraiso("test", *RUN[1:], "--restart", "--set=rate=2", "--steps=12", status=2).stderr


def test_a_changed_module_of_the_users_own_is_another_problem(paraiso, out):
    paraiso.recipe("define: drift = 1", "mine.yaml")
    edit(paraiso.folder / "recipe.yaml", "[forward_euler]", "[forward_euler, ./mine.yaml]")
    edit(paraiso.folder / "recipe.yaml", "= push", "= drift * push")
    paraiso(*RUN)
    paraiso.recipe("define: drift = 2", "mine.yaml")
    assert "a step computes" in paraiso(*RUN, "--restart", "--steps=20", status=2).stderr


def test_spelling_comments_and_timetables_are_no_change(paraiso, out):
    paraiso(*RUN)
    recipe = (paraiso.folder / "recipe.yaml").rename(paraiso.folder / "renamed.yaml")
    for old, new in [
        ("push", "forcing"),
        ("start + slope", "(slope + start)  # tilted"),
        ("0.5 * (u@(x+1) - u)", "(u@(x + 1) - u) * (1/2)"),
        ("start: 0, rate: 1", "unused: 7, rate: 1.0, start: 0"),
        ("log: {steps: 2}", "log: {steps: 1}\ndescription: A ramp."),
        ("slope.csv", "tilt.npy"),
    ]:
        edit(recipe, old, new)
    np.save(paraiso.folder / "tilt.npy", np.tile(10.0 * np.arange(4), (6, 1)))
    (paraiso.folder / "ones.csv").write_bytes(b"# all the same\r\n1.0\r\n1.0\r\n1e0\r\n")
    assert "goes on with" not in paraiso("run", recipe, "--restart", "--steps=12").stderr
    assert lows(out) == unchanged(0, 4, 8, 10, 12) and len({leg["problem"] for leg in legs(out)}) == 1


def test_a_deliberate_change_takes_a_flag_and_is_recorded(paraiso, out):
    paraiso(*RUN)
    assert "another problem" in paraiso(*RUN, "--restart", "--accept-changes", "--set=gain=3", "--steps=16").stderr
    paraiso(*RUN, "--restart", "--set=gain=3", "--steps=30")
    assert lows(out) == unchanged(0, 4, 8, 10) | {step: 3 * step - 20 for step in (12, 16, 20, 24, 28, 30)}
    first, second, third = legs(out)
    assert [(leg["start"]["step"], leg["end"]["step"]) for leg in legs(out)] == [(0, 10), (10, 16), (16, 30)]
    assert first["problem"] != second["problem"] == third["problem"] and third["changes"] == []
    assert any("'gain' is 1 in the checkpoint, but 3 now" in change for change in second["changes"])
    assert [each.name[-5:-3] for each in checkpoints(out)] == ["10", "25", "30"]
    assert "needs --restart" in paraiso(*RUN, "--accept-changes", status=2).stderr


def test_a_redefined_column_is_never_appended_under_its_old_name(paraiso, out):
    paraiso(*RUN)
    before = contents(out)
    paraiso(*RUN, "--restart", "--accept-changes", "--steps=12", "--set=diagnostics.low=grid_max(u)")
    assert (out / "previous-1/diagnostics.csv").read_bytes() == before["diagnostics.csv"]
    assert [(row["step"], float(row["low"])) for row in rows(out / "diagnostics.csv")] == [("12", 42)]


def test_an_extended_run_keeps_its_final_frames(paraiso, out):
    for steps in (10, 11, 17):
        paraiso(*RUN, "--restart", "--steps", steps)
    assert lows(out) == unchanged(0, 4, 8, 10, 11, 12, 16, 17) and not list(out.glob("previous-*"))


def test_a_finished_job_that_is_submitted_again_does_nothing(paraiso, out):
    edit(paraiso.folder / "recipe.yaml", "checkpoint: {steps: 5}\n", "")
    job = [*RUN, "--restart", "--steps=200"]
    paraiso(*job, status=143, LD_PRELOAD=DISK_SHIM, SHIM_KILL_AT="20", SHIM_SIGNAL=str(int(signal.SIGTERM)))
    paraiso(*job)
    before = contents(out)
    assert "nothing is done" in paraiso(*job).stderr
    assert "counts from the very start" in paraiso(*RUN, "--restart", "--steps=150", status=2).stderr
    assert contents(out) == before and lows(out) == unchanged(*range(0, 201, 4))


def test_a_shorter_run_keeps_the_frames_that_it_does_not_write_again(paraiso, out):
    paraiso(*RUN, "--steps=20")
    checkpoints(out)[-1].unlink()
    paraiso(*RUN, "--restart", "--steps=17")
    assert lows(out) == unchanged(0, 4, 8, 12, 16, 17)
    with h5py.File(out / "previous-1/fields.vtkhdf") as file:
        assert file["frames/u"][-1].min() == 20
    assert np.load(out / "previous-1/twice_0005.npy").min() == 40


def test_a_mistyped_parameter_costs_no_checkpoint_and_no_copy(paraiso, out):
    paraiso(*RUN)
    good = checkpoints(out)[-1]
    shutil.copy(good, out / "checkpoint-100.h5")
    assert "rate is 1 in the checkpoint, but 10 now" in paraiso(*RUN, "--restart", "--set=rate=10", "--steps=40").stderr
    assert good.read_bytes() == (out / "checkpoint-100.h5").read_bytes()
    for later in checkpoints(out)[1:]:
        later.unlink()
    paraiso(*RUN, "--restart", "--steps=16")
    assert lows(out) == unchanged(0, 4, 8, 10, 12, 16) and (out / "checkpoint-100.h5").exists()


@pytest.mark.parametrize(
    "name, save",
    [
        ("fields.vtkhdf", folders.repack),
        ("fields.vtkhdf", folders.annotate),
        ("diagnostics.csv", folders.save_from_a_spreadsheet),
        ("probes.csv", folders.save_from_a_spreadsheet),
        ("frames.csv", folders.save_from_a_spreadsheet),
    ],
)
def test_a_file_that_was_saved_again_is_kept_and_the_run_goes_on_whole(paraiso, out, name, save):
    paraiso(*RUN)
    save(out / name)
    saved = (out / name).read_bytes()
    paraiso(*RUN, "--restart", "--steps=16")
    assert (out / "previous-1" / name).read_bytes() == saved and lows(out) == unchanged(0, 4, 8, 10, 12, 16)
    assert [float(row["u@0"]) for row in rows(out / "probes.csv")] == list(range(0, 17, 2))


def test_a_log_with_other_numbers_is_not_continued(paraiso, out):
    paraiso(*RUN)
    edit(out / "diagnostics.csv", "4,4,4", "4,4,5")
    assert "diagnostics.csv starts afresh" in paraiso(*RUN, "--restart", "--steps=12").stderr
    assert "4,4,5" in (out / "previous-1/diagnostics.csv").read_text()


def test_the_message_of_a_second_job_leads_back_to_its_own_run(paraiso, out):
    endless = [*RUN, "--steps=1000000000", "--set=output=[]", "--set=checkpoint="]
    with paraiso.start(*endless) as first:
        wait_for((out / "diagnostics.csv").exists, first)
        with paraiso.start(*endless, "--set=start=0.5") as second:
            wait_for((out / "concurrent-1/diagnostics.csv").exists, second)
            second.terminate()
            advice = shlex.split(re.search(r"; (.*--restart) goes on", second.communicate()[1])[1])
        first.terminate()
    steps = folders.newest_step(out / "concurrent-1") + 1
    done = paraiso.json(*RUN, *endless[-2:], "--set=start=0.5", *advice, "--steps", steps)
    assert done["diagnostics"]["low"] == steps + 0.5 and len(legs(out / "concurrent-1")) == 2 and len(legs(out)) == 1


def test_tuning_again_keeps_the_last_plan_and_trials(paraiso, out):
    found = []
    for words in (["tune", "--budget=1s"], ["tune", "--budget=1s", "--with=pad=3"], ["compare", "--vary=pad=1,2"]):
        paraiso(words[0], "recipe.yaml", *words[1:])
        found += contents(out).values()
    assert {file.read_bytes() for file in out.rglob("*.*")} >= set(found)
    assert "pad: 3" in (out / "plan.yaml").read_text()


def test_inputs_stay_in_the_output_folder(paraiso, out):
    paraiso(*RUN)
    start = (out / "twice_0001.npy").read_bytes()
    again = [*RUN, "--set=fields.slope.from=ramp.out/twice_0001.npy"]
    assert "is an input of this run" in paraiso(*again, status=2).stderr
    assert paraiso.json(*again, "--set=output=[]")["diagnostics"]["low"] == 18
    assert (out / "twice_0001.npy").read_bytes() == start
    for _ in range(2):
        paraiso(*RUN, "--out=.")
    assert not {"recipe.yaml", "slope.csv", "ones.csv"} & set(contents(paraiso.folder / "previous-1"))
