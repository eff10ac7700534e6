description: The HLL Riemann solver, with one state between the two fastest waves.
# Harten, Lax & van Leer (1983), SIAM Rev. 25, 35.
# Wave speeds: Davis (1988), SIAM J. Sci. Stat. Comput. 9, 445.
needs: [conserved, flux, signal_speed]
define: |
  def riemann_flux(L, R, n):
      sl = min(min(L.v[n] - signal_speed(L, n), R.v[n] - signal_speed(R, n)), 0)
      sr = max(max(L.v[n] + signal_speed(L, n), R.v[n] + signal_speed(R, n)), 0)
      # Between two dry cells there are no waves, and no flux.
      left = sr / max(sr - sl, least_real)
      right = -sl / max(sr - sl, least_real)
      return (left*flux(L, n) + right*flux(R, n)) + (left*sl - right*sr) / 2 * (conserved(R) - conserved(L))
