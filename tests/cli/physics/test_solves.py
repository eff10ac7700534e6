"""Multigrid, Krylov solves and what is built on them, against NumPy and exact answers."""

import json
import re
import sys

import numpy as np
import pytest
from conftest import FULL
from gpu.test_gpu_conformance import saved
from libraries import QUICKLY, build, shell

# How the ghost beside a wall follows the cell inside.
GAINS = {"periodic": None, "dirichlet(0)": -1, "neumann(0)": 1}


def elliptic(cells, rule="dirichlet(0)", k="1", c="0", source="random() + 3 * x^2", more="", use="multigrid"):
    return f"""use: [{use}]
grid: {{cells: {list(cells)}{more}}}
fields: {{u: real, f: {{type: real, fixed: true}}, k: {{type: real, fixed: true}}}}
boundary: {{all: {rule}}}
initial: |
  f = {source}
  k = {k}
  u = solve_elliptic({"1" if k == "1" else "k"}, {c}, f, u)
"""


def residual(u, f, k, lengths, gain, c=0):
    """Its root mean square, over that of the source."""
    if gain != -1 and c == 0:
        f = f - f.mean()
    left = f + c * u
    for axis, length in enumerate(lengths):
        for side in (-1, 1):
            beyond, k_beyond = np.roll(u, side, axis), np.roll(k, side, axis)
            wall = (slice(None),) * axis + (0 if side == 1 else -1,)
            if gain is not None:
                beyond[wall], k_beyond[wall] = gain * u[wall], k[wall]
            left -= 2 * k * k_beyond / (k + k_beyond) * (beyond - u) * (u.shape[axis] / length) ** 2
    return np.sqrt((left**2).mean() / (f**2).mean())


SIZES = [(32, 32, 32), (31, 29, 13), (97, 5), (211,), (1, 1), (2, 3, 1)]


@pytest.mark.parametrize("rule", GAINS)
@pytest.mark.parametrize("cells", SIZES + ([(256, 256, 256), (250, 243, 127)] if FULL else []), ids=str)
def test_poisson_takes_at_most_twelve_cycles(solve, cells, rule):
    done = solve(elliptic(cells, rule), backend="openmp" if np.prod(cells) > 1e5 else "reference")
    assert done.solve_iterations <= 12
    if done.u.size > 1:
        assert residual(done.u, done.f, done.k, [1] * len(cells), GAINS[rule]) < 1.1e-10
    assert rule == "dirichlet(0)" or abs(done.u.mean()) < 1e-14


@pytest.mark.parametrize("rule", GAINS)
def test_long_cells_take_no_more(solve, rule):
    done = solve(elliptic((20, 23, 18), rule, more=", domain: [[0, 1], [0, 30], [0, 2.5]]"))
    assert done.solve_iterations <= 13
    assert residual(done.u, done.f, done.k, [1, 30, 2.5], GAINS[rule]) < 2e-10


@pytest.mark.parametrize(
    "k", ["1.1 + sin(6*x) * cos(5*y)", "1e4 if (x - 0.47)^2 + (y - 0.5)^2 < 0.05 else 1", "1e3^random()"]
)
@pytest.mark.parametrize("rule", GAINS)
def test_a_coefficient_may_jump(solve, k, rule):
    done = solve(elliptic((45, 38), rule, k))
    assert done.solve_iterations <= 40
    assert residual(done.u, done.f, done.k, [1, 1], GAINS[rule]) < 1e-7


@pytest.mark.parametrize("c", [1e-3, 1e6])
def test_screening_holds_the_level_however_weak(solve, c):
    done = solve(elliptic((30, 21), "neumann(0)", c=c))
    assert done.solve_iterations <= 12
    assert done.u.mean() == pytest.approx(-done.f.mean() / c, rel=1e-8)


def test_a_leaky_wall_does_too(solve):
    # What the source puts in leaves at a rate of u / 1000, through one wall of unit length.
    done = solve(elliptic((30, 21), "neumann(0), x_low: 'robin(1e-3, 1, 0)'", source="-1"))
    assert done.solve_iterations <= 12
    assert done.u[0].mean() == pytest.approx(1000 + 1 / 60, rel=1e-8)


