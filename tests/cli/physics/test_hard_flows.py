"""Flows that break a plain scheme, under default settings; and what a run says about them."""

import json

import numpy as np
import pytest
from conftest import FULL, ROOT, rows
from exact import centres

CASES = ROOT / "tests/conformance/physics"
# The interpreter takes too long over these.
COMPILED = {"low_beta_blast", "mirror_symmetry", "odd_even", "relativistic_jet", "leblanc", "thick_pulse"}
COUNTS = ["fallback_cells", "mended_cells", "mended_mass", "mended_momentum", "mended_energy"]
EULER = "euler, godunov, plm, hllc, vl2"
MHD = "mhd, constrained_transport, plm, hlld, vl2"
GASES = pytest.mark.parametrize("gas", [EULER, MHD], ids=["euler", "mhd"])


def passes(paraiso, case, *settings, words=()):
    """Tests a case, and gives its diagnostics."""
    backend = "openmp" if FULL or case in COMPILED else "reference"
    words = [f"--backend={backend}", *(f"--set={setting}" for setting in settings), *words]
    return paraiso.json("test", CASES / f"{case}.yaml", *words)["recipes"][0]["diagnostics"]


def flow(modules, start, *lines, cells="64", boundary="periodic"):
    return "\n".join(
        [
            f"use: [{modules}]",
            f"grid: {{cells: [{cells}], dimension: 3}}",
            f"boundary: {{all: {boundary}}}",
            *lines,
            f"initial: |\n  state = conserved({{{start}}})",
        ]
    )


@pytest.mark.parametrize("case", sorted(path.stem for path in CASES.glob("*.yaml")))
def test_a_case_meets_its_expectations(paraiso, case):
    passes(paraiso, case)


@pytest.mark.parametrize(
    "case, settings",
    [
        ("noh_wall", ["cold=0"]),
        ("noh_wall", ["precision=single"]),
        ("noh_wall", ["use=[euler, godunov, weno5, lhllc, rk4]"]),
        ("free_fall", ["cold=1e-12"]),
        ("free_fall", ["cold=1e-6", "use=[euler, godunov, ppm, hllc, ssprk3, gravity]"]),
        ("conducting_cloud", ["contrast=1e4"]),
        ("dry_bed", ["precision=single"]),
        ("dry_bed", ["use=[saint_venant, godunov, weno5, rusanov, lsrk4]"]),
        ("inflow_jet", ["speed=3000"]),
        ("three_layers", ["use=[euler, godunov, weno5, hllc, ssprk3, passive_species]"]),
        ("cfl_three_axes", ["use=[euler, godunov, plm, force, vl2]"]),
    ],
    ids=str,
)
def test_a_harder_case_meets_them_too(paraiso, case, settings):
    passes(paraiso, case, *settings)


def test_the_fallback_alone_gets_through_nohs_shock(paraiso):
    end = passes(paraiso, "noh_wall")
    assert end["fallback_cells"] > 0 and end["mended_cells"] == 0


@pytest.mark.parametrize("settings", [["angle=0.7"], ["angle=0.3", "beta=1e-5"]], ids=str)
def test_a_blast_at_low_beta_keeps_its_energy(paraiso, settings):
    end = passes(paraiso, "low_beta_blast", *settings)
    assert abs(end["energy_error"]) < 1e-13 and end["nearly_empty"] == 0


def test_a_relativistic_stream_stops_at_a_wall(solve):
    """Blandford & McKee (1976): cold gas of Lorentz factor W is squeezed by (gamma W + 1) / (gamma - 1)."""
    start = "rho: 1, v: [-sqrt(1 - 1/50^2), 0, 0], p: 1e-6"
    text = flow("srhd, godunov, plm, hll, vl2", start, "parameters: {gamma: 4/3}", cells="100", boundary="outflow")
    end = solve(text, "--set=boundary.x_low=reflect", "--until=1.5")
    assert np.median(end.rho[10:40]) == pytest.approx(203, rel=0.01) and end.mended_cells == 0


