description: What the relativistic gases share, in units where light moves at 1.
# Martí & Müller (2003), Living Rev. Relativ. 6, 7. Wave speeds: Mignone & Bodo (2005), MNRAS 364, 126.
parameters: {gamma: 5/3}
define: |
  def _lorentz_factor(w):
      return 1 / sqrt(1 - w.v[i]*w.v[i])

  def _enthalpy(w):
      return w.rho + gamma / (gamma - 1) * w.p

  # Newton's method finds the pressure, in units of the energy, so that no square is out of range.
  # The error squares at each pass, so the last change may be far above rounding.
  def _primitive(u):
      mass = u.rho / u.energy
      mom2 = sum((u.mom / u.energy)^2)
      p = (gamma - 1) * (1 - sqrt(mom2 + mass^2))
      change = p
      passes = 0
      while p > 0 and abs(change) > 1e-8 * p and 1 + change/8 != 1 and passes < 30:
          total = 1 + p
          v2 = mom2 / total^2
          miss = total * (1 - v2) - mass * sqrt(1 - v2) - gamma / (gamma - 1) * p
          change = miss / (gamma / (gamma - 1) - 1 - v2 + mass * v2 / (total * sqrt(1 - v2)))
          p = max(p + change, p / 8)
          passes += 1
      v = u.mom / u.energy / (1 + p)
      return {rho: u.rho * sqrt(1 - v[i]*v[i]), v, p: p * u.energy}

  # Of two waves whose speed in the gas is sqrt(c2), the one that runs against the flow differs more from v[n].
  def _signal_speed(w, c2, n):
      sigma = c2 * (1 - w.v[i]*w.v[i]) / (1 - c2)
      return (sigma * abs(w.v[n]) + sqrt(sigma * (1 - w.v[n]^2 + sigma))) / (1 + sigma)

  # Every four-velocity is slower than light, however its components are limited.
  def _for_reconstruction(w):
      w.v *= _lorentz_factor(w)
      return w

  def _from_reconstruction(q):
      q.v /= sqrt(1 + q.v[i]*q.v[i])
      return q
