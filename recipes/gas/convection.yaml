description: An adiabatic layer is heated below and cooled above, and overturns to carry the heat. It keeps its mean profiles.
# Hurlburt, Toomre & Massaguer (1984), Astrophys. J. 282, 557. Heat sources: Anders, Manduca, Brown, Oishi & Vasil (2019),
# Astrophys. J. 872, 138.
use: [euler, godunov, plm, lhllc, vl2, gravity, well_balanced]
grid: {cells: [256, 128], domain: [[0, 2], [0, 1]]}
parameters: {heat_flux: 0.003, settled: 20}
fields:
  carried: {type: real, axes: [y]}  # The energy that has gone up through each height, since the flow settled.
boundary: {x: periodic, y: reflect}
define: |
  acceleration = [0, -1]
  T = 1 - (gamma - 1) / gamma * y
  equilibrium = {rho: T^(1 / (gamma - 1)), v: [0, 0], p: T^(gamma / (gamma - 1))}
  low = max(1 - 4*y, 0)
  high = max(4*y - 3, 0)
  temperature = pressure / rho - T
  mean_temperature = grid_mean(temperature, X)
  mean_flux = carried / max(t - settled, dt)
initial: |
  state = conserved(equilibrium)
  mom[1] = 0.01 * sin(pi*x) * sin(pi*y) + 1e-4 * random_normal()
  energy += mom[1]^2 / (2 * rho)
equations: |
  d_dt(energy) = heat_flux * (low / grid_mean(low) - high / grid_mean(high))
step: |
  carried += dt * grid_mean((energy + pressure + rho*y) * velocity[1], X) if t >= settled else 0
run: {until: 50}
output:
  - {format: vtkhdf, values: [temperature, velocity], interval: 5}
  - {format: csv, name: profiles, values: [mean_temperature, mean_flux]}
expect:
  - abs(grid_mean(rho - equilibrium.rho)) < 1e-11
  - abs(grid_mean(energy - conserved(equilibrium).energy + (rho - equilibrium.rho) * y)) < 2e-5
  # Between the heated and the cooled layer, the flow carries all the heat.
  - grid_all(abs(mean_flux / heat_flux - 1) < 0.15 or not 0.3 < y < 0.7)
