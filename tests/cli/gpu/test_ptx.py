"""What nvcc really makes, run on the emulator; and the pack that takes the same checks to a GPU."""

import os
import re
import subprocess

import pytest
from conftest import FULL, PROGRAM, PTX, ROOT, only_in_full
from gpu.test_gpu import needs_nvcc
from gpu.test_gpu_conformance import command, saved
from language.test_conformance import RUNNABLE, each, plans
from libraries import shell

pytestmark = needs_nvcc


def agrees(paraiso, *words, knobs=(), status=0, **environment):
    paraiso(*words, "--backend=reference", "--set=subnormals=keep", "--save=wanted", status=status)
    paraiso(*words, "--backend=cuda", *knobs, "--save=got", status=status, **PTX, **environment)
    return status or saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}


@each(RUNNABLE if FULL else RUNNABLE[3::40])
def test_the_conformance_suite(paraiso, case):
    assert agrees(paraiso, *command(case), knobs=next(plans(case)), status=int(case.parent.name == "failing"))


@only_in_full
def test_blast_has_the_processors_bits_and_few_slow_divisions(paraiso):
    words = ["run", "blast", "--cells=40x40x40", "--steps=30"]
    assert agrees(paraiso, *words, knobs=["--with=block=16x16"], PTX_DIVISIONS="divisions")
    made, slow = map(int, (paraiso.folder / "divisions").read_text().split())
    print(f"{slow} of {made} divisions are slow")
    assert made > 1e5 and slow < 0.05 * made


def test_a_gpu_newer_than_the_toolkit_gets_its_ptx(paraiso):
    paraiso("run", "life", "--cells=9x9", "--steps=1", "--backend=cuda", **PTX | {"SHIM_MAJOR": "99"})


def test_a_gpu_in_exclusive_mode_tries_its_plans_in_turn(paraiso):
    words = ["compare", "life", "--cells=64x48", "--backend=cuda", "--vary=pad=0,32", "--rounds=2"]
    trials = paraiso.json(*words, **PTX, SHIM_EXCLUSIVE="1", PTX_EXCLUSIVE=str(paraiso.folder / "lock"))["trials"]
    assert [trial["verdict"] for trial in trials] == ["correct"] * 2


def test_ranks_find_their_gpus_without_a_fork(paraiso):
    assert agrees(paraiso, "run", "life", "--cells=64x48", "--steps=3", knobs=["--ranks=2"])


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    shell(ROOT / "scripts/gpu-pack", folder / "made", env=os.environ | {"PARAISO_BUILD": str(PROGRAM.parent)})
    return (folder / "made").rename(folder / "moved")


def test_the_pack_is_small_and_needs_only_the_systems_c_and_cxx(pack):
    assert sum(file.stat().st_size for file in pack.rglob("*") if file.is_file()) < 55 * 2**20
    outside = {
        name
        for name, path in re.findall(r"lib([\w+]+)\S* => (\S+)", shell("ldd", pack / "bin/paraiso"))
        if str(pack) not in path
    }
    assert outside <= {"c", "m", "resolv", "gcc_s", "stdc++"}
    assert "fields" in shell(pack / "bin/paraiso", "check", "sod")


@only_in_full
@pytest.mark.parametrize("fault", ["", "sub.rn.f64=add.rn.f64"], ids=["sound", "planted"])
def test_the_packs_check_runs_to_its_end(pack, fault):
    done = subprocess.run(
        [pack / "check", "--small"], env=os.environ | PTX | {"PTX_FAULT": fault}, capture_output=True, text=True
    )
    print(done.stdout)
    assert done.returncode == bool(fault) and ("FAILED  recipe sod" in done.stdout) == bool(fault), (
        done.stdout + done.stderr
    )
    assert "passed  restart" in done.stdout and re.search(r"passed.* in \d+ s\n$", done.stdout)


@only_in_full
def test_the_packs_bench_prints_its_table(pack):
    table = shell(pack / "bench", "--small", env=os.environ | PTX)
    print(table)
    assert len(re.findall(r"^\| .*x\d+ \| \d+ \| \d+ \| \d+\.\d\d \|.*block=", table, re.MULTILINE)) == 4
