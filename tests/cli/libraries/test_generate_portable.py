"""A generated `blast` gives the bits of `paraiso run`: from each language, compiler and processor, and on ranks."""

import platform
import shutil
import sys

import pytest
from conftest import ANY_RANKS, MPIRUN, only_in_full
from libraries import QUICKLY, build, momentum_of_a_run, project, shell

CALLERS = """
    find_package(blast REQUIRED)
    foreach(kind c cpp f90)
      add_executable(from_${kind} blast.${kind})
      target_link_libraries(from_${kind} blast::blast)
    endforeach()
    target_link_libraries(from_f90 blast::fortran)
"""
FROM_PYTHON = """
import sys, blast
solver = blast.Solver(cells=(20, 12, 9), gamma=1.4)
solver.step(5)
solver.field("mom").tofile(sys.argv[1])
"""


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=only_in_full)])
def test_each_language_gets_the_bits_of_a_run(cold, compiler):
    wanted, home = momentum_of_a_run(cold), cold.folder
    tuned_for = ["blast", "--cells=32x32x32", "--threads=2"]
    winner = cold.json("tune", *tuned_for, "--budget=1s")["best"]["plan"]
    assert cold.json("generate", *tuned_for, "--out=made")["plan"] == winner
    shutil.rmtree(home / "cache")
    library = (home / "made").rename(home / "moved élsewhere")

    built = build(library, f"-DCMAKE_CXX_COMPILER={compiler}")
    lines = {shell(built / name) for name in ("blast_example", "blast_example_c")}
    assert len(lines) == 1 and "first entry of rho" in shell(built / "blast_example_fortran")
    assert "mass = " in shell(sys.executable, library / "examples/example.py")
    assert not any(word in shell("ldd", built / "libblast.so") for word in ("boost", "yaml", "fmt", "hdf5", "mpi"))

    shell("cmake", "--install", built, "--prefix", home / "prefix")
    shutil.rmtree(library)
    callers = build(project(home / "user", CALLERS, "C CXX Fortran"), f"-DCMAKE_PREFIX_PATH={home}/prefix")
    for kind in ("c", "cpp", "f90"):
        shell(callers / f"from_{kind}", home / kind)
    shell(sys.executable, "-c", FROM_PYTHON, home / "py", cwd=home / "prefix/share/blast")
    assert all((home / kind).read_bytes() == wanted for kind in ("c", "cpp", "f90", "py"))


def test_it_runs_on_communicators_that_the_caller_split(paraiso):
    paraiso("generate", "blast", "--ranks=4", "--with=halo=4", "--out=blast")
    commands = (
        "add_subdirectory(../blast b)\nadd_executable(a blast_on_ranks.cpp)\ntarget_link_libraries(a blast::blast)"
    )
    built = build(project(paraiso.folder / "user", commands), QUICKLY)
    shell(*MPIRUN, "-n", 5, built / "a", paraiso.folder / "mom", env=paraiso.environment | ANY_RANKS)
    wanted = momentum_of_a_run(paraiso)
    assert (paraiso.folder / "mom.0").read_bytes() == wanted == (paraiso.folder / "mom.1").read_bytes()


@only_in_full
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it crosses from x86")
def test_it_gives_the_same_bits_on_aarch64(paraiso):
    paraiso("generate", "blast", "--out=blast")
    commands = "add_subdirectory(../blast b)\nadd_executable(a blast.cpp)\ntarget_link_libraries(a blast::blast)"
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    built = build(project(paraiso.folder / "user", commands), *cross, "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++")
    shell("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", built / "a", paraiso.folder / "mom")
    assert (paraiso.folder / "mom").read_bytes() == momentum_of_a_run(paraiso)
