description: A solitary wave runs up a plane beach, and back.
# Synolakis (1987), J. Fluid Mech. 185, 523. Lengths are in the depth offshore.
use: [saint_venant, godunov, plm, hll, vl2, bathymetry]
grid: {cells: [3200], domain: [[-4, 76]]}
parameters: {g: 1, height: 0.019, run_per_rise: 19.85}
boundary: {x_low: reflect, x_high: outflow}
counters: {highest: real}
define: |
  steepness = sqrt(3/4 * height)
  crest = run_per_rise + log(sqrt(20) + sqrt(19)) / steepness
  wave = height / cosh(steepness * (x - crest))^2
initial: |
  bed = max(-x / run_per_rise, -1)
  depth = max(wave - bed, 0)
  discharge = [-sqrt(g) * wave * depth]
step: |
  highest = max(highest, grid_max(surface if depth > height / 40 else 0))
diagnostics:
  run_up: highest
run: {until: 70}
output: {format: csv, values: [surface, bed, velocity], interval: 5}
expect:
  # His law of run-up, for waves that do not break.
  - abs(run_up / (2.831 * sqrt(run_per_rise) * height^(5/4)) - 1) < 0.05
