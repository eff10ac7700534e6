description: Weighted essentially non-oscillatory reconstruction, of fifth order.
# Jiang & Shu (1996), J. Comput. Phys. 126, 202. Weights: Borges, Carmona, Costa & Don (2008), J. Comput. Phys. 227, 3191.
define: |
  # The guard against 0/0 scales with the data, so that the weights do not depend on units.
  def _weight(roughness, tau):
      guarded = roughness + 1e-12 * tau
      return 1 + (tau / guarded)^2 if guarded > 0 else 1

  # The change from a cell's mean to the face ahead. The differences run from two behind it to two ahead.
  def _change(jump, weight):
      candidates = [5*jump[1] - 2*jump[0], jump[1] + 2*jump[2], 4*jump[2] - jump[3]]
      shares = [weight[0], 6*weight[1], 3*weight[2]]
      if machine_epsilon > 1e-10:  # In single precision a weight times a jump may be out of range.
          return sum(shares[k] / sum(shares) * candidates[k] for k in range(3)) / 6
      return shares[k] * candidates[k] / (6 * sum(shares))

  def reconstruct(w, n):
      jump = [w@(n+k-1) - w@(n+k-2) for k in range(4)]
      # In single precision the square of a jump may be out of range.
      unit = max(max(abs(jump)), least_real) if machine_epsilon > 1e-10 else 1
      d = [jump[k] / unit for k in range(4)]
      slope = [3*d[1] - d[0], d[1] + d[2], 3*d[2] - d[3]]
      roughness = [13/3 * (d[k+1] - d[k])^2 + slope[k]^2 for k in range(3)]
      weight = [_weight(roughness[k], abs(roughness[0] - roughness[2])) for k in range(3)]
      up = _change(jump, weight)
      down = _change([jump[3-k] for k in range(4)], [weight[2-k] for k in range(3)])
      return {left: (w + up)@(n-1/2), right: (w - down)@(n+1/2)}