CURVED = {
    "spherical": ("[[0, 1], [0, pi], [0, 2*pi]]", "x_low: axis, y: axis", "x^2 * (3 * cos(y)^2 - 1) + x^2"),
    "cylindrical": ("[[0, 1], [-1, 1]]", "x_low: axis", "x^2 + y^2"),
    "polar": ("[[0.1, 1], [0, 2*pi]], spacing: [log, uniform]", "y: periodic", "x^3 * cos(3*y) + 1.5 * x^2"),
}


@pytest.mark.parametrize("geometry", CURVED)
def test_curved_grids_converge_at_second_order(solve, geometry):
    domain, rules, exact = CURVED[geometry]
    recipe = f"""use: [multigrid, {geometry}]
grid: {{cells: [8, 8], domain: {domain}}}
fields: {{u: real}}
boundary: {{all: dirichlet(exact), {rules}}}
define: exact = {exact}
initial: u = solve_poisson(6, u)
diagnostics: {{error: sqrt(grid_mean((u - exact)^2))}}
"""
    coarse, fine = (solve(recipe, f"--cells={n}x{n}") for n in (23, 46))
    assert 3.5 < coarse.error / fine.error < 4.6
    assert fine.solve_iterations <= 25


@pytest.mark.parametrize("start", ["1e30 * x", "0 / 0", "7"])
def test_a_bad_start_does_no_harm(solve, start):
    recipe = elliptic((19, 12), "periodic")
    wanted = solve(recipe).u
    assert np.abs(solve(recipe.replace("  u = solve", f"  u = {start}\n  u = solve")).u - wanted).max() < 1e-12


@pytest.mark.parametrize("options", [["--set=precision=single"], ["--set=solve_tolerance=0"]], ids=str)
@pytest.mark.parametrize("rule, k", [("periodic", "1"), ("neumann(0)", "2 + sin(9*x)"), ("dirichlet(1)", "1")])
def test_a_solve_ends_at_rounding(solve, rule, k, options):
    recipe = elliptic((500,), rule, k, source="sin(2*pi*x) + 3")
    wanted = solve(recipe).u
    assert np.abs(solve(recipe, *options).u - wanted).max() < 1e-3 * np.abs(wanted).max()


EVERYWHERE = [["--backend=reference"], [], ["--ranks=2"], ["--backend=cuda-emulated"]]


@pytest.mark.parametrize("place", EVERYWHERE, ids=str)
def test_a_solve_that_cannot_converge_names_its_line_and_residual(paraiso, place):
    name = paraiso.recipe(elliptic((9, 8), c="-30"))
    said = paraiso("run", name, *place, status=1).stderr
    found = re.search(r"recipe.yaml:8:7: in 'initial': this solve does not converge: its residual is (\S+) ", said)
    assert 1e-3 < float(found[1]) < np.inf


def test_a_gpu_waits_once_for_each_cycle(paraiso):
    def cycles_and_waits(tolerance):
        words = [
            paraiso.recipe(elliptic((9, 8), c="-1")),
            "--backend=cuda-emulated",
            f"--set=solve_tolerance={tolerance}",
        ]
        cycles = paraiso.json("run", *words, PARAISO_EMULATOR_COUNTS="counts.json")["diagnostics"]["solve_iterations"]
        return np.array([cycles, json.loads((paraiso.folder / "counts.json").read_text())["waits"]])

    cycles, waits = cycles_and_waits(1e-8) - cycles_and_waits(1e-2)
    assert cycles == waits > 3


SPLITS = [("2x1x1", []), ("1x3x1", ["--set=precision=single"]), ("2x1x2", ["--with=layout=aos"])]


@pytest.mark.parametrize("split, options", SPLITS if FULL else SPLITS[2:], ids=str)
@pytest.mark.parametrize("k", ["1", "2 + sin(9*x*y)"] if FULL else ["1"])
def test_ranks_that_share_coarse_grids_give_the_same_bits(paraiso, k, split, options):
    recipe = elliptic((45, 38, 41), "'robin(1, 1, x)', z: periodic", k).replace("  u = solve", "step: |\n  u = solve")
    words = ["run", paraiso.recipe(recipe), "--steps=1", "--set=subnormals=keep", "--set=solve_tolerance=1e-2"]
    paraiso(*words, *(word for word in options if "--set" in word), "--backend=reference", "--save=wanted")
    ranks = [f"--ranks={np.prod(list(map(int, split.split('x'))))}", f"--with=split={split}", *options]
    for place in (["--with=stages=3"], *([["--backend=cuda-emulated"]] if FULL else [])):
        paraiso(*words, *ranks, *place, "--save=got")
        assert saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}


