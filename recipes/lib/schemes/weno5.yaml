description: Weighted essentially non-oscillatory reconstruction, of fifth order.
# Jiang & Shu (1996), J. Comput. Phys. 126, 202. Weights: Borges, Carmona, Costa & Don (2008), J. Comput. Phys. 227, 3191.
define: |
  # The guards against 0/0 scale with the data, so that the weights do not depend on units.
  def _weights(roughness):
      tau = abs(roughness[0] - roughness[2])
      if machine_epsilon > 1e-10:
          guarded = [roughness[k] + 1e-12 * tau for k in range(3)]
          return [1 + (tau / guarded[k])^2 if guarded[k] > 0 else 1 for k in range(3)]
      # Only their ratios matter, and double precision has the range to bring them over one denominator.
      scale = 1 / max(max(roughness), least_real)
      square = [(roughness[k] * scale + 1e-16)^2 for k in range(3)]
      return [(square[k] + (tau * scale)^2) * (square[(k+1) % 3] * square[(k+2) % 3]) for k in range(3)]

  # The change from a cell's mean to the face ahead is over / under. The differences run from two behind it to two ahead.
  def _change(jump, weight):
      candidates = [5*jump[1] - 2*jump[0], jump[1] + 2*jump[2], 4*jump[2] - jump[3]]
      shares = [weight[0], 6*weight[1], 3*weight[2]]
      if machine_epsilon > 1e-10:  # In single precision a weight times a jump may be out of range.
          return {over: sum(shares[k] / sum(shares) * candidates[k] for k in range(3)), under: 1}
      return {over: shares[k] * candidates[k], under: sum(shares)}

  def reconstruct(w, n):
      jump = [w@(n+k-1) - w@(n+k-2) for k in range(4)]
      # In single precision the square of a jump may be out of range.
      unit = max(max(abs(jump)), least_real) if machine_epsilon > 1e-10 else 1
      d = [jump[k] / unit for k in range(4)]
      slope = [3*d[1] - d[0], d[1] + d[2], 3*d[2] - d[3]]
      weight = _weights([13/3 * (d[k+1] - d[k])^2 + slope[k]^2 for k in range(3)])
      ahead = _change(jump, weight)
      behind = _change([jump[3-k] for k in range(4)], [weight[2-k] for k in range(3)])
      # One division serves both faces.
      both = (1/6) / (ahead.under * behind.under)
      up = ahead.over * (behind.under * both)
      down = behind.over * (ahead.under * both)
      return {left: (w + up)@(n-1/2), right: (w - down)@(n+1/2)}
