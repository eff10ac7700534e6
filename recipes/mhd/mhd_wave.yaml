description: A linear MHD wave crosses a box once, oblique to all three axes. `wave` is fast, alfven or slow.
# Gardiner & Stone (2008), J. Comput. Phys. 227, 4123.
use: [mhd, constrained_transport, plm, hlld, vl2, staggered_differences, algebra]
grid:
  cells: [64, 32, 32]
  domain: [[0, 3], [0, 1.5], [0, 1.5]]
constants: {fast: 0, alfven: 1, slow: 2, wave: fast, speed: "[2, 1, 1/2][wave]"}
parameters: {cfl: 0.3, amplitude: 1e-6}
boundary: {all: periodic}
define: |
  # The wave's own axes, and the eigenvectors in them. It runs against the first.
  frame = [[1, 2, 2] / 3, [-2, 1, 0] / sqrt(5), [-2, -4, 5] / sqrt(45)]
  mode = [{rho: 6, mom: [-12, sqrt(32), 2], energy: 27, B: [0, sqrt(128), 4]} / sqrt(180),
          {rho: 0, mom: [0, -1, sqrt(8)], energy: 0, B: [0, -1, sqrt(8)]} / 3,
          {rho: 12, mom: [-6, -sqrt(128), -4], energy: 9, B: [0, -sqrt(32), -2]} / sqrt(180)][wave]
  def turned(v):
      return v[k] * frame[k]

  phase = 2*pi * (dot(frame[0], position) + speed*t)
  rest = conserved({rho: 1, v: [0, 0, 0], p: 1/gamma, B: turned([1, sqrt(2), 1/2])})
  ripple = {rho: mode.rho, mom: turned(mode.mom), energy: mode.energy, B: turned(mode.B)}
  exact = rest + amplitude * sin(phase) * ripple
  l1 = grid_sum(abs({rho, mom, energy, B: magnetic_field} - exact)) / product(cells)
initial: |
  state = exact
  B = rest.B + curl(cross(frame[0], ripple.B) * amplitude * cos(phase) / (2*pi))
diagnostics:
  error: sqrt(l1.rho^2 + sum(l1.mom^2) + l1.energy^2 + sum(l1.B^2))
run: {until: 1 / speed}
output: {format: vtkhdf, values: [rho, magnetic_field]}
expect:
  # Second order, and within a tenth of what Athena++ gives on 64x32x32 cells.
  - error < 1.1 * [5.97e-2, 5.64e-2, 6.59e-2][wave] * amplitude * (64 / cells[x])^2
  - grid_max(abs(div_B)) * dx[x] < 1e-13
