description: A shot under a free surface, whose echo from a faster layer reaches a line of receivers. y is the depth, in km.
use: [staggered_differences, verlet, acoustic_pml]
grid: {cells: [500, 200], domain: [[-1.25, 1.25], [0, 1]]}
constants: {order: 4, layer_y_low: false}
parameters: {slow: 1.5, fast: 2, floor_depth: 0.6, frequency: 15, spread: 1, layer_width: 0.2}
fields:
  p: real
  v: {type: vector, at: face}
  c: {type: real, fixed: true}
points:
  shot: {positions: [[0, 0.02]], interpolation: sinc}
  receivers: {count: 201, interpolation: sinc, fields: {energy: real, moment: real}}
boundary: {all: reflect, y_low: antireflect}
define: |
  coordinates = {p}
  momenta = {v}
  delay = 1.2 / frequency
  ricker = (1 - 2 * (pi * frequency * (t - delay))^2) * exp(-(pi * frequency * (t - delay))^2)
  offset = receivers.position[x]
  # The surface adds ghosts as much before this time as after it.
  echo = delay + sqrt(offset^2 + (2 * floor_depth)^2) / slow
initial: |
  c = slow if y < floor_depth else fast
  receivers.position = [spread * (2 * receivers.index / (receivers.count - 1) - 1), 0.02]
equations: |
  d_dt(p) = -c^2 * div_v + deposit(ricker, shot)
  d_dt(v) = -grad_p
step: |
  # All that comes once the direct wave has passed.
  heard = sample(p, receivers)^2 if t + dt > 3 * delay + abs(offset) / slow else 0
  receivers.energy += heard
  receivers.moment += heard * (t + dt)
time_step: 0.4 * min(dx) / max(slow, fast)
diagnostics:
  lag: grid_max(abs(receivers.moment / max(receivers.energy, least_real) - echo))
run: {until: 1.4}
probes: {values: [p], at: receivers, resample: 0.004, format: npy}
expect: lag < 0.05 / frequency
