description: A supersonic jet that radiates drills into gas at rest, on a grid of R and z.
# Blondin, Fryxell & Königl (1990), Astrophys. J. 360, 370.
use: [euler, godunov, plm, lhllc, vl2, cooling, cylindrical]
grid: {cells: [128, 512], domain: [[0, 4], [0, 16]]}
parameters: {speed: 20, contrast: 3, cooling_rate_unit: 3}
tables:
  cooling_table: {values: [[0.6, 0], [3, 4], [10, 10], [100, 6], [1000, 10]]}
boundary:
  x_low: axis
  x_high: diode
  y_low: jet if x < 1 else reflect
  y_high: diode
define: |
  ambient = conserved({rho: 1, v: [0, 0], p: 0.6})
  jet = conserved({rho: contrast, v: [0, speed], p: 0.6})
  # The ram pressures on the two sides of the head balance.
  head_speed = speed / (1 + 1 / sqrt(contrast))
  brought = {mass: pi * contrast * speed * t, energy: pi * (jet.energy + 0.6) * speed * t}
initial: |
  state = ambient
diagnostics:
  head: grid_max(y if velocity[1] > 1 else 0)
  radiated: 1 - grid_integral(energy - ambient.energy) / max(brought.energy, least_real)
run: {until: 0.9}
output: {format: vtkhdf, values: [rho, pressure], interval: 0.1}
expect:
  - 0.9 < head / (head_speed * t) < speed / head_speed
  - abs(grid_integral(rho - 1) / brought.mass - 1) < 0.02
  # At most, it loses what is dissipated where it meets the gas.
  - 0.05 < radiated < 2 * (1 - head_speed / speed)