def test_a_moving_pool_spreads_over_a_dry_floor_at_the_speed_of_a_dam_break(paraiso):
    text = flow("saint_venant, godunov, plm, hll, vl2", "h: real((x - 0.6)^2 + (y - 0.4)^2 < 0.02), v: [8, 3, 0]",
                "diagnostics: {least: grid_min(depth)}", cells="24, 24", boundary="reflect")  # fmt: skip
    done = paraiso.json("run", paraiso.recipe(text), "--backend=reference", "--steps=100")
    assert done["time"] > 100 * 0.3 / 24 / (8 + 3 * np.sqrt(9.81)) and done["diagnostics"]["least"] >= 0


@pytest.mark.parametrize(
    "recipe, words", [("sod", []), ("sound_wave", []), ("mhd_wave", ["--cells=16x9x9"])], ids=lambda value: str(value)
)
def test_no_fallback_acts_in_a_gentle_flow(paraiso, recipe, words):
    end = paraiso.json("test", recipe, "--backend=reference", *words)["recipes"][0]["diagnostics"]
    assert [end[name] for name in COUNTS] == [0] * len(COUNTS)


# A sink takes more heat than the gas has, so the scheme has to add some. Streams collide, so it falls back too.
DRAINED = flow(
    f"{EULER}, passive_species",
    "rho: 1, v: [20 * sin(2*pi*x), 10 * sin(2*pi*y), 0], p: 0.01",
    "equations: d_dt(energy) = -30 if x < 1/4 else 0",
    "diagnostics: {total: grid_sum(energy) * volume}",
    "log: {steps: 5}",
    "checkpoint: {steps: 10}",
    cells="24, 12",
)


def test_what_is_added_is_counted_logged_and_printed(paraiso):
    printed = paraiso("run", paraiso.recipe(DRAINED), "--backend=reference", "--steps=20").stdout
    log = rows(paraiso.folder / "recipe.out/diagnostics.csv")
    assert list(log[0])[:3] == ["step", "time", "total"] and set(list(log[0])[3:]) == set(COUNTS)
    for row in log:
        gain = float(row["total"]) - float(log[0]["total"])
        assert gain == pytest.approx(float(row["mended_energy"]) - 30 / 4 * float(row["time"]), abs=1e-11)
    assert float(log[-1]["mended_energy"]) > 0 and int(log[-1]["fallback_cells"]) > 0
    assert all(f"  {name} = " in printed for name in COUNTS)


@pytest.mark.parametrize(
    "words", [["--threads=2", "--with=tile=0x3"], ["--ranks=3"], ["--backend=cuda-emulated"]], ids=str
)
def test_counts_are_the_same_everywhere_and_after_a_restart(paraiso, words):
    recipe = paraiso.recipe(DRAINED)
    wanted = paraiso.json("run", recipe, "--backend=reference", "--steps=20", "--out=whole")["diagnostics"]
    paraiso("run", recipe, *words, "--steps=10")
    assert paraiso.json("run", recipe, *words, "--steps=20", "--restart")["diagnostics"] == wanted


@pytest.mark.parametrize(
    "cells, cfl, courant",
    [("8", 0.9, 0.9), ("8, 8, 8", 0.3, 0.3), ("8, 8, 8", 0.4, 1 / 3), ("8, 2", 0.7, 0.7), ("8", 3, 1)],
)
def test_the_step_stops_at_what_is_stable_and_the_run_says_so_once(paraiso, cells, cfl, courant):
    text = flow(EULER, "rho: 1, v: [0, 0, 0], p: 1/gamma", cells=cells)
    done = paraiso("run", paraiso.recipe(text), "--backend=reference", f"--set=cfl={cfl}", "--steps=30", "--json")
    assert json.loads(done.stdout)["time"] == pytest.approx(30 * courant / 8)
    assert done.stderr.count("than is stable") == (courant < cfl)


