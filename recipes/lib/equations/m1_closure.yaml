description: The M1 closure of radiative transfer.
# Levermore (1984), J. Quant. Spectrosc. Radiat. Transfer 31, 149.
# Wave speeds: Skinner & Ostriker (2013), Astrophys. J. Suppl. 206, 21.
needs: [light_speed]
define: |
  def _primitive(u):
      carried = u.radiation_flux / light_speed
      return {E: u.radiation, v: carried / max(u.radiation, max(abs(carried)), least_real) * light_speed}

  # The flux as a share of what the energy can carry: 0 for diffuse light, and 1 for a beam.
  def _reduced_flux(w):
      return w.v / max(light_speed, sqrt(w.v[i]*w.v[i]))

  def _root(w):
      return sqrt(4 - 3 * sum(_reduced_flux(w)^2))

  def _conserved(w):
      return {radiation: w.E, radiation_flux: light_speed * w.E * _reduced_flux(w)}

  # A row of the pressure tensor, over E.
  def _eddington(w, n):
      f = _reduced_flux(w)
      row = 3 * f[n] / (_root(w) + 2) * f
      row[n] += (_root(w) - 1) / 3
      return row

  def _flux(w, n):
      return {radiation: _conserved(w).radiation_flux[n], radiation_flux: light_speed^2 * w.E * _eddington(w, n)}

  # All waves of a beam move with it. A little spread keeps a Riemann solver's fan open.
  def _signal_speed(w, n):
      f = _reduced_flux(w)[n]
      s = _root(w)
      return light_speed * (abs(f) * (s - 1) + sqrt(max((s - 1) * (2/3*s - 2*f^2 / (s + 2)), 1e-4))) / s
