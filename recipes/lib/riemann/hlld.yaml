description: The HLLD Riemann solver for MHD, which keeps contacts and Alfvén waves sharp.
# Miyoshi & Kusano (2005), J. Comput. Phys. 208, 315.
use: [hlld_fan, gas_limits, hlld_gas]
needs: [fast_speed_squared]
hooks: {_hlld: fast_speed_squared}
define: |
  def _hlld(L, R, n):
      waves = hlld_fan._outer_waves(L, R, n)
      l = waves.left
      r = waves.right
      contact = ((r.p - l.p) + (l.m*l.u - r.m*r.u)) / (l.m - r.m)
      p_star = ((l.p + l.m * (contact - l.u)) + (r.p + r.m * (contact - r.u))) / 2
      return hlld_fan._flux(L, R, n, waves, contact, p_star)

  riemann_flux = _hlld

  def _safe_flux(L, R, n):
      return gas_limits._diffusive_flux(_gas, L, R, n)
