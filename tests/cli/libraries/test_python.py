"""`import paraiso`, from the build's own copy of the package."""

import multiprocessing
import os
import signal
import sys
import threading

import nbclient
import nbformat
import numpy as np
import paraiso as package
import pytest
from conftest import ANY_RANKS, FULL, MPIRUN, PROGRAM, ROOT
from libraries import shell

DRIFT = """
use: [forward_euler]
grid: {cells: [12, 10], domain: [[1, 2], [0, 1]], spacing: [log, uniform]}
parameters: {speed: 1, seed: 3}
constants: {power: 1}
fields: {u: real, v: vector, edge: {type: vector, at: face}, made: {type: real, fixed: true}}
tables: {gain: {values: [0]}}
boundary: {all: neumann(0)}
initial: |
  u += (x + y)^power
  v = position
  made = seed
equations: d_dt(u) = speed * (u@(x+1) - u) + at(gain, 0)
time_step: 0.1 / (speed * grid_max(u))
diagnostics: {total: grid_sum(u)}
probes: {values: [u], points: [[1.5, 0.5]]}
run: {start: 2, until: 2.5}
output: {format: npy, times: [2.2]}
"""


@pytest.fixture(autouse=True)
def as_a_user(paraiso, monkeypatch):
    monkeypatch.chdir(paraiso.folder)
    for name, value in {**paraiso.environment, "PYTHONPATH": str(PROGRAM.parent / "python")}.items():
        monkeypatch.setenv(name, value)


def test_a_solver_gives_the_bits_of_a_run(paraiso, solve):
    wanted = solve(DRIFT, "--set=speed=0.7", "--set=power=2")
    solver, seen = package.Solver(text=DRIFT, speed=np.float64(0.7), power=2), []
    solver.run(lambda running: seen.append(running.step_count), every=4)
    assert solver.field("u").tobytes() == wanted.u.tobytes() and solver.diagnostic("total") == wanted.total
    assert solver.time == 2.5 and seen == [*range(4, solver.step_count, 4), solver.step_count]
    trace = np.loadtxt("recipe.out/probes.csv", delimiter=",", skiprows=1)
    assert (solver.probes("time") == trace[:, 1]).all() and (solver.probes("u")[:, 0] == trace[:, 2]).all()


@pytest.mark.parametrize("backend", ["openmp", "cuda-emulated"] if FULL else ["openmp"])
def test_a_shipped_recipe_runs_by_name(solve, backend):
    solver = package.Solver("sod", 64, gamma=5 / 3, backend=backend)
    solver.advance_to(0.25)
    assert solver.field("mom").tobytes() == solve("sod", "--cells=64", "--set=gamma=5/3").mom.tobytes()


def test_it_steps_resets_and_knows_its_places():
    solver = package.Solver(text=DRIFT, fields={"u": 1}, seed=5)
    x, y = solver.coordinates("u")
    assert solver.coordinates("edge[0]")[0] == pytest.approx(2 ** (np.arange(13) / 12))
    assert y == pytest.approx(np.arange(0.05, 1, 0.1)) and (solver.field("v[0]") == x[:, None]).all()
    first = solver.field("u")
    assert first == pytest.approx(1 + x[:, None] + y) and (solver.field("made") == 5).all()
    assert solver.dt == 0.1 / first.max()
    solver.step(2, longest=2**-10)
    assert solver.time == 2 + 2**-9
    solver.set_parameter("speed", 2**-20), solver.set_table("gain", [4]), solver.reset()
    assert solver.time == 2 and (solver.field("u") == first).all() and len(solver.probes("time")) == 1
    solver.advance_to(3)
    assert solver.field("u") == pytest.approx(first + 4, abs=1e-6)


