"""Runs the program as a user would, in an empty folder, with a cache of the test run's own."""

import copy
import csv
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
# Messages stay in shared memory, and the launcher on loopback.
LOCAL_MPI = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_pml": "ob1", "OMPI_MCA_oob_tcp_if_include": "lo"}
LOCAL_MPI |= {"HYDRA_IFACE": "lo", "UCX_TLS": "self,sm"}
MPIRUN = ["mpirun", "--bind-to", "none"]
# For a test's own mpirun: Open MPI 4 and 5 then start more ranks than there are cores, as root too.
ANY_RANKS = dict.fromkeys(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"], "1")
ANY_RANKS |= {"OMPI_MCA_rmaps_base_oversubscribe": "1", "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
PROGRAM = Path(os.environ.get("PARAISO", ROOT / "build/paraiso")).resolve()
SHIM = str(PROGRAM.parent / "tests/libnetwork_shim.so")
DISK_SHIM = str(PROGRAM.parent / "tests/libdisk_shim.so")
NFS_SHIM = str(PROGRAM.parent / "tests/libnfs_shim.so")
CLOCK_SHIM = str(PROGRAM.parent / "tests/libclock_shim.so")
SHARED_CODE = PROGRAM.parent / "tests/code"
PTX = {
    "PARAISO_NVCC": str(ROOT / "tests/ptx/nvcc"),
    "PTX_RUNTIME": str(PROGRAM.parent / "tests/libptx_runtime.a"),
    "LD_LIBRARY_PATH": str(PROGRAM.parent / "tests/driver"),
    "SHIM_MAJOR": "9",
}
FULL = "PARAISO_FULL" in os.environ
only_in_full = pytest.mark.skipif(not FULL, reason="it takes long, so only --full runs it")
sys.path.append(str(PROGRAM.parent / "python"))  # the build's package, and where scripts/test puts VTK


class Paraiso:
    program = str(PROGRAM)

    def __init__(self, folder, cache):
        self.folder = folder
        self.launcher = []
        self.environment = {**os.environ, **LOCAL_MPI, "PARAISO_CACHE": str(cache)}

    def start(self, *words, **environment):
        return subprocess.Popen(
            [*self.launcher, self.program, *map(str, words)],
            cwd=self.folder,
            env={**self.environment, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words, status=0, **environment):
        process = self.start(*words, **environment)
        stdout, stderr = process.communicate(timeout=600)
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(words, status, stdout, stderr)

    def json(self, *words, **keywords):
        return json.loads(self(*words, "--json", **keywords).stdout)

    def peak_bytes(self, *words):
        """A process inherits its parent's peak, so a small one stands between."""
        self(*words)  # so that no compiler runs below
        script = "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
        measured = copy.copy(self)
        measured.launcher = [sys.executable, "-S", "-c", script, *self.launcher]
        return 1024 * int(measured(*words).stdout.split()[-1])

    def under_mpirun(self, ranks):
        """The program as a user's own job script would start it, where it cannot start another job."""
        launched = copy.copy(self)
        launched.launcher = [*MPIRUN, "-n", str(ranks)]
        launched.environment = {**self.environment, **ANY_RANKS, "PARAISO_MPIRUN": "/nonexistent"}
        return launched

    def recipe(self, text, name="recipe.yaml"):
        (self.folder / name).write_text(textwrap.dedent(text))
        return name


def shipped(name):
    """The file of a recipe or a module."""
    return next((ROOT / "recipes").rglob(f"{name}.yaml"))


def rows(file):
    with open(file, newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Compiled code is named by all that goes into it, so the suites can share that part."""
    folder = tmp_path_factory.mktemp("cache")
    SHARED_CODE.mkdir(parents=True, exist_ok=True)
    (folder / "code").symlink_to(SHARED_CODE)
    return folder


@pytest.fixture
def paraiso(tmp_path, cache):
    return Paraiso(tmp_path, cache)


@pytest.fixture
def cold(tmp_path):
    """The program with an empty cache."""
    return Paraiso(tmp_path, tmp_path / "cache")


@pytest.fixture(params=["reference", "openmp"])
def backend(request):
    return ["--backend", request.param]


@pytest.fixture(scope="session")
def chromium():
    from browser import Browser

    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    errors = chromium.script_errors()
    chromium.get("about:blank")
    assert errors == []


@pytest.fixture
def solve(paraiso):
    """Runs a recipe's text, or a shipped one, on the reference. Gives its fields, its diagnostics and `time`."""

    def run(recipe, *words, backend="reference"):
        name = paraiso.recipe(recipe) if ":" in recipe else recipe
        done = paraiso.json("run", name, f"--backend={backend}", "--save=fields", *words)
        fields = {file.stem: np.load(file) for file in (paraiso.folder / "fields").glob("*.npy")}
        return SimpleNamespace(time=done["time"], **done["diagnostics"], **fields)

    return run
