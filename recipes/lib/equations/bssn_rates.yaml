description: The rates at which a slice of `bssn` changes, per time that light needs for a cell.
# Baumgarte & Shapiro (1998), Phys. Rev. D 59, 024007. Shift: van Meter et al. (2006), Phys. Rev. D 73, 124011.
use: [conformal_geometry, sommerfeld]
needs: [W, g, K, A, Gamma, alpha, beta, slicing, shift_drive, shift_damping, constraint_damping, dissipation]
define: |
  _momentum[i] = _d(_A_upper[i, j], j) + _christoffel[i, j, k] * _A_upper[j, k] -
                 3 * _A_upper[i, j] * _dW[j] - 2/3 * _gu[i, j] * (_h * _d(K, j)) - matmul(_gu, _matter.momentum)[i]

  _spacetime = {W, g, K, A, Gamma, alpha, beta}

  # The fastest wave and the fastest decay, per time that light needs for a cell. Fourth-order differences reach 1.4 and 16/3.
  _reach = sum(_gu[n, n] * (_h / dx[n])^2 for n in range(axes))
  _swing = sqrt(16/3 * _reach * max(W^2 * max(slicing(alpha), alpha^2), 4/3 * shift_drive)) +
           1.4 * sum(abs(beta[n]) * (_h / dx[n]) for n in range(axes))
  _decay = 1.4 * constraint_damping * abs(alpha) * W^2 * _reach + dissipation * sum(_h / dx[n] for n in range(axes)) +
           shift_damping * _h

  def _change():
      drive[i] = _gu[j, k] * _dd(beta[i], j, k) + _gu[i, j] * sum(_dd(beta[k], j, k) for k) / 3 -
                 _contracted[j] * _d(beta[i], j) + 2/3 * _div_beta * _contracted[i] -
                 2 * _A_upper[i, j] * (_d(alpha, j) + 3 * alpha * _dW[j]) +
                 2 * alpha * (_christoffel[i, j, k] * _A_upper[j, k] - 2/3 * _gu[i, j] * (_h * _d(K, j)) - matmul(_gu, _matter.momentum)[i])
      # Without this, even a gauge wave fails in a few hundred crossings: Kiuchi & Shinkai (2008), Phys. Rev. D 77, 044010.
      # W^2 keeps it away from a puncture, where no grid resolves the constraint and the hole would dissolve.
      dM = [_h * central_difference(matmul(g, _momentum), i, 2) for i]
      damping = constraint_damping * alpha * W^2 * (dM + transpose(dM)) / 2
      change = {W: W / 3 * (alpha*_K - _div_beta),
                g: _lie(g) - 2*alpha * _A,
                K: (alpha * (_A[i, j] * _A_upper[i, j] + _K^2 / 3 + (_matter.energy + W^2 * _contract(_matter.stress)) / 2) - W^2 * _contract(_DD_alpha)) / _h,
                A: (_lie(_A) + W^2 * _trace_free(alpha * (_ricci - _matter.stress) - _DD_alpha) + alpha * (_K*_A - 2 * matmul(_A, _A_mixed)) + damping) / _h,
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
      return change
