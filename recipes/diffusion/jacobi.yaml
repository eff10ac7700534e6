description: Poisson's equation in a square, relaxed by Jacobi's method to a tolerance.
grid:
  cells: [64, 64]
parameters:
  tolerance: 1e-8
fields:
  phi: real
  passes: {type: int, uniform: true}
boundary:
  all: dirichlet(0)
define: |
  exact = sin(pi*x) * sin(2*pi*y)
  residual = (phi@(i+1) - 2*phi + phi@(i-1)) / dx[i]^2 + 5 * pi^2 * exact
step: |
  phi = 0
  passes = 0
  while grid_max(abs(residual)) > tolerance:
      phi += 0.9 * residual / sum(2 / dx^2)   # undamped, a checkerboard of errors would never fade
      passes += 1
diagnostics:
  error: grid_max(abs(phi - exact))
  pass_count: passes
run:
  steps: 1
expect:
  - error < 3 * max(dx)^2
