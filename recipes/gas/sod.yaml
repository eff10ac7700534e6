description: Sod's shock tube, against its exact solution.
# Sod (1978), J. Comput. Phys. 27, 1. Solution: Toro, Riemann Solvers and Numerical Methods, chapter 4.
use: [euler, godunov, plm, hllc, vl2]
grid: {cells: [128]}
parameters: {gamma: 1.4, cfl: 0.3}
boundary: {all: outflow}
define: |
  left = {rho: 1, v: [0 for i], p: 1}
  right = {rho: 0.125, v: [0 for i], p: 0.1}

  # The gas velocity behind a fan, and the speed of a shock, that lead to the pressure p.
  def fan(p):
      return 2*sound_speed(left) / (gamma - 1) * (1 - (p / left.p)^((gamma - 1) / (2*gamma)))
  def shock(p):
      return sqrt(((gamma + 1)*p + (gamma - 1)*right.p) / (2*right.rho))

  def exact_density(speed):
      p = 0.3
      for k in range(8):  # Relax p until both give the gas the same velocity.
          p += (fan(p) - (p - right.p) / (right.rho * shock(p))) / 6
      v = min(max(2 * (sound_speed(left) + speed) / (gamma + 1), 0), fan(p))
      expanded = left.rho * (1 - (gamma - 1)/2 * v / sound_speed(left))^(2 / (gamma - 1))
      compressed = right.rho * shock(p) / (shock(p) - fan(p))
      return expanded if speed < fan(p) else compressed if speed < shock(p) else right.rho
initial: |
  state = conserved(left if x < 1/2 else right)
diagnostics:
  l1_error: grid_sum(abs(rho - exact_density((x - 1/2) / t))) * volume
run: {until: 0.25}
expect:
  # Convergence is a little slower than first order, because the contact spreads.
  # An odd count of cells starts the jump half a cell off.
  - l1_error <= 4.5e-3 * max(128 / cells[x], (128 / cells[x])^0.75) + (cells[x] % 2) * dx[x]/2
  # The difference in pressure between the ends is the only force.
  - abs(grid_sum(mom[x]) * volume - (left.p - right.p) * t) < dx[x]^2
