description: The four waves of `hlld` in an isothermal gas, which has no contact.
# Mignone (2007), J. Comput. Phys. 225, 1427. Mass and the momentum along n have HLL's fluxes.
define: |
  def _flux(gas, L, R, n):
      fast = sqrt(max(gas.fast_speed_squared(L, n), gas.fast_speed_squared(R, n)))
      sl = min(L.v[n], R.v[n]) - fast
      sr = max(L.v[n], R.v[n]) + fast
      left = max(sr, 0) / (max(sr, 0) - min(sl, 0))
      right = -min(sl, 0) / (max(sr, 0) - min(sl, 0))
      hll = (left*gas.flux(L, n) + right*gas.flux(R, n)) +
            (left*min(sl, 0) - right*max(sr, 0)) / 2 * (gas.conserved(R) - gas.conserved(L))
      rho = (R.rho * (sr - R.v[n]) - L.rho * (sl - L.v[n])) / (sr - sl)
      u = hll.rho / rho
      normal = L.B[n]
      root = copysign(sqrt(rho), normal)
      alfven = normal / root

      def behind_fast_wave(w, s):
          per_gap = 1 / (rho * ((s - u)^2 - alfven^2))
          return {v: w.v - normal * per_gap * (u - w.v[n]) * w.B, B: (w.rho * (s - w.v[n])^2 - normal^2) * per_gap * w.B}
      l = behind_fast_wave(L, sl)
      r = behind_fast_wave(R, sr)
      middle = {v: (l.v + r.v) + (r.B - l.B) / root, B: (l.B + r.B) + root * (r.v - l.v)} / 2
      q = l if u > alfven else r if u < -alfven else middle

      f = {rho: hll.rho, mom: hll.rho*q.v - normal*q.B, B: u*q.B - normal*q.v}
      f.mom[n] = hll.mom[n]
      f.B[n] = 0
      # A flow that outruns every wave meets none, and an Alfvén wave that keeps up with a fast one is not told from it.
      return f if sl < 0 < sr and min(u - sl, sr - u) - alfven > 1e-4 * (sr - sl) else hll
