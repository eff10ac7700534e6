description: The FORCE flux, the mean of those of Lax-Friedrichs and Richtmyer. It needs no wave speeds.
# Toro & Billett (2000), IMA J. Numer. Anal. 20, 47. Several axes: Toro, Hidalgo & Dumbser (2009), J. Comput. Phys. 228, 3368.
needs: [primitive, conserved, flux]
define: |
  def riemann_flux(L, R, n):
      speed = width[n] / (axes * dt)
      lax_friedrichs = (flux(L, n) + flux(R, n) - speed * (conserved(R) - conserved(L))) / 2
      half_step = (conserved(L) + conserved(R) - (flux(R, n) - flux(L, n)) / speed) / 2
      return (lax_friedrichs + flux(primitive(half_step), n)) / 2

  # Its half step is `axes` times as long as the step's, and must be stable along each axis.
  def _joint_rate(rates):
      return axes * max(rates)
