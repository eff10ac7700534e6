"""Every module gives the same answer in other units of mass, length and time, as far as those of cgs go."""

import re

import numpy as np
import pytest
from conftest import FULL, ROOT, shipped

# Powers of two for the density D, the length L and the time T. The speed V is L / T.
UNITS = {
    "thin and slow": (-90, 53, 53),
    "thin and fast": (-90, 71, 36),
    "dense and fast": (10, 20, -15),
    "galaxy": (-90, 71, 53),
    "dense and wide": (10, 71, 53),
    "thin and small": (-90, -10, -30),
}

# The powers of D, L and T in each field. Light, depth and temperature have units of their own, which these stand for.
DENSITY, MOMENTUM, ENERGY, NONE, CURVATURE = (1, 0, 0), (1, 1, -1), (1, 2, -2), (0, 0, 0), (0, -1, 0)
POWERS = {
    **dict.fromkeys(["rho", "species", "u"], DENSITY),
    **dict.fromkeys(["mom", "current", "radiation"], MOMENTUM),
    **dict.fromkeys(["W", "g", "alpha", "beta", "f"], NONE),
    **dict.fromkeys(["K", "A", "Gamma"], CURVATURE),
    **dict.fromkeys(["energy", "radiation_flux"], ENERGY),
    "B": (1 / 2, 1, -1),
    **dict.fromkeys(["depth", "bed"], (1 / 2, 0, 0)),
    "discharge": (1 / 2, 1, -1),
    **dict.fromkeys(["temperature", "velocity", "p", "v", "stress", "E", "H"], (0, 1, -1)),
    **dict.fromkeys(["potential", "pressure"], (0, 2, -2)),
}
LIGHT_IN_GAS = {"radiation": ENERGY, "radiation_flux": (1, 3, -3)}


def recipe(use, start, parameters="", define="", more="", boundary="periodic", steps=4):
    def block(text):
        return "".join(f"  {line}\n" for line in text.splitlines())

    return f"""use: [{use}]
constants: {{D: 1, L: 1, T: 1, V: L / T}}
grid: {{cells: [10, 8], domain: [[0, L], [0, 0.75 * L]], dimension: 3}}
parameters: {{{parameters}}}
boundary: {{all: {boundary}}}
run: {{steps: {steps}}}
define: |
  ripple = sin(2*pi * (x / L)) * cos(8/3*pi * (y / L))
  inside = (x / L - 0.4)^2 + (y / L - 0.4)^2 < 0.07
{block(define)}initial: |
{block(start)}{more}
"""


def gas(use, then="", speed=1.5, heat=1, **keywords):
    """A blast in a flow that has shocks and shears."""
    field = ", B: sqrt(D) * V * [0.3, 0.5, 0.2]" if "mhd" in use else ""
    flow = f"V * {speed} * [ripple, 0.5 * inside, 0.1]"
    w = f"rho: D * (2 + ripple + 3 * inside), v: {flow}, p: {heat} * D * V^2 * (0.1 + 4 * inside){field}"
    return recipe(use, f"state = conserved({{{w}}})\n{then}", **keywords)


def waves(use, **keywords):
    place = "face" if "staggered" in use else "cell"
    more = f"""fields: {{u: real, current: {{type: vector, at: {place}}}}}
equations: |
  d_dt(u) = -div(current) + 0.01 * V * L * laplacian(u) - 0.3 / T * u
  d_dt(current) = -V^2 * grad(u)
time_step: 0.3 * min(dx) / V"""
    return recipe(use, "u = D * (ripple + inside)", more=more, boundary="reflect", **keywords)


def matched(use, fields, start, rates):
    """Waves in a perfectly matched layer. Every field is a speed."""
    more = f"fields: {{{fields}}}\nequations: |\n  {rates[0]}\n  {rates[1]}\ntime_step: 0.3 * min(dx) / V"
    return recipe(f"staggered_differences, ssprk3, {use}", f"{start} = V * ripple", more=more, boundary="reflect")


def light(use, **keywords):
    start = "radiation = D * V * inside\nradiation_flux = 0.5 * V * radiation * [1, ripple, 0]"
    return recipe(use, start + ("\ntemperature = V * (1 + ripple / 2)" if "grey" in use else ""), **keywords)


