"""Curved and stretched grids. Most exact solutions are Cartesian ones, written in the grid's own frame."""

import numpy as np
import pytest

EULER = "euler, godunov, plm, hllc, vl2"
MHD = "mhd, constrained_transport, plm, hlld, vl2"
RADIAL = "[cos({0}), sin({0}), 0]"
AROUND = "[-sin({0}), cos({0}), 0]"
# The unit vectors, a piece of space away from any axis, and the distance from the axis of rotation.
GEOMETRIES = {
    "cylindrical": (f"[{RADIAL}, [0, 0, 1], {AROUND}]".format("z"), "[1, 2], [0.2, 1.1], [0.3, 1]", "x"),
    "polar": (f"[{RADIAL}, {AROUND}, [0, 0, 1]]".format("y"), "[1, 2], [0.3, 1], [0.2, 1.1]", "x"),
    "spherical": (
        "[[sin(y)*cos(z), sin(y)*sin(z), cos(y)], [cos(y)*cos(z), cos(y)*sin(z), -sin(y)], [-sin(z), cos(z), 0]]",
        "[1, 2], [0.7, 1.4], [0.3, 1]",
        "x * sin(y)",
    ),
}
# A user's own metric, with nothing but the four measures.
OWN_METRIC = """
define: |
  sector = (x@(x-1/2) + x@(x+1/2)) / 2 * dx[0] * dx[1]
  volume = sector * dx[2]
  area = [x * dx[1] * dx[2], dx[0] * dx[2], sector]
  width = [dx[0], x * dx[1], dx[2]]
  cartesian = [x * cos(y), x * sin(y), z]
"""
GEOMETRIES["own.yaml"] = GEOMETRIES["polar"]
GEOMETRIES["grid_geometry"] = ("[[1, 0, 0], [0, 1, 0], [0, 0, 1]]", GEOMETRIES["polar"][1], "0")
EVERY_GEOMETRY = pytest.mark.parametrize("geometry", GEOMETRIES)
CURVED = ["cylindrical", "polar", "spherical"]
SPACINGS = pytest.mark.parametrize("spacing", ["uniform", "log"])


@pytest.fixture(autouse=True)
def own_metric(paraiso):
    paraiso.recipe(OWN_METRIC, "own.yaml")


def recipe(modules, geometry, definitions, *lines, spacing="log"):
    """`local` turns a Cartesian vector into the grid's frame, and `phase` is that of an oblique plane wave."""
    basis, domain, radius = GEOMETRIES[geometry]
    definitions = [
        f"R = {radius}",
        f"def local(v):\n      return [sum({basis}[n] * v) for n in range(3)]",
        "wave = [1, 2, 2] / 2",
        "phase = sum(wave * cartesian)",
        *definitions,
    ]
    return "\n".join(
        [
            f"use: [{modules}, {geometry}]",
            f"grid: {{cells: [8, 8, 8], domain: [{domain}], spacing: [{spacing}, uniform, uniform]}}",
            "define: |\n  " + "\n  ".join(definitions),
            *lines,
        ]
    )


def errors(solve, text, *words, sizes=("8x8x8", "16x16x16")):
    """The diagnostic `error` on a grid and on one twice as fine, and the order that they show."""
    coarse, fine = (np.array(solve(text, f"--cells={size}", *words).error) for size in sizes)
    return fine, np.log2(coarse / fine)


FOLLOWS_EXACT = ("boundary: {all: conserved(exact)}", "initial: state = conserved(exact)")
DRIFT = "exact = {rho: 2 + exp(phase - 3 - sum(wave * flow) * t), v: local(flow), p: 1%s}"


@SPACINGS
@EVERY_GEOMETRY
@pytest.mark.parametrize("gas", [EULER, MHD], ids=["euler", "mhd"])
def test_a_drifting_gas_converges_at_second_order(solve, gas, geometry, spacing):
    definitions = ["flow = [0.6, -0.3, 0.4]", DRIFT % (", B: local([0.3, 0.5, -0.4])" if gas == MHD else "")]
    error = "diagnostics:\n  error: grid_mean(abs(rho - exact.rho) + sum(abs(velocity - exact.v)) + abs(pressure - 1))"
    error, order = errors(
        solve, recipe(gas, geometry, definitions, *FOLLOWS_EXACT, error, spacing=spacing), "--until=0.1"
    )
    # Without curvature the errors are so small that the walls' still show.
    assert order > (1.6 if error < 2e-5 else 1.8) and error < 2e-3


