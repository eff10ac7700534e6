description: A black hole of unit mass settles from a wormhole into a trumpet. The grid holds one octant.
# Brandt & Brügmann (1997), Phys. Rev. Lett. 78, 3606. Hannam et al. (2007), Phys. Rev. Lett. 99, 241102.
use: [bssn, rk4]
grid:
  cells: [48, 48, 48]
  domain: [[0, 12], [0, 12], [0, 12]]
parameters: {shift_damping: 1}  # Over the mass.
boundary: {all: outflow, x_low: reflect, y_low: reflect, z_low: reflect}
define: |
  r = norm(position)
  psi = 1 + 1 / (2*r)

  # The mass inside a sphere, which no choice of coordinates changes: Misner & Sharp (1964), Phys. Rev. 136, B571.
  def radial(T):
      return T[i, j] * position[i] * position[j] / r^2
  def transverse(T):
      return (trace(T) - radial(T)) / 2
  areal_radius = r * sqrt(transverse(g)) / W
  stretch = position[i] * central_difference(areal_radius, i, 4) / r * W / sqrt(radial(g))
  infall = areal_radius * (transverse(A) / transverse(g) + K/3)
  mass_inside = areal_radius / 2 * (1 - stretch^2 + infall^2)
  shell = 2 < r < 4
initial: |
  state = slice_of([[psi^4 * kronecker[i, j] for j] for i], [[0 for j] for i], psi^-2)
diagnostics:
  mass: grid_sum(mass_inside if shell else 0) / grid_sum(shell)
  least_lapse: grid_min(alpha)
  throat: grid_min(areal_radius)
run: {until: 8}
output: {format: vtkhdf, values: [alpha, W, K], interval: 1}
expect:
  - abs(mass - 1) < 0.002 + dx[x]^4
  # The wormhole's throat has the radius 2. The trumpet's has 1.31, and its lapse at the horizon is 0.376.
  - 1.31 < throat < 1.31 + dx[x] or t < 8
  - 0 < least_lapse < 0.376
