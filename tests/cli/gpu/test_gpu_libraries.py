"""Generated libraries that hold both back ends."""

import subprocess
import sys

from gpu.test_gpu import HAS_DRIVER, needs_nvcc
from libraries import QUICKLY, build, shell

BOTH = """
import life
cpu, gpu = life.Solver(cells=(70, 33), backend="openmp"), life.Solver(cells=(70, 33))
for solver in (cpu, gpu):
    solver.step(9)
    solver.set_field("alive", solver.field("alive")[::-1])
    solver.step(4)
assert (cpu.field("alive") == gpu.field("alive")).all()
assert cpu.diagnostic("population") == gpu.diagnostic("population") > 0
print(cpu.backend, gpu.backend, life.Solver(cells=(8, 8), backend="auto").backend)
"""
WITHOUT_GPU = """
import life
try:
    life.Solver()
except OSError as error:
    print(error)
print(life.Solver(cells=(8, 8), backend="auto").backend)
"""


def test_one_library_chooses_its_back_end_at_run_time(paraiso):
    paraiso("generate", "life", "--backend=cuda-emulated", "--with=time_block=2", "--out=life")
    build(paraiso.folder / "life", "-DLIFE_EXAMPLES=OFF", QUICKLY)
    assert shell(sys.executable, "-c", BOTH, cwd=paraiso.folder / "life") == "openmp cuda cuda\n"


@needs_nvcc
def test_nvcc_builds_a_library_that_says_what_it_lacks(paraiso):
    paraiso("generate", "life", "--backend=cuda", "--out=life")
    built = build(paraiso.folder / "life", QUICKLY)
    if HAS_DRIVER:
        assert shell(sys.executable, "-c", BOTH, cwd=built.parent) == "openmp cuda cuda\n"
        return
    complaint, backend = shell(sys.executable, "-c", WITHOUT_GPU, cwd=built.parent).splitlines()
    assert "no NVIDIA driver" in complaint and backend == "openmp"
    for example in ("life_example", "life_example_c"):
        assert subprocess.run(built / example, capture_output=True).returncode == 3