@pytest.mark.parametrize("geometry", CURVED)
@pytest.mark.parametrize(
    "modules, options",
    [
        ("euler, godunov, ppm, lhllc, ssprk3", ""),
        ("euler, godunov, weno5, force, ssprk3", ""),
        ("euler, godunov, plm, rusanov, ssprk2", "--set=limiter=mc"),
        ("euler, godunov, plm, hll, vl2", "--set=precision=single"),
        ("srhd, godunov, plm, hll, vl2", ""),
    ],
)
def test_every_scheme_converges(solve, geometry, modules, options):
    error = "diagnostics:\n  error: grid_mean(abs(primitive(state).rho - exact.rho) + sum(abs(velocity - exact.v)))"
    text = recipe(modules, geometry, ["flow = [0.6, -0.3, 0.4]", DRIFT % ""], *FOLLOWS_EXACT, error)
    error, order = errors(solve, text, "--until=0.05", *options.split())
    assert order > 1.7 and error < 2e-3


@pytest.mark.parametrize("geometry, cells", [("spherical", "{0}"), ("spherical", "{0}x3"), ("cylindrical", "{0}x4")])
def test_sound_converges_through_the_axis(solve, geometry, cells):
    """A standing wave: j0 in a sphere, and J0 in a cylinder, by its series."""
    shape = "sin(3*x) / (3*x)"
    if geometry == "cylindrical":
        shape = "sum(product(-(3*x / (2*j))^2 for j in range(1, k + 1)) for k in range(14))"
    first_rest = 4.493409457909064 if geometry == "spherical" else 3.8317059702075125
    text = f"""
    use: [{EULER}, {geometry}]
    grid: {{cells: [4, 4], domain: [[0, {first_rest / 3}], [0, pi]]}}
    boundary: {{x_low: axis, x_high: reflect, y: {"axis" if geometry == "spherical" else "reflect"}}}
    define: excess = 1e-6 * cos(3*t) * {shape}
    initial: |
      state = conserved({{rho: 1 + excess, v: [0 for n], p: 0.6 + excess}})
    diagnostics: {{error: grid_mean(abs(rho - 1 - excess)) * 1e6}}
    """
    error, order = errors(solve, text, "--until=0.3", sizes=[cells.format(size) for size in (24, 48)])
    assert order > 1.8 and error < 1e-3


@SPACINGS
@pytest.mark.parametrize("geometry", [*CURVED, "own.yaml"])
@pytest.mark.parametrize(
    "gas",
    [
        f"{EULER}, viscosity, conduction",
        "euler, godunov, weno5, hll, ssprk2",
        "mhd, constrained_transport, plm, hll, vl2",
    ],
    ids=["viscous", "weno", "mhd"],
)
def test_closed_walls_keep_the_sums(solve, gas, geometry, spacing):
    """The field stays clear of the walls, which would else take a torque."""
    around = 1 if geometry in ("polar", "own.yaml") else 2
    definitions = [
        "inside = product(max(0.03 - ((position[n] - domain[n, 0]) / (domain[n, 1] - domain[n, 0]) - 0.5)^2, 0) for n)",
        f"sums = [grid_integral(rho), grid_integral(energy), grid_integral(R * mom[{around}])]",
    ]
    text = recipe(
        f"{gas}, staggered_differences",
        geometry,
        definitions,
        f"boundary: {{all: reflect, {'xyz'[around]}: periodic}}",
        'fields: {before: {type: "real[3]", uniform: true}}',
        "initial: |",
        "  B = curl(2e3 * inside * [1, 2, 3])" if "mhd" in gas else "",
        "  v = [random() - 0.3 for n]",
        "  state = conserved({rho: 1 + random(), v, p: 1 + random()%s})" % (", B" if "mhd" in gas else ""),
        "  before = sums",
        "diagnostics:\n  change: sums / before - 1",
        "  divergence: " + ("grid_max(abs(div_B))" if "mhd" in gas else "0"),
        spacing=spacing,
    )
    end = solve(text, "--cells=12x12x12", "--steps=2")
    assert np.abs(end.change).max() < 1e-14 and end.divergence < 1e-13


# Each has a state, and the rates at which the term changes it, which dwarf the errors of the flow's own fluxes.
TERMS = {
    "gravity": (
        ["acceleration = local([1, -2, 3]) * phase", "exact = {rho: 2, v: local([0.1, 0, 0]), p: 1}"],
        "{mom: 2 * acceleration, energy: 0.2 * phase}",
    ),
    # The flow is across the wave, and its stress works as it heats.
    "viscosity": (
        ["exact = {rho: 2, v: local([2, -1, 0]) * 0.01 * sin(phase), p: 1}"],
        "{mom: -200 * 9/4 * exact.v, energy: 200 * 9/4 * 5e-4 * cos(2 * phase)}",
    ),
    "conduction": (
        ["exact = {rho: 1 / (3 + sin(phase)), v: [0, 0, 0], p: 1}"],
        "{energy: -2.5 * 9/4 * (exact.rho * sin(phase) + (exact.rho * cos(phase))^2)}",
    ),
    "cooling": (["exact = {rho: 2, v: [0, 0, 0], p: 2 + phase}"], "{energy: -400 * exact.p / 2}"),
}
SETTINGS = {
    "viscosity": "parameters: {kinematic_viscosity: 100}",
    "conduction": "parameters: {thermal_diffusivity: 1}",
    "cooling": "tables: {cooling_table: {values: [[0.1, 10], [100, 1e4]]}}",
}


