description: Which states of relativistic MHD are physical, and the least that mends one that is not.
# Wu & Tang (2017), Math. Models Methods Appl. Sci. 27, 1871. `gas_limits` has the same members.
use: [relativistic_limits]
define: |
  # Whether u would have a pressure if this were its energy. It needs no primitive values.
  def _is_enough(u, energy):
      mass = u.rho / energy
      mom = u.mom / energy
      B = averaged(u.B, u.rho) / sqrt(energy)
      spare = 1 - (mass^2 + mom[i]*mom[i])
      rest = 1 - B[i]*B[i]
      root = sqrt(rest^2 + 3 * spare)
      return u.rho > 0 and spare > 0 and rest > -1 and
             (root + 2*rest) * sqrt(2 * spare / (root + rest)) > 3 * sqrt(mass^2 * (B[j]*B[j]) + (mom[k]*B[k])^2)

  def _holds(u):
      return _is_enough(u, (1 - _noise) * u.energy)

  def _is_sound(w, u):
      return _is_enough(u, (1 + 4*_noise) * u.energy)

  def _check(w, u):
      _checked = _check_mass(u)
      assert _is_sound(w, u), "the energy is {}, which leaves no pressure: check `initial` and your own terms, or use `floors`", u.energy
      return true

  def _of(primitive):
      # Bisection finds the least energy that is enough.
      def mended(u, start):
          if rarely(not _holds(u)):
              u.rho = u.rho if u.rho > 0 else _kept * start.rho
              low = 0
              high = 2 * (_cold_energy(u) + sum(averaged(u.B, u.rho)^2))
              while high - low > _noise * high:
                  middle = (low + high) / 2
                  if _is_enough(u, middle):
                      high = middle
                  else:
                      low = middle
              u.energy = max(u.energy, (1 + 4*_noise) * high + _kept * primitive(start).p)
          return {rho: u.rho, mom: u.mom, energy: u.energy}

      return {primitive, admits: _admits, holds: _holds, is_sound: _is_sound, check: _check, mended, totals: _totals}
