"""A library in a Python program that forks, is interrupted, or has threads of its own."""

import signal
import subprocess
import sys
import textwrap

import pytest
from conftest import Paraiso
from libraries import QUICKLY, build, shell


@pytest.fixture(scope="module")
def python(tmp_path_factory, cache):
    paraiso = Paraiso(tmp_path_factory.mktemp("library"), cache)
    paraiso("generate", "heat", "--cells=32x32x32", "--threads=2", "--out=heat")
    build(paraiso.folder / "heat", QUICKLY)
    start = f"""
        import sys
        sys.path.append({str(paraiso.folder / "heat")!r})
        import heat

        def total(steps):
            solver = heat.Solver(threads=2)
            solver.step(steps)
            return solver.field("u").tobytes()
    """
    return lambda text: [sys.executable, "-c", textwrap.dedent(start) + textwrap.dedent(text)]


@pytest.mark.parametrize("pool", ["multiprocessing.get_context('fork').Pool", "multiprocessing.pool.ThreadPool"])
def test_workers_step_after_their_parent_has(python, pool):
    script = f"""
        import multiprocessing.pool
        wanted = [total(steps) for steps in range(8)]
        with {pool}(2) as pool:
            print(pool.map_async(total, range(8)).get(300) == wanted and total(7) == wanted[7])
    """
    assert shell(*python(script)) == "True\n"


@pytest.mark.parametrize("call", ["step(10**15)", "advance_to(1e15)"])
def test_ctrl_c_stops_after_a_whole_step(python, call):
    script = f"""
        import os, threading
        solver = heat.Solver(threads=2)
        threading.Timer(0.3, os.kill, [os.getpid(), {int(signal.SIGINT)}]).start()
        try:
            solver.{call}
        except KeyboardInterrupt:
            print(solver.field("u").tobytes() == total(solver.step_count))
    """
    assert subprocess.check_output(python(script), text=True, timeout=300) == "True\n"
