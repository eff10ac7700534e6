description: The HLLC Riemann solver for the Euler equations, which keeps contacts sharp.
# Toro, Spruce & Speares (1994), Shock Waves 4, 25.
use: [euler, hllc_fan]
define: |
  def riemann_flux(L, R, n):
      q = hllc_fan._outer_waves(L, R, n)
      contact = ((R.p - L.p) + (q.ml*L.v[n] - q.mr*R.v[n])) / (q.ml - q.mr)
      p_star = ((L.p + q.ml * (contact - L.v[n])) + (R.p + q.mr * (contact - R.v[n]))) / 2
      return hllc_fan._flux(L, R, n, q, contact, p_star)

  def _safe_flux(L, R, n):
      return gas_limits._diffusive_flux(euler, L, R, n)
