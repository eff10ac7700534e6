description: The five waves that `hlld` and `lhlld` share.
# Miyoshi & Kusano (2005), J. Comput. Phys. 208, 315. From the contact's upwind side, it crosses the waves
# that lie before the face, and takes the flux of the state that it finds there.
# Here and in the solvers, brackets make a mirrored problem round alike.
use: [hlld_gas]
needs: [fast_speed_squared]
define: |
  # The speeds of the fast waves, and for each side {m, u, p}: the mass that crosses its wave, its speed along n,
  # and its total pressure.
  def _outer_waves(L, R, n):
      fast = sqrt(max(fast_speed_squared(L, n), fast_speed_squared(R, n)))
      sl = min(L.v[n], R.v[n]) - fast
      sr = max(L.v[n], R.v[n]) + fast
      def side(w, s):
          return {m: w.rho * (s - w.v[n]), u: w.v[n], p: _gas.with_totals(w).total_pressure}
      return {fast, sl, sr, left: side(L, sl), right: side(R, sr)}

  # The state behind the fast wave that runs into q at the speed s.
  def _behind_fast_wave(q, s, contact, total_pressure, n):
      inflow = s - q.v[n]
      mass = q.rho * inflow
      gap = mass * (s - contact) - q.B[n]^2
      # Where the fast wave is as slow as the Alfvén wave, it leaves the transverse parts alone.
      kick = (contact - q.v[n]) / gap if abs(gap) > 1e-6 * q.B[n]^2 else 0
      v = q.v - q.B[n]*kick * q.B
      B = q.B * (1 + mass*kick)
      v[n] = contact
      B[n] = q.B[n]
      work = total_pressure*contact - q.total_pressure*q.v[n] + B[n] * (q.v[i]*q.B[i] - v[i]*B[i])
      return {rho: mass / (s - contact), v, B, energy: (inflow*q.energy + work) / (s - contact), total_pressure}

  # Crosses q's Alfvén wave, if it runs faster than the gas. `sense` is 1 if it runs against B.
  def _behind_alfven_wave(q, other, sense, n):
      a = sqrt(q.rho)
      b = sqrt(other.rho)
      v = ((a*q.v + b*other.v) + sense * (other.B - q.B)) / (a + b)
      B = ((a*other.B + b*q.B) + sense * (a*b) * (other.v - q.v)) / (a + b)
      v[n] = q.v[n]
      B[n] = q.B[n]
      energy = q.energy + sense * a * (v[i]*B[i] - q.v[i]*q.B[i])
      return {rho: q.rho, v, B, energy, total_pressure: q.total_pressure} if q.rho * q.v[n]^2 < q.B[n]^2 else q

  # The flux, from the speed of the contact and the total pressure on it.
  def _flux(L, R, n, waves, contact, p_star):
      sense = copysign(1, L.B[n])
      s = [waves.sl, waves.sr]
      side = {up: L, down: R, s, sense} if contact >= 0 else {up: R, down: L, s: [s[1], s[0]], sense: -sense}
      # A flow that outruns every wave meets none.
      outruns = waves.sl >= 0 or waves.sr <= 0
      speed = side.up.v[n] if outruns else contact
      total_pressure = _gas.with_totals(side.up).total_pressure if outruns else p_star
      up = _behind_fast_wave(_gas.with_totals(side.up), side.s[0], speed, total_pressure, n)
      down = _behind_fast_wave(_gas.with_totals(side.down), side.s[1], speed, total_pressure, n)
      return _gas.transport(_behind_alfven_wave(up, down, side.sense, n), n)
