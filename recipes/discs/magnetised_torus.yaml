description: A torus orbits a point mass, winds up its weak loop of field, and so begins to fall in. The grid has r and θ.
# Papaloizou & Pringle (1984), MNRAS 208, 721. The field: Hawley (2000), Astrophys. J. 528, 462.
use: [mhd, constrained_transport, plm, hlld, vl2, gravity, staggered_differences, spherical]
grid: {cells: [128, 128], domain: [[0.4, 4], [0, pi]], dimension: 3, spacing: [log, uniform]}
parameters: {distortion: 1.25, field: 0.03}
boundary: {x: reflect, y: axis}
define: |
  acceleration = [-1 / x^2, 0, 0]
  R = x * sin(y)
  # Its angular momentum is 1 throughout, and it is densest at R = 1.
  enthalpy = max(1/x - 1 / (2 * max(R, 0.1)^2) - 1 / (2 * distortion), 0)
  torus = (enthalpy / (1/2 - 1 / (2 * distortion)))^(1 / (gamma - 1))
  corona = 1e-3 * x^(-1 / (gamma - 1))
  spin = torus / max(R, 0.1)^2
initial: |
  B = curl([0, 0, field * max(torus - 0.2, 0)])
  p = (gamma - 1) / gamma * (torus * enthalpy + corona / x)
  state = conserved({rho: torus + corona, v: [0, 0, R * spin / (torus + corona)], p, B})
diagnostics:
  winding: grid_integral(magnetic_field[2]^2) / grid_integral(magnetic_field[0]^2)
run: {until: 12}
output: {format: vtkhdf, values: [rho, magnetic_field], interval: 2}
expect:
  - grid_max(abs(div_B)) < 1e-11
  - abs(grid_integral(rho - torus - corona) - mended_mass) < 1e-11
  - abs(grid_integral(R * mom[2] - R^2 * spin)) < 1e-11
  # The shear of 2 orbital frequencies turns the radial field along φ.
  - winding > 1