def curved(geometry, text, rule="periodic"):
    """The same on a log grid from L to 2 L, with an angle or a length for y."""
    unit = "L" if geometry == "cylindrical" else "1"
    grid = f"domain: [[L, 2 * L], [0.5 * {unit}, 1.25 * {unit}]], spacing: [log, uniform]"
    text = (
        text.replace("domain: [[0, L], [0, 0.75 * L]]", grid)
        .replace("y / L", f"y / {unit}")
        .replace("- 0.4)^2 <", "- 0.9)^2 <")
    )
    text = text.replace("(x / L - 0.4)", "(x / L - 1.4)").replace("all: periodic", f"x: reflect, y: {rule}")
    return text.replace("use: [", f"use: [{geometry}, ")


EULER = "euler, godunov, plm, hllc, vl2"
MHD = "mhd, constrained_transport"
SPECIES = "species = rho * [(2 + ripple) / 4]"
DIFFUSION = "kinematic_viscosity: 0.05 * L * V, thermal_diffusivity: 0.05 * L * V"
MATTER = "light_speed: V, heat_capacity: D, radiation_constant: D / V^3"
VISCOUS = "kinematic_viscosity: 0.05 * L * V"
HEAVY = "state = conserved({rho: D * (2 + ripple), u: [ripple, inside, 0.1], p: D * (0.1 + inside)})"
ON_FACES = "{type: vector, at: face}"
MATRIX = "[[3 + ripple, 1, 0], [inside, 4, 1], [1, ripple, 5]]"

