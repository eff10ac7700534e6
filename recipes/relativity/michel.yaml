description: Gas falls steadily through the horizon of a black hole of unit mass. x, y and z are r, θ and φ, in the equator.
# Michel (1972), Astrophys. Space Sci. 15, 153. Kerr-Schild coordinates: Papadopoulos & Font (1998), Phys. Rev. D 58, 024005.
use: [grhd, godunov, plm, hll, vl2]
grid: {cells: [256], domain: [[1.5, 20]], spacing: [log], dimension: 3}
parameters: {gamma: 4/3, sonic_radius: 8}
boundary: {x_low: outflow, x_high: conserved(exact)}
define: |
  spacetime = stationary(1 / sqrt(1 + 2/x), [2 / (x + 2), 0, 0], [[1 + 2/x, 0, 0], [0, x^2, 0], [0, 0, x^2]])
  sonic_speed = sqrt(1 / (2 * sonic_radius))
  sonic_heat = 1 / (gamma * (2 * sonic_radius - 3) - gamma / (gamma - 1))

  # At a radius r, where the gas falls by u in a unit of its own time. The density at the sonic radius is 1.
  def density(r, u):
      return sonic_radius^2 * sonic_speed / (r^2 * u)
  def bernoulli(r, u):
      return (1 + gamma / (gamma - 1) * sonic_heat * density(r, u)^(gamma - 1))^2 * (1 - 2/r + u^2)

  def flow(r):
      near = sonic_speed
      far = 2 if r < sonic_radius else 0
      for _pass in range(40):
          u = (near + far) / 2
          if bernoulli(r, u) > bernoulli(sonic_radius, sonic_speed):
              far = u
          else:
              near = u
      ageing = (1 + (1 + 2/r) * u^2) / (sqrt(1 - 2/r + u^2) + 2*u / r)
      return {rho: density(r, u), u: [2/r * ageing - (1 + 2/r) * u, 0, 0], p: sonic_heat * density(r, u)^gamma}
  exact = flow(x)
initial: |
  state = conserved(exact)
diagnostics:
  l1_error: grid_mean(abs(rest_density / exact.rho - 1))
run: {until: 100}
output: {format: csv, values: [rest_density, pressure, velocity]}
expect:
  - l1_error < 0.3 / cells[x]^2
