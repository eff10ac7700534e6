description: Flat spacetime, in coordinates that ripple along x.
# Alcubierre et al. (2004), Class. Quantum Grav. 21, 589.
use: [bssn, rk4]
grid: {cells: [100], dimension: 3}
constants: {slicing: harmonic}
parameters: {amplitude: 0.01, shift_drive: 0}
boundary: {all: periodic}
define: |
  H = 1 - amplitude * sin(2*pi * (x - t))
  xx[i, j] = kronecker[i, X] * kronecker[j, X]
  metric[i, j] = H if i == j == X else kronecker[i, j]
  exact = slice_of(metric, -pi * amplitude * cos(2*pi * (x - t)) / sqrt(H) * xx, sqrt(H))
  metric_xx = g[x, x] / W^2
initial: |
  state = exact
diagnostics:
  error: grid_max(abs(metric_xx - H))
  hamiltonian: grid_max(abs(hamiltonian_constraint))
  momentum: grid_max(abs(momentum_constraint[x]))
run: {until: 2}
output: {format: csv, values: [metric_xx, alpha, K]}
expect:
  # Fourth order, in the phase that a cell spans. The constraints have two derivatives more.
  - error < amplitude * t * (2*pi * dx[x])^4
  - max(hamiltonian, momentum) < (2*pi)^2 * amplitude * (2*pi * dx[x])^4
