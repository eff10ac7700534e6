"""The manual's job script, and an interactive shell, under a real Slurm on loopback."""

import os
import pty
import re
import shutil
import socket
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import FULL, PROGRAM, ROOT, shipped
from folders import checkpoints, legs, newest_step

pytestmark = pytest.mark.skipif(
    not (FULL and os.geteuid() == 0 and shutil.which("slurmctld")), reason="Slurm needs root and scripts/test --full"
)

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName={host} NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().split(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, host=host, ports=[free_port(), free_port()]))
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "paraiso").symlink_to(PROGRAM)
    settings = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{folder}:{os.environ['PATH']}"}
    files = {"key-file": "key", "socket": "munge", "pid-file": "munged.pid", "seed-file": "seed"}
    munge = ["munged", "--foreground", "--force", *(f"--{option}={folder / name}" for option, name in files.items())]
    daemons = []
    try:
        for command in (munge, ["slurmctld", "-D"], ["slurmd", "-D"]):
            with open(folder / f"{command[0]}.log", "w") as log:
                daemons.append(subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log))
            time.sleep(1)
        subprocess.run(["srun", "true"], env=os.environ | settings, check=True, timeout=120)
        yield settings
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


@pytest.fixture
def slurm(paraiso, cluster):
    def run(*words, **keywords):
        environment = paraiso.environment | cluster
        keywords = keywords or {"capture_output": True, "text": True}
        return subprocess.run(words, cwd=paraiso.folder, env=environment, timeout=900, **keywords)

    return run


def test_the_manuals_job_stops_before_its_time_limit_and_goes_on_when_submitted_again(paraiso, slurm):
    script = re.search(r"```sh\n(#!/bin/bash\n#SBATCH.*?)```", (ROOT / "docs/clusters.md").read_text(), re.DOTALL)[1]
    shutil.copy(shipped("blast"), paraiso.folder)
    problem = ["--cells=24x24x24", "--until=1e9"]
    paraiso("run", "blast.yaml", *problem, "--steps=1", "--ranks=2", "--out=compiled")
    out = paraiso.folder / "blast.out"

    def submit(steps):
        text = script.replace("--cells 1024x1024x1024", " ".join([*problem, f"--steps={steps}"]))
        (paraiso.folder / "job").write_text(text.replace("--budget 5m", "--budget 1s"))
        smaller = ["--nodes=1", "--cpus-per-task=1", "--time=2", "--signal=TERM@50", "--output=job.log"]
        status = slurm("sbatch", "--wait", *smaller, "job").returncode
        return status, (paraiso.folder / "job.log").read_text()

    status, log = submit(10**9)
    assert status == 143 and "--restart goes on" in log and "2 ranks" in log, log
    steps = newest_step(out) + 20
    status, log = submit(steps)
    assert status == 0 and "going on from" in log and "tuning" not in log, log
    assert [leg["end"]["state"] for leg in legs(out)] == ["stopped", "finished"]
    paraiso("run", "blast.yaml", *problem, f"--steps={steps}", "--save=unbroken", "--out=unbroken")
    with h5py.File(checkpoints(out)[-1]) as last:
        assert np.array_equal(last["fields/rho"][:].T, np.load(paraiso.folder / "unbroken/rho.npy"))


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_an_interactive_shell_is_no_rank(paraiso, slurm, mpi):
    commands = """
        paraiso --version && paraiso check sod && paraiso run sod && paraiso run sod --ranks 2 &&
        srun --overlap --mpi=pmix -n 2 timeout 300 paraiso run sod
    """
    shell = f"[ $SLURM_PROCID = 0 ] || exit 0; ({commands}) >log 2>&1; echo status $? >>log"
    terminal = pty.openpty()[1]
    slurm("srun", "-n", "2", f"--mpi={mpi}", "--pty", "sh", "-c", shell, stdin=terminal, stdout=terminal)
    log = (paraiso.folder / "log").read_text()
    assert "status 0" in log and log.count("l1_error") == 3 and log.count("on 2 ranks") == 2, log


def test_tasks_that_mpi_does_not_join_are_refused(slurm):
    done = slurm("srun", "-n", "2", "--mpi=none", "paraiso", "run", "sod")
    assert done.returncode != 0 and "l1_error" not in done.stdout
    assert slurm("srun", "-n", "2", "--mpi=none", "paraiso", "--version").stdout.count("paraiso") == 1
