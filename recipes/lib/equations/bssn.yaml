description: Einstein's equations in vacuum, in the BSSN form, to fourth order in space.
# Shibata & Nakamura (1995), Phys. Rev. D 52, 5428. Baumgarte & Shapiro (1998), Phys. Rev. D 59, 024007.
# The 3-metric is g / W^2 with det g = 1: Marronetti et al. (2008), Phys. Rev. D 77, 064010.
# The extrinsic curvature is (A + g K/3) / W^2. Shift: van Meter et al. (2006), Phys. Rev. D 73, 124011.
use: [stencils, algebra, sommerfeld]
parameters:
  cfl: 0.25
  shift_drive: 3/4
  shift_damping: 0
  constraint_damping: 1
  dissipation: 0.3
constants:
  slicing: one_plus_log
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

  # Lengths are counted in cells, so that curvatures stay in range in any units.
  _h = min(dx)
  _K = _h * K
  _A = _h * A

  def _d(f, n):
      return stencils._first(f, n, 1, 4, _h / dx[n])

  def _dd(f, m, n):
      return stencils._second(f, n, 4, (_h / dx[n])^2) if m == n else _d(_d(f, min(m, n)), max(m, n))

  # Indices are raised with the inverse of g. Sums that serve several terms are named, and so done once.
  _gu = upper_half(algebra._plain_inverse(g))
  _lower[k, i, j] = (_d(g[k, min(i, j)], max(i, j)) + _d(g[k, max(i, j)], min(i, j)) - _d(g[i, j], k)) / 2
  _christoffel[k, i, j] = _gu[k, l] * _lower[l, i, j]
  _raised[i, j, k] = _lower[i, j, l] * _gu[l, k]
  _contracted[k] = _christoffel[k, i, j] * _gu[i, j]
  _A_mixed = matmul(_gu, _A)
  _A_upper = upper_half(matmul(_A_mixed, _gu))
  _dW[i] = _d(W, i) / W
  _dW_upper = matmul(_gu, _dW)
  _div_beta = _d(beta[k], k)

  def _hessian(f):
      return [[_dd(f, i, j) - _christoffel[k, i, j] * _d(f, k) for j] for i]

  def _contract(T):
      return _gu[i, j] * upper_half(T)[i, j]

  def _lie(T):
      return [[T[i, k] * _d(beta[k], j) + T[j, k] * _d(beta[k], i) - 2/3 * _div_beta * T[i, j] for j] for i]

  def _half_ricci(i, j):
      return (g[k, i] * (_h * _d(Gamma[k], j)) + _contracted[k] * _lower[i, j, k]) / 2 + _christoffel[k, l, i] * _raised[j, k, l]

  _ricci[i, j] = -(_gu[k, l] * _dd(g[i, j], k, l))/2 + _half_ricci(i, j) + _half_ricci(j, i) +
                 _christoffel[k, l, i] * _raised[k, j, l] +
                 _hessian(W)[i, j] / W + g[i, j] * (_contract(_hessian(W)) / W - 2 * dot(_dW, _dW_upper))
  _DD_alpha[i, j] = _hessian(alpha)[i, j] + _dW[i] * _d(alpha, j) + _dW[j] * _d(alpha, i) -
                    g[i, j] * (_dW_upper[k] * _d(alpha, k))

  def _trace_free(T):
      return T - _contract(T) / 3 * g

  # The fields of a slice, from its 3-metric and extrinsic curvature as functions of position.
  def slice_of(metric, curvature, lapse):
      W = determinant(metric)^(-1/6)
      K = trace(matmul(inverse(metric), curvature))
      g = W^2 * metric
      Gamma = [-central_difference(inverse(g)[i, j], j, 4) for i]
      return {W, g, K, A: W^2 * curvature - K/3 * g, Gamma, alpha: lapse, beta: 0}

  _momentum[i] = _d(_A_upper[i, j], j) + _christoffel[i, j, k] * _A_upper[j, k] -
                 3 * _A_upper[i, j] * _dW[j] - 2/3 * _gu[i, j] * (_h * _d(K, j))

  # The constraints, which vanish for a solution of Einstein's equations.
  hamiltonian_constraint = (W^2 * _contract(_ricci) + 2/3 * _K^2 - _A[i, j] * _A_upper[i, j]) / _h^2
  momentum_constraint = _momentum / _h^2
  connection_constraint = Gamma - _contracted / _h

  _spacetime = {W, g, K, A, Gamma, alpha, beta}

  # The fastest wave and the fastest decay, per time that light needs for a cell. Fourth-order differences reach 1.4 and 16/3.
  _reach = sum(_gu[n, n] * (_h / dx[n])^2 for n in range(axes))
  _swing = sqrt(16/3 * _reach * max(W^2 * max(slicing(alpha), alpha^2), 4/3 * shift_drive)) +
           1.4 * sum(abs(beta[n]) * (_h / dx[n]) for n in range(axes))
  _decay = 1.4 * constraint_damping * abs(alpha) * W^2 * _reach + dissipation * sum(_h / dx[n] for n in range(axes)) +
           shift_damping * _h
