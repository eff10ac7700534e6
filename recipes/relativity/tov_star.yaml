description: A neutron star of 1.4 solar masses stays as it is, in the spacetime that it curves. The grid holds one octant.
# Oppenheimer & Volkoff (1939), Phys. Rev. 55, 374. The star, with p = 100 rho^2: Font et al. (2002), Phys. Rev. D 65, 084024.
use: [bssn_matter, godunov, weno5, hll, ssprk3, floors]
grid: {cells: [24, 24, 24], domain: [[0, 12], [0, 12], [0, 12]]}
parameters: {gamma: 2, centre: 1.28e-3, density_floor: 1e-10, pressure_floor: 1e-18, shift_damping: 1, cfl: 0.3}
boundary: {all: outflow, x_low: reflect, y_low: reflect, z_low: reflect}
define: |
  # f holds the conformal factor and its product with the lapse, which are both 1 at the centre. g is r^2 df/dr.
  def density(f):
      return max(((1 + 200 * centre) * f[0] / f[1] - 1) / 200, 0)
  def slopes(s, r):
      p = 100 * density(s.f)^2
      return {f: s.g / max(r^2, 1e-20), g: 2*pi * r^2 * s.f[0]^4 * s.f * [-density(s.f) - p, density(s.f) + 7*p]}
  def outward(radius):
      s = {f: [1, 1], g: [0, 0]}
      h = radius / 1000
      r = h / 2
      while r < radius:
          s += h * slopes(s + h/2 * slopes(s, r - h/2), r)
          r += h
      return s
  far = outward(20).f + outward(20).g / 20
initial: |
  f = outward(norm(position) / far[0]^2).f
  state = slice_of([[(f[0] / far[0])^4 * kronecker[i, j] for j] for i], [[0 for j] for i], f[1] / f[0] * far[0] / far[1])
  rest = max(density(f), density_floor)
  state = conserved({rho: rest, u: [0, 0, 0], p: 100 * rest^2})
diagnostics:
  central_density: grid_max(rest_density) / density(outward(norm(dx) / 2 / far[0]^2).f)  # Over its first value.
  rest_mass: 8 * grid_integral(rho)
run: {until: 250}  # Ten times sqrt(R^3 / M).
log: {interval: 2}
output: {format: vtkhdf, values: [rest_density, alpha], interval: 25}
expect:
  - abs(central_density - 1) < 0.04 * dx[x]^2 and abs(rest_mass / 1.506 - 1) < 0.005