GAS = "euler, godunov, plm, hllc, vl2, self_gravity"


def test_an_isolated_potential_is_the_sum_over_all_cells(solve):
    done = solve(f"""use: [{GAS}]
grid: {{cells: [24, 22, 26], domain: [[-1, 1], [-1, 0.9], [-1, 1.2]]}}
parameters: {{G: 3}}
fields: {{seen: {{type: real, fixed: true}}, place: {{type: vector, fixed: true}}}}
boundary: {{all: outflow}}
initial: |
  rho = 1e-9 + exp(-30 * ((x - 0.3)^2 + y^2 + (z - 0.2)^2)) + exp(-30 * ((x + 0.1)^2 + (y - 0.2)^2 + z^2))
  energy = 1
  seen = potential
  place = position
""")
    wall = done.place[0].reshape(-1, 1, 3)
    cell_volume = 2 * 1.9 * 2.2 / done.rho.size
    apart = np.maximum(np.linalg.norm(wall - done.place.reshape(1, -1, 3), axis=2), 0.01)
    wanted = -3 * cell_volume * (done.rho.ravel() / apart).sum(axis=1)
    assert done.potential[0].ravel() == pytest.approx(wanted, rel=3e-3)
    assert (done.seen == done.potential).all()


def test_isolated_is_refused_beside_a_mirror(paraiso):
    options = ["--cells=6x6x6", "--backend=reference", "--set=boundary={all: outflow, z_low: reflect}"]
    assert "mirror" in paraiso("run", "polytrope", *options, status=1).stderr


def test_self_gravity_adds_to_a_given_field_and_follows_the_state(solve):
    done = solve(f"""use: [{GAS}, gravity]
grid: {{cells: [40]}}
boundary: {{all: periodic}}
define: acceleration = [0.5]
initial: "state = conserved({{rho: 1 + sin(2*pi*x) / 2 + cos(4*pi*x) / 4, v: [0], p: 1}})"
run: {{until: 0.1}}
""")
    assert done.mom.mean() == pytest.approx(0.05, rel=1e-9)
    assert residual(done.potential, 4 * np.pi * done.rho, np.ones(40), [1], None) < 2e-10


STIRRED = """use: [incompressible, ssprk3]
grid: {cells: [12, 9], domain: [[0, 1.5], [0, 1]]}
fields: {dye: real}
boundary: {x: periodic, y_low: reflect, y_high: "no_slip([0.5, 0])"}
initial: velocity = [sin(4*pi*x/3) + y, random()]
equations: d_dt(velocity) = [FORCE, x * y]
diagnostics: {divergence: grid_max(abs(div_velocity))}
run: {steps: 6}
"""


@pytest.mark.parametrize("force", ["sin(9 * t) * y", "random_normal() / sqrt(dt)"])
def test_any_start_and_any_force_leave_no_divergence_and_restart_exactly(paraiso, force):
    words = ["run", paraiso.recipe(STIRRED.replace("FORCE", force)), "--backend=reference"]
    assert paraiso.json(*words, "--steps=0", "--out=start")["diagnostics"]["divergence"] < 1e-8
    whole = paraiso.json(*words, "--save=wanted", "--out=whole")["diagnostics"]
    assert whole["divergence"] < 1e-8
    paraiso(*words, "--steps=3", "--set=checkpoint={steps: 3}")
    assert paraiso.json(*words, "--restart", "--save=got")["diagnostics"] == whole
    assert saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}


def test_a_flow_that_only_comes_in_is_refused_until_a_side_is_open(paraiso, solve):
    channel = """use: [incompressible, ssprk3]
grid: {cells: [16, 8]}
boundary: {y: "no_slip([0, 0])", x_low: "no_slip([1, 0])", x_high: OUT}
run: {steps: 5}
"""
    closed = paraiso.recipe(channel.replace("OUT", "reflect"), "closed.yaml")
    assert "does not balance" in paraiso("run", closed, "--backend=reference", status=1).stderr
    flow = solve(channel.replace("OUT", "{velocity: neumann(0), pressure: dirichlet(0)}"))
    assert flow.velocity[-1, :8, 0].mean() == pytest.approx(1, abs=1e-8)


