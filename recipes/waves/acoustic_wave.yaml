description: A pulse of sound spreads from a source, past three receivers, into a perfectly matched layer.
# Fourth order on a staggered grid: Levander (1988), Geophysics 53, 1425.
use: [staggered_differences, verlet, acoustic_pml]
grid: {cells: [320, 320], domain: [[-1, 1], [-1, 1]]}
constants: {order: 4}
parameters: {c: 1, duration: 0.03, size: 0.02, delay: 0.15, layer_width: 0.2}
fields:
  p: real
  v: {type: vector, at: face}
  source: {type: real, fixed: true}
boundary: {all: reflect}
define: |
  coordinates = {p}
  momenta = {v}
  r = sqrt(x^2 + y^2)
  def bell(s, width):
      return exp(-(s / width)^2 / 2) / (sqrt(2*pi) * width)

  # Green's function, folded with the pulse. From outside, a source's size only lengthens its pulse.
  w = sqrt(duration^2 + (size / c)^2)
  def exact_pressure(r):
      total = 0
      eta = 0.01
      while r / c * cosh(eta) < t:
          s = t - delay - r / c * cosh(eta)
          total += 0.02 * ((s / w)^2 - 1) / w^2 * bell(s, w)
          eta += 0.02
      return total / (2*pi * c^2)
  exact = exact_pressure(max(r, 0.1))
initial: source = bell(x, size) * bell(y, size)
equations: |
  d_dt(p) = -c^2 * div_v - source * (t - delay) / duration^2 * bell(t - delay, duration)
  d_dt(v) = -grad_p
time_step: 0.3 * min(dx) / c
diagnostics: {error: "grid_max(abs(p - exact) * (0.1 < r < 1 - layer_width)) / grid_max(abs(exact))"}
run: {until: 0.6}
probes: {values: [p], points: [[0.2, 0], [0.4, 0], [0.3, 0.3]]}
output: {format: vtkhdf, values: [p], interval: 0.05}
expect: error < (dx[x] / (c*w))^2 / 2
