"""Tuning, comparing and estimating on several ranks. The only time that counts here is an injected delay."""

import pytest
from conftest import SHIM

HEAT = ["heat", "--cells", "64x64", "--threads", 1]


@pytest.mark.parametrize("nested", [True, False], ids=["--ranks", "mpirun"])
def test_the_winner_is_remembered_for_its_ranks(cold, nested):
    on_two, ranks = (cold, ["--ranks", 2]) if nested else (cold.under_mpirun(2), [])
    tuning = on_two.json("tune", *HEAT, *ranks, "--budget", "5s")
    assert tuning["ranks"] == 2 and all(trial["verdict"] == "correct" for trial in tuning["trials"])
    run = on_two.json("test", *HEAT, *ranks)["recipes"][0]
    assert (run["plan"], run["plan_origin"]) == (tuning["best"]["plan"], "tuned")
    assert cold.json("run", *HEAT)["plan_origin"] == "untuned"


def test_tune_weighs_ranks_against_threads(paraiso):
    tuning = paraiso.json("tune", "heat", "--cells", "64x64", "--ranks", "1,2", "--budget", "4s")
    assert [each["ranks"] for each in tuning["candidates"]] == [1, 2]
    fastest = max(tuning["candidates"], key=lambda each: each["best"]["cell_updates_per_second"])
    assert tuning["ranks"] == fastest["ranks"]


def test_compare_varies_halos_and_ranks(paraiso):
    trials = paraiso.json("compare", *HEAT, "--ranks", 2, "--vary", "halo=1,2,4", "--rounds", 2)["trials"]
    assert [(each["plan"]["halo"], each["verdict"]) for each in trials] == [(n, "correct") for n in (1, 2, 4)]
    trials = paraiso.json("compare", *HEAT, "--vary", "ranks=1,3", "--rounds", 1)["trials"]
    assert [(each["ranks"], each["verdict"]) for each in trials] == [(1, "correct"), (3, "correct")]


def test_slow_messages_get_a_wide_halo(cold):
    tuning = cold.json("tune", *HEAT, "--ranks", 2, "--budget", "5s", LD_PRELOAD=SHIM, SHIM_DELAY="200e-6")
    assert tuning["latency"] >= 200e-6 and tuning["best"]["plan"]["halo"] >= 4


def test_a_cluster_that_is_not_at_hand_is_estimated(paraiso):
    def estimate(latency):
        words = ["tune", "heat", "--cells", "1024x1024x256", "--estimate", "--ranks", 512, "--threads", 2]
        words += ["--latency", latency, "--bandwidth", "100Gb/s"]
        assert "prediction" in paraiso(*words, PARAISO_MPIRUN="/nonexistent").stdout
        return paraiso.json(*words)["best"]

    near, far = estimate("1us"), estimate("2ms")
    x, y, z = map(int, near["plan"]["split"].split("x"))
    assert x * y * z == 512 and near["verdict"] == "estimated"
    assert far["plan"]["halo"] > near["plan"]["halo"]
    assert 0 < far["predicted_efficiency"] < near["predicted_efficiency"] < 1
