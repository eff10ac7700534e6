"""Non-ideal MHD, light in a moving gas, driving and bathymetry against exact solutions."""

import numpy as np
import pytest

SLIPPING = """
use: [{gas}, constrained_transport, plm, hlld, vl2, {terms}]
grid: {{cells: [16, 16], dimension: 3}}
parameters: {{{parameters}}}
boundary: {{all: periodic}}
define: |
  isothermal_speed = 1
  phase = 2*pi * (x + y)
  helix = [-cos(phase) / sqrt(2), cos(phase) / sqrt(2), sin(phase)]
initial: |
  B = helix
  state = conserved({{rho: {rho}, v: [0, 0, 0], p: 1, B}})
diagnostics:
  strength: 2 * grid_mean(B[z] * helix[z])
  divergence: grid_max(abs(div_B))
run: {{until: {until}}}
"""


@pytest.mark.parametrize("gas", ["mhd", "isothermal_mhd"])
@pytest.mark.parametrize("terms", ["resistivity", "resistivity, super_time_stepping"])
def test_a_force_free_field_decays_and_heats_the_gas(solve, gas, terms):
    text = SLIPPING.format(gas=gas, terms=terms, parameters="ohmic_diffusivity: 1", rho=100, until=0.01)
    start, end = solve(text, "--steps=0"), solve(text)
    assert end.strength == pytest.approx(np.exp(-8 * np.pi**2 * 0.01), rel=0.02) and end.divergence < 1e-12
    assert gas != "mhd" or end.energy.sum() == pytest.approx(start.energy.sum(), rel=1e-14)


def test_a_force_free_field_does_not_drift(solve):
    terms, parameters = "ambipolar_diffusion", "collision_rate: 0.01"
    text = SLIPPING.format(gas="mhd", terms=terms, parameters=parameters, rho=100, until=0.002)
    coarse, fine = (1 - solve(text, f"--cells={cells}x{cells}").strength for cells in (12, 24))
    # Ohmic diffusion of this strength would take 0.15.
    assert abs(fine) < 3e-3 and coarse / fine > 3.5


def test_a_field_diffuses_in_a_cylinder_as_a_bessel_function(solve):
    # 3.8317 is the first zero of J_1, so the wall keeps the flux of J_0.
    end = solve("""
        use: [cylindrical, isothermal_mhd, constrained_transport, plm, hlld, vl2, resistivity]
        grid: {cells: [32], dimension: 3}
        parameters: {ohmic_diffusivity: 1, isothermal_speed: 1e-3}
        boundary: {x_low: axis, x_high: reflect}
        define: mode = sum(product(-(3.831706 * x / (2*j))^2 for j in range(1, k + 1)) for k in range(1, 14)) + 1
        initial: |
          rho = 1
          B[y] = 1e-6 * mode
        diagnostics: {left: "grid_integral(B[y] * mode) / grid_integral(1e-6 * mode^2)"}
        run: {until: 0.05}
    """)
    assert end.left == pytest.approx(np.exp(-(3.831706**2) * 0.05), rel=2e-3)


@pytest.mark.parametrize("geometry, along", [("", "y"), ("cylindrical, ", "y"), ("polar, ", "z")])
def test_the_hall_term_keeps_its_handedness(solve, geometry, along):
    """Far from the axis, a wave along R is a plane one. R, z and φ are left-handed."""
    across = "yz".replace(along, "")
    end = solve(f"""
        use: [{geometry}isothermal_mhd, constrained_transport, plm, hlld, vl2, hall]
        grid: {{cells: [32], domain: [[10000, 10001]], dimension: 3}}
        parameters: {{hall_coefficient: 1e6, isothermal_speed: 1e-3}}
        boundary: {{all: outflow}}
        initial: |
          rho = 1e6
          B[x] = 1e4 / x
          B[{along}] = 1e-3 * cos(2*pi*x)
        diagnostics: {{turned: "B_middle / 1e-3"}}
        define: B_middle = grid_sum(B[{across}] / cos(2*pi*x) if index[x] == 16 else 0)
        run: {{until: 0.002}}
    """)
    assert end.turned == pytest.approx((-1 if geometry else 1) * np.sin(4 * np.pi**2 * 0.002), rel=0.02)


@pytest.mark.parametrize("field, share", [("[1, 1, 0]", 1), ("[1, -1, 0]", 0), ("[1, 0, 1]", 1 / 4)])
def test_heat_flows_only_along_the_field(solve, field, share):
    end = solve(f"""
        use: [mhd, constrained_transport, plm, hlld, vl2, aligned_conduction]
        grid: {{cells: [24, 24], dimension: 3}}
        parameters: {{aligned_diffusivity: 1}}
        boundary: {{all: periodic}}
        define: wave = sin(2*pi * (x + y))
        initial: |
          state = conserved({{rho: 1e8, v: [0, 0, 0], p: 1 + wave / 100, B: {field}}})
        diagnostics: {{left: 200 * grid_mean(pressure * wave)}}
        run: {{until: 0.003}}
    """)
    assert end.left == pytest.approx(np.exp(-share * 5 / 3 * 8 * np.pi**2 * 0.003), abs=0.01)


LIGHT = """
use: [euler, godunov, plm, hllc, vl2, radiation_hydrodynamics]
grid: {{cells: [{cells}]}}
parameters: {{{parameters}}}
boundary: {{all: periodic}}
define: wave = sin(2*pi * (x - {speed} * t))
initial: |
  state = conserved({{{gas}}})
  radiation = {light}
  radiation_flux = [{flux}]
diagnostics:
  in_phase: 2 * grid_mean(radiation * wave)
  out_of_phase: 2 * grid_mean(radiation * wave@(x+{quarter}))
  temperature: grid_mean(pressure / rho)
run: {{until: {until}}}
"""


