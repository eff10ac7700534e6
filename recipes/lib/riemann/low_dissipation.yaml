description: The contact of `lhllc` and `lhlld`, which grows no stripes behind shocks and spares slow flows.
# Minoshima & Miyoshi (2021), J. Comput. Phys. 446, 110639.
use: [finite_volume]
define: |
  # Near 0 at a face that lies across a shock's front, where the gas is squeezed along another axis. Elsewhere 1.
  def _outside_shocks(speed, n):
      v = cell_state.v
      def squeeze(k):
          return 0 if k == n else max(v[k]@(k-1) - v[k], v[k] - v[k]@(k+1), 0)
      sideways = max(squeeze(k) for k in range(axes))
      along = max(v[n]@(n-1/2) - v[n]@(n+1/2), 0)
      return min((speed + along) / (speed + max(sideways@(n-1/2), sideways@(n+1/2))), 1)^4

  # The speed of the contact and the pressure on it. Each side is {m, u, p}: the mass that crosses its outer wave,
  # its speed along n, and its total pressure. `flow` is to `speed` as the gas's speed is to that of sound.
  def _contact(L, R, flow, speed, n):
      left = L.m / (L.m - R.m)
      right = -R.m / (L.m - R.m)
      mach = min(flow / speed, 1)
      return {speed: (left*L.u + right*R.u) + _outside_shocks(speed, n) * (R.p - L.p) / (L.m - R.m),
              pressure: (right*L.p + left*R.p) + mach * (2 - mach) * (left*R.m - right*L.m) / 2 * (L.u - R.u)}