@pytest.mark.parametrize("term, setting", [("viscosity", "kinematic_viscosity"), ("conduction", "thermal_diffusivity")])
def test_diffusion_and_waves_are_stable_together(solve, term, setting):
    start = "rho: 1 + 1e-6 * random(), v: [1e-6 * random() for i], p: 0.6"
    text = flow(f"euler, godunov, piecewise_constant, rusanov, forward_euler, {term}", start, cells="6, 6, 6")
    end = solve(text, f"--set={setting}=0.012", "--set=cfl=0.33", "--steps=150")
    assert np.ptp(end.rho) < 1e-6 and np.ptp(end.mom) < 1e-6


@GASES
def test_viscosity_makes_no_new_speeds_at_a_jump(solve, gas):
    start = "rho: 1e4 if x < 1/2 else 1, v: [0, 1e-3 if x < 1/2 else 0, 0], p: 1, B: [0, 0, 0]"
    end = solve(flow(f"{gas}, viscosity", start, "parameters: {kinematic_viscosity: 0.1}"), "--steps=100")
    speed = end.mom[:, 1] / end.rho
    assert speed.min() >= 0 and speed.max() <= 1.000001e-3 and speed[33] > 1e-4


def test_tracers_that_are_no_mixture_leave_each_other_alone(solve):
    text = flow(f"{EULER}, passive_species", "rho: 1, v: [1, 0, 0], p: 1")
    alone = solve(text + "\n  species = [0.4 * (x < 1/2)]", "--steps=30").species
    among = solve(text + "\n  species = [0.4 * (x < 1/2), 0.3 * x, -x^2]", "--steps=30", "--set=species_count=3")
    assert np.array_equal(alone[:, 0], among.species[:, 0])


@pytest.mark.parametrize("gas, speed", [(EULER, 30), (MHD, 30), ("srhd, godunov, plm, hll, vl2", 0.999)])
@pytest.mark.parametrize("floor", [0, 9e-5])
def test_fractions_add_up_through_a_vacuum(solve, gas, speed, floor):
    field = ", B: [0, 0, 0.1]" * (gas == MHD)
    start = f"rho: 1 if x < 0.52 else 1e-4, v: [{speed} * sign(x - 1/2), 0, 0], p: 1e-3{field}"
    layers = "\n  species = rho * ([1, 0, 0] if x < 0.47 else [0, 1, 0] if x < 0.51 else [0, 0, 1])"
    text = flow(f"{gas}, floors, passive_species", start, "constants: {species_count: 3}") + layers
    end = solve(text, "--steps=80", f"--set=density_floor={floor}")
    fractions = end.species / end.rho[:, None]
    assert fractions.sum(axis=1) == pytest.approx(1, abs=1e-11) and fractions.min() > -1e-9


def test_a_floor_holds_after_the_recipes_own_step(solve):
    text = flow(f"floors, {EULER}", "rho: 1, v: [0, 0, 0], p: 1", "step: energy /= 4", cells="4")
    end = solve(text, "--steps=1", "--set=pressure_floor=0.5")
    assert end.energy == pytest.approx(0.75) and end.floor_energy == pytest.approx(0.375)


@pytest.mark.parametrize(
    "modules, start, step, message",
    [
        (EULER, "rho: 1, v: [0, 0, 0], p: 1 - 3 * (index[x] == 5)", "", "the pressure is -2"),
        (EULER, "rho: 1, v: [0, 0, 0], p: 1", "rho -= 0.75 * (index[x] == 5)", "the density is -"),
        (MHD, "rho: 1, v: [0, 0, 0], p: 1, B: [0, 9, 0]", "energy -= 3 * (index[x] == 5)", "the pressure is -1"),
        ("srhd, godunov, plm, hll, vl2", "rho: 1, v: [2 * (index[x] == 5), 0, 0], p: 1", "", "that of light"),
        ("saint_venant, godunov, plm, hll, vl2", "h: 1 - 3 * (index[x] == 5), v: [0, 0, 0]", "", "the depth is -2"),
    ],
)
def test_a_failure_names_the_value_its_cell_and_a_remedy(paraiso, backend, modules, start, step, message):
    text = flow(modules, start, f"step: {step}", cells="8")
    complaint = paraiso("run", paraiso.recipe(text), *backend, "--steps=9", status=1).stderr
    assert message in complaint and "(5)" in complaint and "check " in complaint