def light(cells=32, speed=0, flux=0, **rest):
    return LIGHT.format(cells=cells, quarter=cells // 4, speed=speed, flux=flux, **rest)


@pytest.mark.parametrize("absorption", [1, 1e8])
def test_gas_and_light_come_to_one_temperature(solve, absorption):
    parameters = f"absorption: {absorption}, scattering: 0"
    end = solve(light(4, parameters=parameters, gas="rho: 1, v: [0], p: 19 / 1.5", light=0, until=0.05))
    # 1.5 T + T^4 = 19.
    assert end.temperature == pytest.approx(2, rel=1e-6) and end.radiation == pytest.approx(16, rel=1e-6)


@pytest.mark.parametrize("scattering, speed, until", [(100, 0, 0.05), (1e4, 2, 0.25), (1e7, 2, 0.25)])
def test_light_diffuses_and_moves_with_an_opaque_gas(solve, scattering, speed, until):
    glow = "1e-6 * (1 + wave / 10)"
    end = solve(
        light(
            speed=speed,
            parameters=f"absorption: 0, scattering: {scattering}, cfl: 0.8",
            gas=f"rho: 1, v: [{speed}], p: 1",
            light=glow,
            flux=f"4/3 * {speed} * {glow}",
            until=until,
        )
    )
    # An even flow carries E at v, and does the work of v grad E / 3 on it.
    assert end.in_phase / 1e-7 == pytest.approx(np.exp(-100 / (3 * scattering) * 4 * np.pi**2 * until), abs=0.03)
    assert abs(end.out_of_phase) / 1e-7 < 0.04


def test_light_pushes_gas_with_the_momentum_that_it_loses(solve):
    parameters = "absorption: 0, scattering: 1"
    end = solve(light(4, parameters=parameters, gas="rho: 1, v: [0], p: 1", light=1, flux=50, until=0.01))
    assert end.radiation_flux == pytest.approx(50 / np.e, rel=0.01)
    assert end.mom + end.radiation_flux / 100**2 == pytest.approx(50 / 100**2, rel=1e-13)
    assert end.energy + end.radiation == pytest.approx(2.5, rel=1e-14)


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_driving_gives_its_power_and_its_solenoidal_share(solve, share):
    end = solve(f"""
        use: [euler, godunov, plm, hllc, vl2, driving]
        grid: {{cells: [16, 16]}}
        constants: {{driving_modes: 6}}
        parameters: {{solenoidal_share: {share}, driving_power: 0.01}}
        boundary: {{all: periodic}}
        initial: |
          state = conserved({{rho: 2, v: [0.1, 0], p: 1}})
        run: {{steps: 1}}
    """)
    assert end.energy.mean() - 1.51 == pytest.approx(2 * 0.01 * end.time, rel=1e-9)
    assert end.mom.mean(axis=(0, 1)) == pytest.approx([0.2, 0], abs=1e-14)
    modes = np.fft.fft2(end.mom - [0.2, 0], axes=(0, 1))
    k = np.stack(np.meshgrid(*[np.fft.fftfreq(16)] * 2, indexing="ij"), -1)
    along = np.abs((modes * k).sum(-1)) ** 2 / np.maximum((k**2).sum(-1), 1e-9)
    assert 1 - along.sum() / (np.abs(modes) ** 2).sum() == pytest.approx(share, abs=0.1 if 0 < share < 1 else 1e-9)


@pytest.mark.parametrize(
    "modules",
    ["plm, hll, vl2", "ppm, rusanov, ssprk3", "weno5, force, rk4", "polar, plm, hll, ssprk2"],
)
def test_a_rough_lake_with_islands_stays_at_rest(solve, modules):
    end = solve(f"""
        use: [saint_venant, godunov, bathymetry, {modules}]
        grid: {{cells: [20, 12], domain: [[1, 2], [0, 1]]}}
        boundary: {{x: reflect, y: periodic}}
        initial: |
          bed = 0.6 * sin(9 * x) + 0.2 * random()
          depth = max(0.5 - bed, 0)
        run: {{steps: 20}}
    """)
    assert (end.depth < 1e-14).any() and np.abs(end.discharge).max() < 1e-13


@pytest.mark.parametrize("modules", ["plm, hll, vl2", "weno5, rusanov, ssprk3"])
def test_water_sloshes_in_a_parabolic_bowl(solve, modules):
    # Thacker (1981), J. Fluid Mech. 107, 499: the lens moves as one, at the frequency sqrt(2 g).
    end = solve(f"""
        use: [saint_venant, godunov, bathymetry, {modules}]
        grid: {{cells: [160], domain: [[-2, 2]]}}
        parameters: {{g: 0.5}}
        boundary: {{all: reflect}}
        define: exact = max(1 - (x - cos(t) / 2)^2, 0)
        initial: |
          bed = x^2
          depth = exact
        diagnostics:
          error: grid_integral(abs(depth - exact))
          water: grid_integral(depth)
          steps: step_count
        run: {{until: 2*pi}}
    """)
    assert end.error < 0.01 and end.water == pytest.approx(4 / 3, rel=1e-4) and end.mended_mass < 1e-14
    # Films on the bank may not shorten the step much: the lens itself needs 800.
    assert end.steps < 1600
