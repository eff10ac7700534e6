description: HLLC with low dissipation, for strong shocks on several axes and for slow flows.
# Minoshima & Miyoshi (2021), J. Comput. Phys. 446, 110639.
use: [euler, hllc_fan, low_dissipation]
define: |
  def riemann_flux(L, R, n):
      q = hllc_fan._outer_waves(L, R, n)
      flow = sqrt(max(L.v[i]*L.v[i], R.v[i]*R.v[i]))
      contact = low_dissipation._contact({m: q.ml, u: L.v[n], p: L.p}, {m: q.mr, u: R.v[n], p: R.p},
                                         flow, max(sound_speed(L), sound_speed(R)), n)
      return hllc_fan._flux(L, R, n, q, contact.speed, contact.pressure)

  def _safe_flux(L, R, n):
      return gas_limits._diffusive_flux(euler, L, R, n)
