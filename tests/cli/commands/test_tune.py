"""Tuning from the command line. Nothing here depends on how fast a plan is."""

import csv
import json
import re
import signal

import pytest

BLAST = ["blast", "--cells", "24x20x16", "--threads", 2]


def test_run_uses_the_winner_for_the_same_problem_only(cold):
    assert cold.json("run", *BLAST)["plan_origin"] == "untuned"
    tuning = cold.json("tune", *BLAST, "--budget", "10s", "--with", "pad=5")
    assert tuning["trials"][0] == tuning["best"] and tuning["default"] in tuning["trials"]
    assert tuning["best"]["cell_updates_per_second"] >= tuning["default"]["cell_updates_per_second"] > 0
    speeds = [trial["cell_updates_per_second"] for trial in tuning["trials"]]
    assert speeds == sorted(speeds, reverse=True)
    assert all(trial["plan"]["pad"] == 5 and trial["verdict"] == "correct" for trial in tuning["trials"])
    assert json.loads((cold.folder / "blast.out/trials.json").read_text()) == tuning

    winner = tuning["best"]["plan"]
    assert cold.json("run", *BLAST)["plan"] == winner
    assert cold.json("run", *BLAST, "--set", "gamma=1.4", "--steps", 3)["plan"] == winner
    assert cold.json("run", *BLAST, "--with", "pad=6")["plan"]["pad"] == 6
    assert cold.json("run", "blast", "--cells", "24x20x17", "--threads", 2)["plan"]["pad"] == 0
    assert cold.json("run", *BLAST[:-1], 1)["plan"]["pad"] == 0

    for remembered in cold.folder.glob("cache/plans/*"):
        remembered.write_text("layout: {")
    assert cold.json("run", *BLAST)["plan_origin"] == "untuned"
    assert cold.json("run", *BLAST, "--plan", "blast.out/plan.yaml")["plan"] == winner


def test_tune_prints_its_progress_and_a_ranking(paraiso):
    (paraiso.folder / "start.csv").write_text("1,2\n3,4\n5,6\n")
    recipe = paraiso.recipe("""
        name: ../escape
        grid: {cells: [3, 2]}
        fields: {u: {type: real, from: start.csv}}
        boundary: {all: mirror}
        step: u = (u@(x-1) + u@(y+1)) / 2
    """)
    done = paraiso("tune", recipe, "--budget", "3s")
    assert "* 1.00 of untuned  layout=" in done.stderr and "untuned" in done.stdout
    assert (paraiso.folder / ".._escape.out/plan.yaml").exists()


def test_a_recipe_that_cannot_run_is_not_tuned(paraiso):
    head = "grid: {cells: [8]}\nfields: {u: real}\n"
    assert "nothing to tune" in paraiso("tune", paraiso.recipe(head), status=2).stderr
    assert "time step" in paraiso("tune", paraiso.recipe(head + "step: u += 1\ntime_step: -1\n"), status=1).stderr
    assert "'u'" in paraiso("tune", paraiso.recipe(head + "step: u = log(u)\n"), status=1).stderr


HEAT = ["heat", "--cells", "40x24x20", "--threads", 2]


def test_ctrl_c_keeps_the_best_so_far_and_a_second_tune_goes_on(cold):
    with cold.start("tune", *HEAT, "--budget", "1h", "--json") as process:
        for _ in range(4):  # the heading, and three trials
            process.stderr.readline()
        process.send_signal(signal.SIGINT)
        first = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 0 and len(first["trials"]) >= 3
    assert cold.json("run", *HEAT)["plan"] == first["best"]["plan"]

    plans = [trial["plan"] for trial in cold.json("tune", *HEAT, "--budget", "2s")["trials"]]
    assert all(plans.count(trial["plan"]) == 1 for trial in first["trials"])


def test_the_plain_plan_may_win(paraiso):
    with paraiso.start("tune", "life", "--cells", "64x48", "--threads", 1, "--budget", "1h", "--json") as process:
        next(line for line in process.stderr if line.rstrip().endswith("tile=0x0 fusion=store"))
        process.send_signal(signal.SIGINT)
        tuning = json.loads(process.communicate(timeout=60)[0])
    assert tuning["plain"]["plan"] in [trial["plan"] for trial in tuning["trials"]]


def test_an_estimate_is_the_untuned_plan_and_needs_no_compiler(cold):
    estimate = cold.json("tune", *HEAT, "--estimate", PARAISO_CXX="/nonexistent")
    assert estimate["estimated"] and estimate["best"]["cell_updates_per_second"] > 0
    shown = cold("show", *HEAT, "--stage", "plan").stdout
    assert f"tile={estimate['best']['plan']['tile']}" in shown and "untuned" in shown and "is limited by" in shown