@pytest.mark.parametrize("layout", ["soa", "aos", "aosoa", "folded"] if FULL else ["soa"])
def test_a_view_is_the_solvers_own_memory(layout):
    solver, twin = (package.Solver(text=DRIFT, plan={"layout": layout}) for _ in range(2))
    solver.step(3), twin.step(3)
    with solver.view("u") as u, solver.view("u") as again, solver.view("v[1]") as part:
        assert np.shares_memory(u, again) == (layout != "folded") and (part == solver.field("v")[..., 1]).all()
        u[-1] *= 2
    with solver.view("v") as v:
        v[..., 0] = 7
    doubled = twin.field("u")
    doubled[-1] *= 2
    twin.set_field("u", doubled)
    solver.step(3), twin.step(3)
    assert solver.field("u").tobytes() == twin.field("u").tobytes() and solver.time == twin.time
    assert (solver.field("v[0]") == 7).all() and not u.flags.writeable
    if layout != "folded":
        with pytest.raises(RuntimeError, match="after the view"), solver.view("u") as u:
            solver.step()
    solver.close()
    assert np.isfinite(u).all()


def test_errors_are_exceptions_in_the_programs_words():
    with pytest.raises(ValueError, match=r"recipe:13:22: error: unknown name 'speeed'[\s\S]*did you mean 'speed'"):
        package.Solver(text=DRIFT.replace("= speed *", "= speeed *"))
    with pytest.raises(ValueError, match="did you mean 'gamma'"):
        package.Solver("sod", gama=1.4)
    solver = package.Solver(text=DRIFT, speed=-1)
    with pytest.raises(RuntimeError, match="recipe:14:.*positive"):
        solver.step()
    with pytest.raises(ValueError, match="lie at different places"):
        solver.coordinates("edge")
    with pytest.raises(AttributeError, match="set_parameter"):
        solver.speed = 1


def test_ctrl_c_stops_it_while_other_threads_run():
    solver = package.Solver(text=DRIFT)
    # The timer's thread needs the GIL.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solver.step(10**15)
    steps = solver.step_count
    solver.step()
    assert solver.step_count == steps + 1 > 1


def total_at(speed):
    solver = package.Solver(text=DRIFT, speed=speed, threads=2)
    solver.run()
    return solver.diagnostic("total")


def test_forked_workers_have_solvers_of_their_own():
    wanted = [total_at(speed) for speed in (1, 2, 3)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(total_at, (1, 2, 3)) == wanted and len(set(wanted)) == 3


def test_ranks_of_mpi4py_share_a_solver(paraiso, solve):
    wanted = solve(DRIFT)
    script = """
        import numpy as np, paraiso
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        solver = paraiso.Solver("recipe.yaml", comm=world.Split(world.rank > 0))
        solver.step(2), solver.reset(), solver.run()
        np.savez(f"rank{world.rank}", u=solver.field("u"), at=solver.offset("u"), total=solver.diagnostic("total"))
        """
    shell(*MPIRUN, "-n", 3, sys.executable, paraiso.recipe(script, "ranks.py"), env=os.environ | ANY_RANKS)
    parts = [np.load(f"rank{rank}.npz") for rank in range(3)]
    assert parts[0]["u"].size == parts[1]["u"].size + parts[2]["u"].size == 120
    for part in parts:
        box = tuple(slice(first, first + length) for first, length in zip(part["at"], part["u"].shape, strict=True))
        assert (part["u"] == wanted.u[box]).all() and part["total"] == wanted.total


def test_compare_gives_a_report_and_a_plan():
    compared = package.compare(text=DRIFT, vary={"tile": [(0, 2), (0, 5)]}, rounds=1)
    assert len(compared.trials) == 2 and "<iframe srcdoc" in compared._repr_html_()
    assert package.Solver(text=DRIFT, plan=compared).plan == compared.plan


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "docs/notebooks").glob("*.ipynb")))
def test_the_notebooks_run(name):
    """They assert their own results."""
    notebook = nbformat.read(ROOT / "docs/notebooks" / name, as_version=4)
    for cell in [] if FULL else notebook.cells:
        cell.source = cell.source.replace("budget=20", "budget=2")
    client = nbclient.NotebookClient(notebook, timeout=300)
    manager = client.create_kernel_manager()
    manager.transport, manager.kernel_spec.argv[0] = "ipc", sys.executable
    client.execute()
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
