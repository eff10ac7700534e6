description: A polytrope of index 1 holds itself together in empty space, and stays as it is.
# Chandrasekhar (1939), An Introduction to the Study of Stellar Structure, chapter 4. Its radius is 1, and it falls freely in about 1.
use: [euler, godunov, plm, hllc, vl2, self_gravity]
grid: {cells: [64, 64, 64], domain: [[-1.5, 1.5], [-1.5, 1.5], [-1.5, 1.5]]}
parameters: {gamma: 2, outside: 1e-4}
boundary:
  all: {default: diode, potential: isolated}
define: |
  r = max(sqrt(x^2 + y^2 + z^2), 1e-9)
  star = sin(pi * r) / (pi * r) if r < 1 else 0
  mass = 4 / pi
  exact_potential = -G * mass * (1 + star if r < 1 else 1 / r)
  coarseness = (dx[0] / 0.05)^2
initial: |
  state = conserved({rho: star + outside, v: [0, 0, 0], p: 2*G/pi * star^2 + outside})
diagnostics:
  central_density: grid_max(rho)
  potential_error: grid_max(abs(potential / exact_potential - 1))
run: {until: 3}
expect:
  - abs(central_density / grid_max(star) - 1) < 0.015 * coarseness
  - potential_error < 0.005 + 0.008 * coarseness
  - max(abs(grid_integral(rho * position))) < 1e-6