def test_compare_measures_every_combination(paraiso):
    lines = paraiso(
        "compare", *BLAST, "--vary", "layout=soa,aos,aosoa", "--vary", "tile=0x8x0,0x32x0", "--rounds", 3
    ).stdout
    assert len(re.findall(r"^(soa|aos|aosoa) +0x\d+x0 +[\d.]+ \w+", lines, re.MULTILINE)) == 6
    with (paraiso.folder / "blast.out/trials.csv").open() as file:
        rows = list(csv.DictReader(file))
    trials = json.loads((paraiso.folder / "blast.out/trials.json").read_text())["trials"]
    assert [(row["layout"], row["tile"]) for row in rows] == [
        (each["plan"]["layout"], each["plan"]["tile"]) for each in trials
    ]
    assert [float(row["cell_updates_per_second"]) for row in rows] == [
        each["cell_updates_per_second"] for each in trials
    ]
    assert all(each["verdict"] == "correct" and len(each["samples"]) == 3 for each in trials)


def test_compare_holds_the_other_knobs_and_times_no_plan_twice(paraiso):
    def other_knobs(tuning, varied):
        return {json.dumps(trial["plan"] | {varied: None}) for trial in tuning["trials"]}

    large = ["heat", "--cells=256x256x128", "--threads=2", "--vary=time_block=1,8", "--rounds=1"]
    assert len(other_knobs(paraiso.json("compare", *large), "time_block")) == 1
    for trial in paraiso.json("compare", *large, "--adapt")["trials"]:
        pinned = f"--with=time_block={trial['plan']['time_block']}"
        assert trial["plan"] == paraiso.json("tune", *large[:3], pinned, "--estimate")["best"]["plan"]

    tuning = paraiso.json("compare", *BLAST, "--vary=pad=0,8", "--rounds=3")
    assert len(other_knobs(tuning, "pad")) == 1
    assert tuning["default"]["samples"] == tuning["trials"][0]["samples"]


@pytest.mark.parametrize(
    ("speeds", "tied", "spread", "said"),
    [
        (
            (2, 6, 3),
            (),
            0.01,
            "The fastest is pad=1: it is 2.00 times as fast as pad=2, and 3.00 times as fast as pad=0.",
        ),
        ((6, 5.9, 3), (1,), 0.01, "The fastest is pad=0, tied with pad=1: it is 2.00 times as fast as pad=2."),
        ((6, 5.9, 5.8), (1, 2), 0.2, "It makes no difference: all 3 are equally fast, within the noise."),
    ],
)
def test_a_comparison_opens_with_its_answer(paraiso, speeds, tied, spread, said):
    done = paraiso("compare", "sod", "--vary=pad=0,1,2", "--rounds=3")
    assert re.match(r"(The fastest is pad=\d|It makes no difference).*\.\n", done.stdout)
    tuning = json.loads((paraiso.folder / "sod.out/trials.json").read_text())
    for place, trial in enumerate(tuning["trials"]):
        trial.update(cell_updates_per_second=speeds[place], tied=place in tied, spread=spread)
    (paraiso.folder / "edited.json").write_text(json.dumps(tuning))
    paraiso("report", "edited.json", "--out=edited")
    page = (paraiso.folder / "edited/report.html").read_text()
    assert said in page and ("too busy to rank" in page) == (spread > 0.1)


def test_a_loop_has_knobs_of_its_own(paraiso):
    knobs = ["--with=chain=30", "--with=strip.2.face_flux=0", "--with=jam=true", "--with=width=16"]
    whole = paraiso.json("run", *BLAST, "--steps=5", "--with=chain=0", "--with=jam=false")
    cut = paraiso.json("run", *BLAST, "--steps=5", *knobs)
    assert cut["diagnostics"] == whole["diagnostics"] and cut["plan"]["strip.2.face_flux"] == 0
    assert "1.face_flux, 1.update" in paraiso("run", *BLAST, "--with=chain.3.flux=30", status=2).stderr
    (paraiso.folder / "plan.yaml").write_text("chain.3.flux: 30\n")
    assert "names no loop" in paraiso("run", *BLAST, "--steps=1", "--plan=plan.yaml").stderr


def test_compare_also_varies_options(paraiso):
    varied = ["--vary", "backend=reference,openmp", "--vary", "cells=64,96", "--vary", "threads=1"]
    trials = paraiso.json("compare", "sod", *varied, "--with", "pad=2", "--rounds", 1)["trials"]
    assert [(each["backend"], each["cells"], each["plan"].get("pad")) for each in trials] == [
        ("reference", [64], None),
        ("reference", [96], None),
        ("openmp", [64], 2),
        ("openmp", [96], 2),
    ]
