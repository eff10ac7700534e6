description: A resistive current sheet reconnects, and a magnetic island grows.
# The sheet of Birn et al. (2001), J. Geophys. Res. 106, 3715.
use: [mhd, constrained_transport, plm, hlld, vl2, resistivity, staggered_differences]
grid:
  cells: [256, 128]
  domain: [[-12.8, 12.8], [-6.4, 6.4]]
parameters: {ohmic_diffusivity: 0.05}
boundary: {x: periodic, y: reflect}
counters: {slipped: real}
define: |
  density = 1 / cosh(2*y)^2 + 0.2
  potential = log(cosh(2*y)) / 2 + 0.1 * cos(pi * x / 12.8) * cos(pi * y / 12.8)
  current = derivative(B[y], X) - derivative(B[x], Y)
  is_in_sheet = index[y] == cells[y] // 2

  def current_at(column):
      return grid_sum(current if is_in_sheet and index[x] == column else 0)
initial: |
  B = [derivative(potential, Y), -derivative(potential, X)]
  state = conserved({rho: density, v: [0, 0], p: density / 2, B})
step: |
  slipped += dt * ohmic_diffusivity * (current_at(0) - current_at(cells[x] // 2))
diagnostics:
  reconnected: grid_sum(B[y] if is_in_sheet and x > 0 else 0) * dx[x] - 0.2
  by_resistivity: slipped
run: {until: 40}
output: {format: vtkhdf, values: [rho, pressure, magnetic_field], interval: 2}
expect:
  # Faraday's law: the island gains what the ohmic electric field gives it, between its centre and the X point.
  - abs(reconnected / by_resistivity - 1) < 0.01 + dx[y]^2
  - reconnected > 0.1 or t < 40
  - grid_max(abs(div_B)) < 1000 * machine_epsilon / dx[y]
