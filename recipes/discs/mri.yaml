description: The magnetorotational instability of a vertical field in a shearing box.
# Balbus & Hawley (1991), Astrophys. J. 376, 214. Its fastest mode is a channel: Goodman & Xu (1994), Astrophys. J. 432, 213.
use: [mhd, constrained_transport, plm, hlld, vl2, shearing_box, orbital_advection]
grid: {cells: [32, 32, 32], domain: [[-0.5, 0.5], [0, 2], [0, 1]]}
parameters: {push: 1e-4, noise: 1e-4}
boundary: {x: sheared, y: periodic, z: periodic}
define: |
  k = 2*pi
  exact_rate = shear * omega / 2
  vertical = sqrt(shear - shear^2 / 4) * omega / k
  bent = push * k * vertical / exact_rate * cos(k*z)
  channel = 2 * grid_mean(velocity[0] * sin(k*z))
  stress = grid_mean(-magnetic_field[0] * magnetic_field[1], X, Y)
initial: |
  B = [bent, -bent, vertical]
  v = [push * sin(k*z), push * sin(k*z) - shear * omega * x, noise * (random() - 1/2)]
  state = conserved({rho: 1, v, p: 1, B})
diagnostics:
  growth_rate: log(abs(channel) / push) / max(t, least_real)
run: {until: 6}
output:
  - {format: vtkhdf, values: [rho, magnetic_field], interval: 2}
  - {format: csv, name: profile, values: [stress], interval: 2}
expect:
  - abs(growth_rate / exact_rate - 1) < 0.02
  - abs(grid_mean(rho) - 1) < 1e-12
  - abs(grid_mean(B[2]) - vertical) < 1e-12
  - grid_max(abs(div_B)) < 1e-11
