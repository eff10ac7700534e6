description: Einstein's equations in the BSSN form, to fourth order in space.
# Shibata & Nakamura (1995), Phys. Rev. D 52, 5428. Baumgarte & Shapiro (1998), Phys. Rev. D 59, 024007.
# The 3-metric is g / W^2 with det g = 1: Marronetti et al. (2008), Phys. Rev. D 77, 064010.
# The extrinsic curvature is (A + g K/3) / W^2.
use: [conformal_geometry, bssn_rates]
parameters:
  cfl: 0.25
  shift_drive: 3/4
  shift_damping: 0
  constraint_damping: 1
  dissipation: 0.3
constants: {slicing: one_plus_log}
fields:
  W: real
  g: symmetric
  K: real
  A: symmetric
  Gamma: vector
  alpha: real
  beta: vector
define: |
  # The lapse falls at slicing(alpha) times K. Bona, Massó, Seidel & Stela (1995), Phys. Rev. Lett. 75, 600.
  def one_plus_log(alpha):
      return 2 * alpha

  def harmonic(alpha):
      return alpha^2

  # The fields of a slice, from its 3-metric and extrinsic curvature as functions of position.
  def slice_of(metric, curvature, lapse):
      W = determinant(metric)^(-1/6)
      K = trace(matmul(inverse(metric), curvature))
      g = W^2 * metric
      Gamma = [-central_difference(inverse(g)[i, j], j, 4) for i]
      return {W, g, K, A: W^2 * curvature - K/3 * g, Gamma, alpha: lapse, beta: 0}

  # The constraints, which vanish for a solution of Einstein's equations.
  hamiltonian_constraint = (W^2 * _contract(_ricci) + 2/3 * _K^2 - _A[i, j] * _A_upper[i, j] - 2 * _matter.energy) / _h^2
  momentum_constraint = _momentum / _h^2
  connection_constraint = Gamma - _contracted / _h
equations: |
  assert grid_measures._is_plain, "bssn needs an even Cartesian grid"
  assert dimension == 3, "bssn needs three components: write `dimension: 3` under `grid`"
  d_dt(state) = _change() / _h
step: |
  g /= cbrt(determinant(g))
  A = _trace_free(A)
# The Runge-Kutta method of fourth order is stable in a half disc of radius 2.6.
time_step: _h * min(cfl, 2.4 / sqrt(grid_max(_swing^2 + _decay^2)))