@EVERY_GEOMETRY
@pytest.mark.parametrize("term", TERMS)
def test_a_term_has_its_exact_rate(solve, term, geometry):
    definitions, rates = TERMS[term]
    definitions = [
        *definitions,
        f"wanted = {rates}",
        "def off(got, exact):\n      return sum(grid_mean(abs(got / t - exact))) / sum(grid_mean(abs(exact)))",
        "change = state - conserved(exact)",
    ]
    error = "off([change.energy], [wanted.energy])"
    if "mom" in rates:
        error = f"max({error}, off(change.mom, wanted.mom))"
    text = recipe(
        f"{EULER}, {term}",
        geometry,
        definitions,
        *FOLLOWS_EXACT,
        SETTINGS.get(term, ""),
        f"diagnostics:\n  error: {error}",
    )
    error, order = errors(solve, text, "--until=1e-9")
    assert error < 1e-4 or (order > 1.7 and error < 0.03)


@EVERY_GEOMETRY
def test_species_drift_react_and_keep_their_sum(solve, geometry):
    definitions = [
        "flow = [0.6, -0.3, 0.4]",
        DRIFT % "",
        "fuel = exp(-t) * exp(phase - 6 - sum(wave * flow) * t)",
        "chemical_energy = [0, 0]",
        "def reaction_rates(rho, T, X):\n      return [-X[0], X[0]]",
        "def whole(u):\n      u.species = u.rho * [fuel, 1 - fuel]\n      return u",
    ]
    text = recipe(
        f"{EULER}, reactions",
        geometry,
        definitions,
        "constants: {species_count: 2}",
        "boundary: {all: whole(conserved(exact))}\ninitial: state = whole(conserved(exact))",
        "diagnostics:\n  error: grid_mean(abs(fractions[0] / fuel - 1))\n  total: grid_max(abs(sum(fractions) - 1))",
    )
    end = solve(text, "--cells=12x12x12", "--until=0.05")
    assert end.error < 1e-3 and end.total < 1e-12


@EVERY_GEOMETRY
def test_floors_count_the_volume_that_they_fill(solve, geometry):
    volume = {"spherical": 7 / 3 * (np.cos(0.7) - np.cos(1.4)) * 0.7, "grid_geometry": 0.63}.get(geometry, 1.5 * 0.63)
    text = recipe(f"{EULER}, floors", geometry, ["exact = {rho: 1, v: [0, 0, 0], p: 1}"], *FOLLOWS_EXACT)
    assert solve(text, "--steps=1", "--set=density_floor=3").floor_mass == pytest.approx(2 * volume, rel=1e-12)


@EVERY_GEOMETRY
@pytest.mark.parametrize("gas", [EULER, MHD], ids=["euler", "mhd"])
def test_an_equilibrium_stays_still_and_its_walls_closed(solve, gas, geometry):
    field = ", B: [0, 0, 0]" if gas == MHD else ""
    definitions = [
        "acceleration = -local(wave)",
        f"equilibrium = {{rho: exp(-phase), v: [0, 0, 0], p: exp(-phase){field}}}",
    ]
    text = recipe(
        f"{gas}, gravity, well_balanced",
        geometry,
        definitions,
        "parameters: {kick: 0}\nboundary: {all: reflect}",
        "initial: |\n  state = conserved(equilibrium)\n  energy *= 1 + kick * random()",
        "diagnostics:\n  speed: max(grid_max(abs(velocity)))\n  gain: grid_integral(rho - equilibrium.rho)",
    )
    assert solve(text, "--steps=10").speed < 1e-14
    assert abs(solve(text, "--steps=10", "--set=kick=0.3").gain) < 1e-16


@EVERY_GEOMETRY
@pytest.mark.parametrize(
    "modules, needs",
    [
        ("m1, godunov, plm, hll, vl2, grey_medium", ["absorption = 1", "scattering = 1"]),
        (f"{EULER}, absorbing_layer", []),
        (f"{EULER}, shearing_box", []),
        (f"{EULER}, orbital_advection", []),
        ("bssn, rk4", []),
    ],
    ids=lambda each: each.split()[-1] if isinstance(each, str) else "",
)
def test_what_is_not_supported_is_refused(paraiso, geometry, modules, needs):
    word = modules.split()[-1].replace("rk4", "bssn")
    supported = {
        "absorbing_layer": ["grid_geometry"],
        "shearing_box": ["grid_geometry"],
        "orbital_advection": ["polar", "own.yaml"],
    }
    file = paraiso.recipe(recipe(modules, geometry, needs, "boundary: {all: outflow, y: periodic}"))
    is_supported = geometry in supported.get(word, [])
    done = paraiso("check", file, status=0 if is_supported else 2)
    assert is_supported or word.replace("g_box", "g box") in done.stderr.splitlines()[0].split("error:")[1]


