description: A dam breaks, and sends a bore down a channel of shallower water.
# Stoker (1957), Water Waves.
use: [saint_venant, godunov, plm, hll, vl2]
grid:
  cells: [400]
  domain: [[-10, 10]]
parameters: {cfl: 0.4, upstream: 2, downstream: 0.5}
boundary: {all: reflect}
define: |
  # The velocity behind a fan, and the speed of a bore, that lead to the depth h.
  def fan(h):
      return 2 * (sqrt(g * upstream) - sqrt(g * h))
  def bore(h):
      return sqrt(g * h * (h + downstream) / (2 * downstream))

  def exact_depth(speed):
      h = (upstream + downstream) / 2
      for k in range(12):  # Relax h until both give the water the same velocity.
          h *= 1 + (fan(h) - bore(h) * (1 - downstream / h)) / (2 * bore(h))
      in_fan = max(2 * sqrt(g * upstream) - speed, 0)^2 / (9*g)
      return min(max(in_fan, h), upstream) if speed < bore(h) else downstream
initial: |
  depth = upstream if x < 0 else downstream
diagnostics:
  l1_error: grid_sum(abs(depth - exact_depth(x / t))) * volume
run: {until: 1.5}
output: {format: csv, values: [depth, velocity]}
expect:
  # As if the whole step had been moved by a cell.
  - l1_error < (upstream - downstream) * dx[x]
  - abs(grid_sum(discharge[x]) * volume - g * (upstream^2 - downstream^2) / 2 * t) < 1e-9
