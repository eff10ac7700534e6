description: The wave of wave.yaml, with 200 sources, and 10,000 receivers that are read at every step.
grid:
  cells: [384, 384, 384]
constants:
  weights: [-205/72, 8/5, -1/5, 8/315, -1/560]
  fires: true
fields:
  u: real
  previous: real
  speed: {type: real, fixed: true}
points:
  sources: {count: 200}
  receivers: {count: 10000}
boundary:
  all: 0
define: |
  def laplacian(f):
      return sum((weights[0] * f + sum(weights[k] * (f@(n+k) + f@(n-k)) for k in range(1, 5))) / dx[n]^2 for n)

  # A carpet of points at one depth.
  def spread(set, columns, depth):
      return [0.1 + 0.8 * (set.index % columns) / columns, 0.1 + 0.8 * (set.index // columns) * columns / set.count, depth]
initial: |
  speed = 1.5 + 0.5 * product(sin(3 * position))
  u = exp(-150 * sum((position - 1/2)^2)) * cos(sum(index))
  previous = u
  sources.position = spread(sources, 20, 0.495)
  receivers.position = spread(receivers, 100, 0.503)
step: |
  next = 2*u - previous + (speed * dt)^2 * laplacian(u)
  if fires:
      next += deposit(volume * sin(0.3 * step_count + sources.index), sources)
  previous = u
  u = next
time_step: 0.2 * min(dx)
diagnostics:
  mean_square: grid_sum(u^2) * volume
  peak: grid_max(u)
run:
  steps: 48
probes: {values: [u], at: receivers, format: npy}
