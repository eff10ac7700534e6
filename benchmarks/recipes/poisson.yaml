description: Each step solves Poisson's equation from zero, for two bumps and a ripple.
use: [multigrid]
grid: {cells: [256, 256, 256]}
fields:
  u: real
  source: {type: real, fixed: true}
boundary: {all: dirichlet(0)}
define: |
  def bump(a, b, c):
      return exp(-100 * ((x - a)^2 + (y - b)^2 + (z - c)^2))
initial: |
  source = bump(0.3, 0.4, 0.5) - bump(0.7, 0.6, 0.5) + sin(40*pi*x) * sin(20*pi*y) * sin(30*pi*z)
step: |
  u = solve_poisson(source, ruled_like(0, u))
diagnostics:
  peak: grid_max(u)
run: {steps: 2}
