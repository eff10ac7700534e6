description: A shock lights a gas, whose burning drives the shock. Fuel turns slowly into a radical, which burns at once.
# The speed of Chapman and Jouguet: Fickett & Davis (1979), Detonation, chapter 2.
use: [euler, godunov, plm, lhllc, vl2, reactions]
grid: {cells: [800]}
constants: {species_count: 3}
parameters: {gamma: 1.4, cfl: 0.6, heat: 10, activation: 15, slow_rate: 2000, fast_rate: 1e8}
boundary: {all: outflow}
define: |
  chemical_energy = [heat, heat, 0]
  def reaction_rates(rho, T, X):
      started = slow_rate * exp(-activation / T) * X[0]
      finished = fast_rate * X[1]
      return [-started, started - finished, finished]

  exact_speed = sqrt(gamma + (gamma^2 - 1) * heat/2) + sqrt((gamma^2 - 1) * heat/2)
  shocked_pressure = (2*exact_speed^2 - gamma + 1) / (gamma + 1)
  burnt_pressure = (exact_speed^2 + 1) / (gamma + 1)
initial: |
  # Every state of a steady front lies on Rayleigh's line.
  p = burnt_pressure if x < 0.085 else shocked_pressure if x < 0.1 else 1
  state = conserved({rho: 1 / (1 - (p - 1) / exact_speed^2), v: [(p - 1) / exact_speed], p})
  species = rho * ([0, 0, 1] if x < 0.085 else [1, 0, 0])
diagnostics:
  shock: grid_max(x if pressure > 5 else 0) + dx[x]/2
run: {until: 0.16}
output: {format: csv, values: [pressure, rho, fractions]}
expect:
  # The start is right only to about the length of the burning zone.
  - abs(shock - (0.1 + exact_speed * t)) < 0.02
  - grid_max(abs(sum(fractions) - 1)) < 1e-6
  - grid_max(abs(fractions[1])) < slow_rate / fast_rate
