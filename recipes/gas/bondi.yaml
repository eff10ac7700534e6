description: Gas at rest falls onto a point mass, and settles into Bondi's transonic flow. The grid is logarithmic.
# Bondi (1952), MNRAS 112, 195. GM, and the density and the speed of sound far away, are 1.
use: [euler, godunov, plm, hllc, vl2, gravity, spherical]
grid: {cells: [128], domain: [[0.05, 2]], spacing: [log]}
parameters: {gamma: 1.4}
boundary: {x_low: diode, x_high: conserved(exact)}
define: |
  acceleration = [-1 / x^2]
  inflow = (2 / (5 - 3*gamma))^((5 - 3*gamma) / (2*gamma - 2)) / 4  # For each steradian.
  # Bernoulli's equation has a root on either side of the density at which the flow would be sonic.
  def density(r):
      sonic = (inflow / r^2)^(2 / (gamma + 1))
      other = sonic / 1e3 if r < (5 - 3*gamma) / 4 else 1e3 * sonic
      while abs(other - sonic) > 1e-6 * sonic:
          d = sqrt(sonic * other)
          if (inflow / (r^2 * d))^2 / 2 + (d^(gamma - 1) - 1) / (gamma - 1) < 1 / r:
              sonic = d
          else:
              other = d
      return sonic
  exact = {rho: density(x), v: [-inflow / (x^2 * density(x))], p: density(x)^gamma / gamma}
initial: |
  state = conserved({rho: 1, v: [0], p: 1 / gamma})
diagnostics:
  accretion_rate: -4*pi * grid_sum(x^2 * mom[0]) / cells[0]
  density_error: grid_max(abs(rho / exact.rho - 1))
run: {until: 20}
output: {format: csv, values: [rho, velocity, exact]}
expect:
  - abs(accretion_rate / (4*pi * inflow) - 1) < 10 / cells[0]^2
  - density_error < 3 / cells[0]