PROBLEMS = {
    "hllc": gas(EULER),
    "lhllc": gas("euler, godunov, ppm, lhllc, ssprk3"),
    "hll": gas("euler, godunov, weno5, hll, rk4"),
    "rusanov": gas("euler, godunov, piecewise_constant, rusanov, forward_euler"),
    "force": gas("euler, godunov, plm, force, lsrk4"),
    "near vacuum": gas("euler, godunov, weno5, hllc, ssprk2", heat=1e-3, steps=8),
    "hlld": gas(f"{MHD}, plm, hlld, vl2"),
    "lhlld": gas(f"{MHD}, ppm, lhlld, ssprk2"),
    "mhd by hll": gas(f"{MHD}, plm, hll, ssprk2"),
    "srhd": gas("srhd, godunov, plm, hll, vl2", speed=0.8),
    "srmhd": gas("srmhd, constrained_transport, plm, hll, vl2", speed=0.8, steps=2),
    "grhd": recipe(
        "grhd, godunov, plm, hll, vl2",
        HEAVY,
        define=f"spacetime = stationary(1 + ripple / 9, [ripple / 9, 0, 0.1], upper_half({MATRIX}) / 4)",
        steps=2,
    ),
    "bssn_matter": recipe(
        "bssn_matter, godunov, plm, hll, ssprk2",
        f"state = slice_of(upper_half({MATRIX}) / 4, [[0 for j] for i], 1)\n{HEAVY}",
        "G: 0.01 / (D * L^2)",
        steps=1,
    ),
    "isothermal": gas("isothermal, godunov, plm, hll, vl2, viscosity", parameters=f"isothermal_speed: V, {VISCOUS}"),
    "isothermal_mhd": gas("isothermal_mhd, constrained_transport, plm, hlld, vl2", define="isothermal_speed = V"),
    "general_eos": gas(
        f"{EULER}, general_eos, interpolation",
        define="def eos_pressure(rho, e):\n    return rho * e * interpolate(softness, [rho / D], [[0, 9]])\n"
        "def eos_sound_speed(rho, e):\n    return sqrt(1.3 * e)",
        more="tables: {softness: {values: [0.4, 0.5, 0.7]}}",
        steps=2,
    ),
    "nonideal": gas(
        f"{MHD}, plm, hlld, vl2, resistivity, ambipolar_diffusion, hall, aligned_conduction",
        parameters="ohmic_diffusivity: 0.05 * L * V, collision_rate: 5 / T, hall_coefficient: 0.1 * L * sqrt(D), "
        "aligned_diffusivity: 0.05 * L * V",
        steps=2,
    ),
    "radiation_hydrodynamics": gas(
        f"{EULER}, radiation_hydrodynamics",
        then="radiation = D * V^2 * inside",
        parameters="light_speed: 10 * V, radiation_constant: D / V^6",
        define="absorption = (1 + 20 * inside) / L\nscattering = 10 * (1 + ripple) / L",
    ),
    "driving": gas(f"{EULER}, driving", parameters="driving_power: V^2 / T, driving_time: T, solenoidal_share: 0.5"),
    "bathymetry": recipe(
        "saint_venant, godunov, plm, hll, ssprk2, bathymetry",
        "bed = sqrt(D) * ripple / 4\ndepth = sqrt(D) * inside",
        "g: V^2 / sqrt(D)",
    ),
    "saint_venant": recipe("saint_venant, godunov, plm, hll, ssprk2", "depth = sqrt(D) * inside", "g: V^2 / sqrt(D)"),
    "gravity": gas(f"{EULER}, gravity", define="acceleration = V / T * [ripple, -3, 1]"),
    "diffusion": gas(f"{EULER}, viscosity, conduction", parameters=DIFFUSION),
    "super_time_stepping": gas(f"{EULER}, viscosity, conduction, super_time_stepping", parameters=DIFFUSION, steps=2),
    "self_gravity": gas(f"{EULER}, self_gravity", parameters="G: 1 / (D * T^2)", steps=2),
    "incompressible": recipe(
        "incompressible, ssprk2", "velocity = V * [ripple, inside, 1]", "kinematic_viscosity: 0.01 * L * V", steps=2
    ),
    "krylov": recipe(
        "krylov",
        "u = conjugate_gradients(screened, D * ripple + D * inside, u)",
        define="def screened(f):\n    return 3 * f - f@(x-1) - f@(x+1)",
        more="fields: {u: real}",
    ),
    "adaptive_rk": recipe("adaptive_rk", "f = 2 + ripple", more="fields: {f: real}\nequations: d_dt(f) = -f / T"),
    "spherical": curved("spherical", gas(f"{MHD}, plm, hlld, vl2"), "reflect"),
    "cylindrical": curved("cylindrical", gas(f"{EULER}, viscosity, conduction", parameters=DIFFUSION)),
    "disc": curved("polar", gas(f"{MHD}, plm, hlld, vl2, orbital_advection")),
    "shearing_box": gas(f"{EULER}, shearing_box", parameters="omega: 1 / T", boundary="periodic, x: sheared"),
    "well_balanced": gas(
        f"{EULER}, gravity, well_balanced",
        define="acceleration = V / T * [0, -1, 0]\nthinning = exp(-y / L)\n"
        "equilibrium = {rho: D * thinning, v: [0, 0, 0], p: D * V^2 * thinning}",
        boundary="reflect",
    ),
    "floors": gas(f"{EULER}, floors", parameters="density_floor: 1.5 * D, pressure_floor: 0.2 * D * V^2"),
    "no floors": gas(f"{EULER}, floors"),
    "cooling": gas(
        f"{EULER}, cooling",
        parameters="cooling_temperature_unit: V^2, cooling_rate_unit: V^2 / (D * T)",
        more="tables: {cooling_table: {values: [[0.01, 0], [0.1, 1], [0.5, 4], [2, 3]]}}",
    ),
    "reactions": gas(
        f"{EULER}, passive_species, reactions",
        then=SPECIES,
        define="chemical_energy = [V^2]\ndef reaction_rates(rho, heat, X):\n    return -30 / T * X * (heat / V^2)",
        steps=2,
    ),
    "m1": light("m1, godunov, plm, hll, ssprk2", parameters="light_speed: V"),
    "grey_medium": light(
        "m1, grey_medium, godunov, plm, rusanov, vl2",
        parameters=MATTER,
        define="absorption = (1 + 20 * inside) / L\nscattering = 10 * (1 + ripple) / L",
    ),
    "absorbing_layer": waves("central_differences, rk4, absorbing_layer"),
    "acoustic_pml": matched(
        "acoustic_pml", f"p: real, v: {ON_FACES}", "p", ["d_dt(p) = -V * div_v", "d_dt(v) = -V * grad_p"]
    ),
    "elastic_pml": matched(
        "elastic_pml",
        f"v: {ON_FACES}, stress: {{type: symmetric, at: face}}",
        "v[x]",
        ["d_dt(v) = V * div_stress", "d_dt(stress[i, j]) = V * (grad_v[i, j] + grad_v[j, i]) / 2"],
    ),
    "maxwell_pml": matched(
        "maxwell_pml",
        f"E: {{type: vector, at: edge}}, H: {ON_FACES}",
        "E[z]",
        ["d_dt(E) = V * curl_H", "d_dt(H) = -V * curl_E"],
    ),
    "wave_pml": recipe(
        "wave_pml",
        "u = D * ripple",
        more="fields: {u: real}\nstep: u += V * dt * (V * dt * laplacian_u)\ntime_step: 0.3 * min(dx) / V",
        boundary="reflect",
    ),
    "verlet": waves("staggered_differences, verlet", define="coordinates = {u}\nmomenta = {current}"),
    "bssn": recipe(
        "bssn, rk4",
        "flat = [[kronecker[i, j] for j] for i]\n"
        f"state = slice_of(flat + upper_half({MATRIX}) / 10, flat * ripple / L, 1 + ripple / 10)",
        boundary="outflow",
        steps=2,
    ),
    "rosenbrock": recipe(
        "rosenbrock",
        "u[0] = D * (2 + ripple)",
        define="def chain(u):\n    return [-(u[0] / D) * u[0], (u[0] / D) * u[0] - 5 * u[1]]",
        more='fields: {u: "real[2]"}\nstep: u = solve_stiff(chain, u, 0.1)',
        steps=1,
    ),
    "algebra": recipe(
        "algebra",
        f"M = L * {MATRIX}\nb = D * [1, ripple, 2]\nu = norm(b) * (L * inverse(M)[0] + L / norm(M[1]))\n"
        f"current = V * solve({MATRIX}, b)",
        more="fields: {u: vector, current: vector}",
    ),
    "d2q9": recipe(
        "d2q9",
        "f = equilibrium(1, [0.05 * ripple, 0.02])",
        define="solid = inside\nwall_velocity = [0, 0]\nlattice_viscosity = 0.1",
    ),
}
# Light moves at 1 in these.
RELATIVISTIC = ["srhd", "srmhd", "grhd", "bssn", "bssn_matter"]


