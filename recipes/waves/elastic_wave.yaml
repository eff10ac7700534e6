description: A push on a solid sends out pressure and shear waves, past three receivers, into a perfectly matched layer.
# Virieux (1986), Geophysics 51, 889. The density is 1.
use: [staggered_differences, verlet, elastic_pml]
grid: {cells: [320, 320], domain: [[-1, 1], [-1, 1]]}
constants: {order: 4}
parameters: {cp: 1, cs: 0.58, duration: 0.025, size: 0.02, delay: 0.12, layer_width: 0.3}
fields:
  v: {type: vector, at: face}
  stress: {type: symmetric, at: face}
  source: {type: vector, at: face, fixed: true}
boundary: {all: reflect}
define: |
  coordinates = {stress}
  momenta = {v}
  wavelet = (1 - ((t - delay) / duration)^2) * exp(-((t - delay) / duration)^2 / 2)
  speed = sqrt(sum(averaged(v, x)^2))
  def mean_radius(q):
      return grid_sum(q^2 * sqrt(x^2 + y^2)) / grid_sum(q^2)
initial: |
  source[y] = exp(-(x^2 + y^2) / (2 * size^2))
equations: |
  d_dt(v) = div_stress + wavelet * source
  d_dt(stress[i, j]) = cs^2 * (grad_v[i, j] + grad_v[j, i]) + (cp^2 - 2*cs^2) * grad_v[k, k] * kronecker[i, j]
time_step: 0.3 * min(dx) / cp
diagnostics:
  # The divergence and the curl each obey the wave equation, with a speed of their own.
  pressure_radius: mean_radius(div(v))
  shear_radius: mean_radius(grad(v)[x, y] - grad(v)[y, x])
run: {until: 0.7}
probes: {values: [v], points: [[0.4, 0], [0, 0.4], [0.3, 0.3]]}
output: {format: vtkhdf, values: [speed, v], interval: 0.05}
expect:
  # The grid slows waves that are only a few cells long.
  - abs(pressure_radius - cp * (t - delay)) < 0.002 + dx[x]^2 / (cp * duration) * 2
  - abs(shear_radius - cs * (t - delay)) < 0.002 + dx[x]^2 / (cs * duration) * 2
