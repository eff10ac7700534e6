description: Two chemicals react and diffuse, and a patch of one grows into a maze.
# Gray & Scott (1984), Chem. Eng. Sci. 39, 1087. Pearson (1993), Science 261, 189.
use: [central_differences, forward_euler]
grid:
  cells: [256, 256]
  domain: [[0, 2.5], [0, 2.5]]
parameters: {Du: 2e-5, Dv: 1e-5, feed: 0.037, kill: 0.06}
fields:
  u: real
  v: real
  supplied: real  # Kept only for the check below.
boundary: {all: periodic}
initial: |
  patch = max(abs(position - [sum(domain[n]) / 2 for n])) < 0.1
  u = (1/2 if patch else 1) + 0.01 * (random() - 1/2)
  v = 1/4 + 0.01 * (random() - 1/2) if patch else 0
  supplied = u + v
equations: |
  d_dt(u) = Du * laplacian(u) - u*v^2 + feed * (1 - u)
  d_dt(v) = Dv * laplacian(v) + u*v^2 - (feed + kill) * v
  d_dt(supplied) = feed * (1 - u) - (feed + kill) * v
time_step: min(1, 0.4 / (Du * sum(1 / dx^2)))
diagnostics:
  covered: grid_sum(v > 0.15) / product(cells)
run: {until: 10000}
output: {format: png, values: [v], interval: 500}
expect:
  # The reaction only turns u into v, and diffusion only moves them.
  - abs(grid_sum(u + v - supplied)) * volume < 1e-9
  - grid_all(0 < u < 1.001 and v >= 0)
  # The patch neither dies nor fills the box evenly, on a grid that resolves its fronts.
  - 0.1 < covered < 0.9 or max(dx) > 0.015
