"""Ranks on hosts of their own, which reach each other only over TCP."""

import subprocess

import pytest
from conftest import ROOT
from folders import contents

ON_HOSTS = ROOT / "scripts/on-hosts"


@pytest.fixture(autouse=True, scope="module")
def namespaces():
    if subprocess.run([ON_HOSTS, "1", "true"], capture_output=True).returncode != 0:
        pytest.skip("network namespaces cannot be made here")


def test_each_rank_has_its_own_host():
    names = subprocess.check_output([ON_HOSTS, "3", "sh", "-c", "$PARAISO_MPIRUN -n 3 hostname"], text=True)
    assert sorted(names.split()) == ["host1", "host2", "host3"]


@pytest.mark.parametrize("hosts, split", [(2, "1x1x2"), (4, "2x2x1")])
def test_the_bits_are_those_of_one_rank(paraiso, hosts, split):
    words = ["run", "blast", "--cells=40x36x32", "--steps=6", "--set=probes={values: [rho], points: [[0, 0, 0.1]]}"]
    paraiso(*words, "--save=alone", "--out=alone")
    paraiso.launcher = [ON_HOSTS, str(hosts)]
    paraiso(*words, "--save=apart", "--out=apart", "--threads=1", "--ranks", hosts, f"--with=split={split}")
    alone, apart = (contents(paraiso.folder / name) for name in ("alone", "apart"))
    for name in ("rho.npy", "mom.npy", "energy.npy", "probes.csv", "diagnostics.csv"):
        assert apart[name] == alone[name], name