@pytest.mark.parametrize(
    "modules", ["euler, godunov, plm, {}hllc, vl2", "mhd, constrained_transport, plm, {}hlld, vl2"]
)
def test_a_slow_vortex_outlasts_the_textbook_solver(solve, modules):
    """A Taylor-Green vortex is steady as the Mach number goes to 0."""
    v = "[sin(2*pi*x) * cos(2*pi*y), -cos(2*pi*x) * sin(2*pi*y), 0]"
    start = f"rho: 1, v: {v}, p: 500 + (cos(4*pi*x) + cos(4*pi*y))/4, B: [0, 0, 0]"
    ends = [solve(flow(modules.format(low), start, cells="12, 12"), "--until=0.1") for low in ("", "l")]
    losses = [1 - (end.mom**2).sum(axis=-1).mean() / 0.5 for end in ends]
    assert 0 < losses[1] < losses[0] / 4


def test_a_magnetised_shock_stays_plane(paraiso):
    text = (CASES / "odd_even.yaml").read_text()
    text = text.replace("euler, godunov, plm, lhllc", "mhd, constrained_transport, plm, lhlld")
    paraiso("test", paraiso.recipe(text.replace(" v: [", " B: [0.1, 0], v: [")))


def test_an_equation_set_of_ones_own_falls_back_too(paraiso, solve):
    """It has only the four functions of the manual."""
    own = """
        fields: {rho: real, mom: vector, energy: real}
        parameters: {gamma: 5/3}
        define: |
          def primitive(u):
              return {rho: u.rho, v: u.mom / u.rho, p: (gamma - 1) * (u.energy - sum(u.mom^2) / u.rho / 2)}
          def conserved(w):
              return {rho: w.rho, mom: w.rho * w.v, energy: w.p / (gamma - 1) + w.rho * sum(w.v^2) / 2}
          def flux(w, n):
              f = conserved(w) * w.v[n]
              f.mom[n] += w.p
              f.energy += w.p * w.v[n]
              return f
          def signal_speed(w, n):
              return sqrt(gamma * w.p / w.rho)
          velocity = primitive(state).v
          pressure = primitive(state).p
    """
    paraiso.recipe(own, "gas.yaml")
    start = "rho: 1, v: [-sign(x - 1/2), 0, 0], p: 1e-6"
    end = solve(flow("gas.yaml, godunov, plm, hll, vl2", start, cells="200", boundary="outflow"), "--until=0.6")
    assert end.rho[np.abs(np.abs(centres(200) - 0.5) - 0.1) < 0.05].mean() == pytest.approx(4, rel=0.01)
    assert end.fallback_cells > 0


def test_a_second_gas_keeps_its_own_flux_where_the_first_falls_back(solve):
    lines = """fields: {dust: real, tracer: real}
equations: |
  drifting = {rho: dust, v: [1, 0, 0], p: 1}
  def across(f):
      return (f@(x+1/2) - f@(x-1/2)) / dx[x]
  d_dt(dust) = -across(face_flux(drifting, X).rho)
  d_dt(tracer) = -across(face_flux(primitive(state), X).rho)"""
    text = flow(EULER, "rho: 1, v: [-sign(x - 1/2), 0, 0], p: 1e-6", lines) + "\n  dust = 1e-3\n  tracer = rho"
    end = solve(text, "--steps=40")
    assert end.fallback_cells > 0 and end.dust == pytest.approx(1e-3) and np.array_equal(end.tracer, end.rho)


def test_gravity_may_be_a_random_force(solve):
    force = "define: acceleration = [0, 0, random_normal() / sqrt(dt)]"
    end = solve(flow(f"{EULER}, gravity", "rho: 1, v: [0, 0, 0], p: 1", force, cells="2000"), "--steps=10")
    assert end.mom[:, 2].var() == pytest.approx(end.time, rel=0.15)
