"""How ranks are started and stopped, under whichever MPI this build has."""

import signal

import pytest
from folders import checkpoints, wait_for

LAUNCHERS = {
    "pals": {"PALS_RANKID": None},
    "alps": {"ALPS_APP_PE": None},
    "hydra": {"MPI_LOCALNRANKS": "2", "PMI_SIZE": "2", "PMI_RANK": None},
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_only_the_first_rank_answers_what_needs_no_mpi(paraiso, launcher):
    for words in (["--version"], ["check", "sod"], ["help", "run"]):
        first, second = (
            paraiso(*words, **{name: value or rank for name, value in LAUNCHERS[launcher].items()}).stdout
            for rank in "01"
        )
        assert first == paraiso(*words).stdout and second == ""


def test_a_steps_variables_alone_do_not_make_a_rank(paraiso):
    inherited = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert paraiso.json("run", "sod", **inherited)["ranks"] == 1
    assert paraiso.json("run", "sod", "--ranks=2", **inherited)["ranks"] == 2


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_signals_reach_the_ranks(paraiso, stop):
    out = paraiso.folder / "heat.out"
    with paraiso.start("run", "heat", "--cells=16x16x16", "--steps=1000000000", "--ranks=2") as process:
        wait_for((out / "diagnostics.csv").exists, process)
        process.send_signal(signal.SIGUSR1)
        wait_for(lambda: checkpoints(out), process)
        process.send_signal(stop)
        complaints = process.communicate(timeout=60)[1]
    assert (
        process.returncode == 128 + stop and complaints.startswith("paraiso: stopped") and complaints.count("\n") == 1
    )
