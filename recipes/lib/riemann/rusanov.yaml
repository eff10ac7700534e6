description: The Rusanov, or local Lax-Friedrichs, flux.
# Rusanov (1961), Zh. Vychisl. Mat. Mat. Fiz. 1, 267.
needs: [conserved, flux, signal_speed]
define: |
  def riemann_flux(L, R, n):
      s = max(abs(L.v[n]) + signal_speed(L, n), abs(R.v[n]) + signal_speed(R, n))
      return (flux(L, n) + flux(R, n) - s * (conserved(R) - conserved(L))) / 2
