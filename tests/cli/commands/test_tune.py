"""Tuning from the command line. Nothing here depends on how fast a plan is."""

import csv
import json
import re
import signal

BLAST = ["blast", "--cells", "24x20x16", "--threads", 2]


def test_run_uses_the_winner_for_the_same_problem_only(cold):
    assert cold.json("run", *BLAST)["plan_origin"] == "untuned"
    tuning = cold.json("tune", *BLAST, "--budget", "10s", "--with", "pad=5")
    assert tuning["trials"][0] == tuning["best"] and tuning["default"] in tuning["trials"]
    assert tuning["best"]["cell_updates_per_second"] >= tuning["default"]["cell_updates_per_second"] > 0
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
    assert "layout=" in done.stderr and "untuned" in done.stdout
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
        for _ in range(8):  # the heading, at most six of the model's plans, and one more
            process.stderr.readline()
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


def test_compare_also_varies_options(paraiso):
    varied = ["--vary", "backend=reference,openmp", "--vary", "cells=64,96", "--vary", "threads=1"]
    trials = paraiso.json("compare", "sod", *varied, "--with", "pad=2", "--rounds", 1)["trials"]
    assert [(each["backend"], each["cells"], each["plan"].get("pad")) for each in trials] == [
        ("reference", [64], None),
        ("reference", [96], None),
        ("openmp", [64], 2),
        ("openmp", [96], 2),
    ]
