description: The three waves that `hllc` and `lhllc` share.
# Toro, Spruce & Speares (1994), Shock Waves 4, 25.
# Wave speeds: Davis (1988), SIAM J. Sci. Stat. Comput. 9, 445.
# Here and in the solvers, brackets make a mirrored problem round alike.
use: [euler]
refuses:
  mhd: a magnetised gas takes `hlld` or `lhlld`
  isothermal_mhd: a magnetised gas takes `hlld`
  isothermal: &general this equation set takes `hll`, `rusanov` or `force`
  relativistic_limits: *general
  m1: *general
  saint_venant: *general
define: |
  # The speeds of the outer waves, and the mass that crosses each.
  def _outer_waves(L, R, n):
      sl = min(L.v[n] - sound_speed(L), R.v[n] - sound_speed(R))
      sr = max(L.v[n] + sound_speed(L), R.v[n] + sound_speed(R))
      return {sl, sr, ml: L.rho * (sl - L.v[n]), mr: R.rho * (sr - R.v[n])}

  # The flux, from the speed of the contact and the pressure on it.
  def _flux(L, R, n, waves, contact, p_star):
      # Only the upwind side of the contact matters. In supersonic flow s is 0, and f is that side's own flux.
      w = L if contact >= 0 else R
      s = min(waves.sl, 0) if contact >= 0 else max(waves.sr, 0)
      u = w.v[n]

      # f = a (s U - F) + b (0, normal, contact), where U and F are the conserved state and flux of w.
      a = contact / (s - contact)
      b = p_star + a * p_star
      mass = a * (s - u) * w.rho
      f = {rho: mass, mom: mass * w.v, energy: a * ((s - u)*conserved(w).energy - w.p*u) + b*contact}
      f.mom[n] += b - a*w.p
      return f
