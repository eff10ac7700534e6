description: A beam of light crosses empty space obliquely, and keeps its direction.
# González, Audit & Huynh (2007), Astron. Astrophys. 464, 429.
use: [m1, godunov, plm, hll, ssprk2]
grid:
  cells: [256, 192]
  domain: [[0, 1], [0, 0.75]]
parameters: {angle: pi/8, width: 0.04, source: 0.2}
define: |
  dark = {radiation: 1e-8, radiation_flux: [0, 0]}
  direction = [cos(angle), sin(angle)]
  beam = exp(-((y - source - x * tan(angle)) / width)^2)
  at_exit = radiation if index[x] == cells[x] - 1 else 0
boundary:
  all: outflow
  x_low: "dark + conserved({E: beam, v: light_speed * direction})"
initial: |
  state = dark
diagnostics:
  transmitted: grid_sum(at_exit) * dx[y] / (sqrt(pi) * width)
  exit_height: grid_sum(at_exit * y) / grid_sum(at_exit)
run: {until: 2 / light_speed}
output: {format: vtkhdf, values: [radiation], interval: 0.1}
expect:
  - abs(transmitted - 1) < 0.02
  - abs(exit_height - source - (1 - dx[x]/2) * tan(angle)) < dx[y]