def modules_in(text):
    """With those that they use."""
    listed = re.search(r"^use: \[(.*)\]", text, re.MULTILINE)
    names = listed[1].split(", ") if listed else []
    return set(names).union(*(modules_in(shipped(name).read_text()) for name in names))


def test_every_module_has_a_problem():
    library = {file.stem for file in (ROOT / "recipes/lib").rglob("*.yaml")}
    assert library == set().union(*map(modules_in, PROBLEMS.values()))


@pytest.mark.parametrize("precision, error, sampled", [("double", 1e-12, 1), ("single", 1e-5, 3)])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_other_units_only_rescale_the_answer(solve, problem, precision, error, sampled):
    def fields(density, length, time):
        powers = density, length, length if problem in RELATIVISTIC else time
        settings = [f"--set={name}=2.0^{power}" for name, power in zip("DLT", powers, strict=True)]
        end = vars(solve(PROBLEMS[problem], f"--set=precision={precision}", *settings))
        arrays = {name: values for name, values in end.items() if isinstance(values, np.ndarray) and values.ndim}
        # A layer's memories show in the fields that they act on.
        arrays = {name: values for name, values in arrays.items() if "_of_" not in name and "amplitudes" not in name}
        units = POWERS | (LIGHT_IN_GAS if problem == "radiation_hydrodynamics" else {})
        return {name: values.astype(float) / 2.0 ** np.dot(units[name], powers) for name, values in arrays.items()}

    wanted = fields(0, 0, 0)
    assert wanted
    misses = {
        (units, name): np.abs(values - wanted[name]).max() / np.abs(wanted[name]).max()
        for units, powers in list(UNITS.items())[: None if FULL else sampled]
        for name, values in fields(*powers).items()
    }
    assert {where: miss for where, miss in misses.items() if not miss < error} == {}