@EVERY_GEOMETRY
@pytest.mark.parametrize("scheme, order", [("staggered", 2), ("central", 2), ("central", 4)])
def test_calculus(solve, geometry, scheme, order):
    definitions = [
        "def size(v):\n      return sum(grid_mean(abs(v)))",
        "a = [1, -2, 0.5]",
        "v = local(a) * sin(phase)",
        # wave x a is (2.5, 0.75, -2), and wave . a is -1.
        "misses = [size(grad(sin(phase)) - local(wave) * cos(phase)), size([div(v) + cos(phase)]),",
        "          size(curl(v) - local([2.5, 0.75, -2]) * cos(phase)),",
        "          size([laplacian(sin(phase)) + 9/4 * sin(phase)]),",
        "          size(cross(local(wave), local(a)) - local([2.5, 0.75, -2])) + max(dx[1], dx[2])^order]",
    ]
    text = recipe(f"{scheme}_differences, algebra", geometry, definitions, "diagnostics: {error: misses}")
    error, found = errors(solve, text, f"--set=order={order}")
    # Without a formula for its curvature, a metric is itself differenced.
    assert (found > (1.9 if geometry == "own.yaml" else order - 0.1)).all() and error.max() < 0.01


ISOTHERMAL = """
fields: {rho: real, mom: vector}
define: |
  def primitive(u):
      return {rho: u.rho, v: u.mom / u.rho}
  def conserved(w):
      return {rho: w.rho, mom: w.rho * w.v}
  def flux(w, n):
      f = conserved(w) * w.v[n]
      f.mom[n] += w.rho
      return f
  def signal_speed(w, n):
      return 1
"""


@pytest.mark.parametrize("geometry, dimension, power", [("spherical", 1, 3), ("spherical", 3, 3), ("polar", 2, 2)])
def test_an_equation_set_of_the_users_own_expands_evenly(paraiso, solve, geometry, dimension, power):
    paraiso.recipe(ISOTHERMAL, "isothermal.yaml")
    text = f"""
    use: [isothermal.yaml, godunov, plm, hll, vl2, {geometry}]
    grid: {{cells: [8], dimension: {dimension}}}
    boundary: {{x_low: axis, x_high: conserved(exact)}}
    define: |
      exact = {{rho: (1 + t)^-{power}, v: [x / (1 + t) * kronecker[0, n] for n]}}
    initial: state = conserved(exact)
    diagnostics: {{error: grid_mean(abs(rho / exact.rho - 1))}}
    """
    error, order = errors(solve, text, "--until=0.5", sizes=("32", "64"))
    assert order > 1.8 and error < 2e-4


@pytest.mark.parametrize(
    "modules, grid, boundary, status, words",
    [
        ("spherical", "cells: [8], domain: [[1, 2]]", "all: axis", 1, "which is no axis"),
        ("spherical", "cells: [8, 8], domain: [[1, 2], [0, 180]]", "all: reflect", 1, "between 0 and pi"),
        ("polar", "cells: [8, 8], domain: [[1, 2], [0, 360]]", "all: reflect", 1, "radians"),
        ("cylindrical", "cells: [8], domain: [[-1, 1]]", "all: reflect", 1, "x is the radius"),
        ("polar", "cells: [8, 8]", "all: reflect, x_low: axis", 2, "without a φ axis"),
        ("cylindrical", "cells: [8, 8]", "all: axis", 2, "only R = 0"),
        ("polar, spherical", "cells: [8]", "all: reflect", 2, "azimuth_axis"),
        ("grid_geometry", "cells: [8]", "all: axis", 2, "needs a geometry"),
        ("spherical", "cells: [8], spacing: [log]", "all: reflect", 2, "cannot reach 0"),
        ("shearing_box", "cells: [8, 8]", "all: periodic", 2, "x: sheared"),
    ],
)
def test_a_grid_that_makes_no_sense_is_refused(paraiso, modules, grid, boundary, status, words):
    file = paraiso.recipe(
        f"use: [{EULER}, {modules}]\ngrid: {{{grid}}}\nboundary: {{{boundary}}}\ninitial: |\n  rho = 1\n  energy = 1"
    )
    assert words in paraiso("run", file, "--steps=1", "--backend=reference", status=status).stderr