def test_super_time_steps_are_of_second_order_with_the_users_own_terms(solve):
    # Advection and diffusion whose rate grows with time. The differences' own eigenvalues give the exact answer.
    recipe = """use: [rk4, super_time_stepping]
grid: {cells: [64]}
parameters: {h: 0.01}
fields: {u: real}
boundary: {all: periodic}
initial: u = sin(2*pi*x)
equations: d_dt(u) = -(u@(x+1) - u@(x-1)) / (2 * dx[x])
diffusion: d_dt(u) = (0.1 + t) * (u@(x+1) - 2*u + u@(x-1)) / dx[x]^2
diffusion_time_step: dx[x]^2
time_step: h
run: {until: 0.2}
"""
    x = (np.arange(64) + 0.5) / 64
    decay = (2 * np.cos(2 * np.pi / 64) - 2) * 64**2 * (0.1 * 0.2 + 0.2**2 / 2)
    exact = np.exp(decay) * np.sin(2 * np.pi * x - 0.2 * 64 * np.sin(2 * np.pi / 64))
    errors = [np.abs(solve(recipe, f"--set=h={h}").u - exact).max() for h in (0.02, 0.01)]
    assert errors[0] < 1e-3
    assert 3.3 < errors[0] / errors[1] < 4.7


def test_the_adaptive_integrator_finds_the_stable_step(paraiso):
    recipe = """use: [adaptive_rk, central_differences]
grid: {cells: [50]}
fields: {u: real}
boundary: {all: periodic}
initial: u = sin(2*pi*x) + 1e-9 * random()
equations: d_dt(u) = laplacian(u)
diagnostics: {error: "grid_max(abs(u - sin(2*pi*x) * exp(t * (2*cos(2*pi*dx[x]) - 2) / dx[x]^2)))"}
run: {until: 0.05}
"""
    done = paraiso.json("run", paraiso.recipe(recipe), "--backend=reference")
    # The method is stable up to 2.51 over the greatest eigenvalue, which takes 199 steps.
    assert 170 < done["steps"] + done["diagnostics"]["rejected_steps"] < 260
    assert done["diagnostics"]["error"] < 1e-5


@pytest.mark.parametrize("tolerance", [1e-4, 1e-8])
def test_the_adaptive_integrator_meets_its_tolerance_from_rest(solve, tolerance):
    recipe = """use: [adaptive_rk]
grid: {cells: [2]}
fields: {u: real, v: real}
equations: |
  d_dt(u) = v
  d_dt(v) = t^3 - u
run: {until: 3}
"""
    exact = 3**3 - 6 * 3 + 6 * np.sin(3)
    assert solve(recipe, f"--set=step_tolerance={tolerance}").u[0] == pytest.approx(exact, rel=10 * tolerance)


CALLER = """
import numpy as np, jeans_collapse
solver = jeans_collapse.Solver()
x = (np.arange(16) + 0.5) / 16
solver.set_field("rho", np.outer(1 + 0.1 * np.cos(4 * np.pi * x), np.ones(8)))
np.save("potential", solver.field("potential"))
solver.set_field("rho", np.full((16, 8), np.nan))
try:
    solver.field("potential")
except Exception as error:
    print(error)
"""


@pytest.mark.skipif(not FULL, reason="it builds a library, and runs under PARAISO_FULL")
def test_a_librarys_potential_follows_what_is_set(paraiso):
    paraiso("generate", "jeans_collapse", "--cells=16x8", "--out=library")
    folder = build(paraiso.folder / "library", QUICKLY)
    said = shell(
        sys.executable, "-c", f"import sys; sys.path[:0] = ['{folder}', '{folder.parent}']{CALLER}", cwd=paraiso.folder
    )
    eigenvalue = (2 * np.cos(4 * np.pi / 16) - 2) * 16**2
    wanted = (4 * np.pi) ** 2 * 0.1 * np.cos(4 * np.pi * (np.arange(16) + 0.5) / 16) / eigenvalue
    assert np.load(paraiso.folder / "potential.npy")[:, 0] == pytest.approx(wanted, abs=1e-9)
    assert "does not converge: its residual is NaN" in said