equations: |
  assert grid_geometry._is_plain, "bssn needs an even Cartesian grid"
  assert dimension == 3, "bssn needs three components: write `dimension: 3` under `grid`"
  drive[i] = _gu[j, k] * _dd(beta[i], j, k) + _gu[i, j] * sum(_dd(beta[k], j, k) for k) / 3 -
             _contracted[j] * _d(beta[i], j) + 2/3 * _div_beta * _contracted[i] -
             2 * _A_upper[i, j] * (_d(alpha, j) + 3 * alpha * _dW[j]) +
             2 * alpha * (_christoffel[i, j, k] * _A_upper[j, k] - 2/3 * _gu[i, j] * (_h * _d(K, j)))
  # Without this, even a gauge wave fails in a few hundred crossings: Kiuchi & Shinkai (2008), Phys. Rev. D 77, 044010.
  # W^2 keeps it away from a puncture, where no grid resolves the constraint and the hole would dissolve.
  dM = [_h * central_difference(matmul(g, _momentum), i, 2) for i]
  damping = constraint_damping * alpha * W^2 * (dM + transpose(dM)) / 2
  change = {W: W / 3 * (alpha*_K - _div_beta),
            g: _lie(g) - 2*alpha * _A,
            K: (alpha * (_A[i, j] * _A_upper[i, j] + _K^2 / 3) - W^2 * _contract(_DD_alpha)) / _h,
            A: (_lie(_A) + W^2 * _trace_free(alpha*_ricci - _DD_alpha) + alpha * (_K*_A - 2 * matmul(_A, _A_mixed)) + damping) / _h,
            Gamma: drive / _h,
            alpha: -slicing(alpha) * _K,
            beta: shift_drive * _h * Gamma - shift_damping * _h * beta}
  change += sum(stencils._first(_spacetime, n, 1, 4, beta[n] * (_h / dx[n])) for n in range(axes)) +
            dissipation * _h * kreiss_oliger(_spacetime, 4)
  if rarely(sommerfeld._is_in_layer):
      # Around a hole at rest, g and the inverse roots of W and alpha fall as 1/r, the shift as 1/r^2, and curvature as 1/r^3.
      falling = {W: 2*W * (sqrt(abs(W)) - 1), g: g - [[kronecker[i, j] for j] for i], K: 3*K, A: 3*A, Gamma: 2*Gamma,
                 alpha: 2*alpha * (sqrt(abs(alpha)) - 1), beta: 2*beta}
      gauge = sqrt(slicing(1))
      change = {W: gauge, g: 1, K: gauge, A: 1, Gamma: 1, alpha: gauge, beta: 1} * sommerfeld._leaving(_spacetime, falling)
  d_dt(state) = change / _h
step: |
  g /= cbrt(determinant(g))
  A = _trace_free(A)
# The Runge-Kutta method of fourth order is stable in a half disc of radius 2.6.
time_step: _h * min(cfl, 2.4 / sqrt(grid_max(_swing^2 + _decay^2)))
