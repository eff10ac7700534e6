description: The connection and the curvature of a slice of `bssn`.
# Baumgarte & Shapiro (1998), Phys. Rev. D 59, 024007.
use: [stencils, algebra]
needs: [W, g, K, A, Gamma, alpha, beta]
define: |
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

  # For `bssn_matter`: 8 pi G times the densities of energy, momentum and stress, with indices down.
  _matter = {energy: 0, momentum: [0 for i], stress: [[0 for j] for i]}
