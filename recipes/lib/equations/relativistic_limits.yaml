description: Which states of a relativistic gas are physical, and the least that mends one that is not.
# Mignone & Bodo (2005), MNRAS 364, 126; Wu & Tang (2015), J. Comput. Phys. 298, 539. `gas_limits` has the same members.
define: |
  # A mended cell gets this share of the mass or the heat that it had before the step.
  _kept = 1/1024
  _noise = 8 * machine_epsilon

  # The energy that the mass and the momentum would have with no pressure, in flat space.
  def _cold_energy(u):
      unit = abs(u.rho) + sum(abs(u.mom))
      return unit * sqrt((u.rho / unit)^2 + sum((u.mom / unit)^2))

  def _admits(w):
      return w.rho > 0 and w.p > 0

  def _check_mass(u):
      assert isfinite(u.energy), "the energy is {}: check that every speed that you give is below 1, that of light", u.energy
      assert u.rho > 0, "the density is {}, but must be positive: check `initial` and your own terms, or use `floors`", u.rho
      return true

  def _totals(u):
      return {mass: u.rho, momentum: u.mom, energy: u.energy}

  def _of(primitive, cold_energy):
      def clamped(u):
          u.energy = max(u.energy, (1 + _noise/2) * cold_energy(u))
          return primitive(u)

      def holds(u):
          return u.rho > 0 and u.energy > (1 + _noise/2) * cold_energy(u)

      def is_sound(w, u):
          return u.rho > 0 and u.energy >= (1 - _noise) * cold_energy(u)

      def check(w, u):
          _checked = _check_mass(u)
          assert is_sound(w, u), "the pressure is {}, but must be positive: check `initial` and your own terms, or use `floors`", w.p
          return true

      def mended(u, start):
          if u.rho <= 0:
              u.rho = _kept * start.rho
          if u.energy <= (1 + _noise/2) * cold_energy(u):
              u.energy = (1 + 2*_noise) * cold_energy(u) + _kept * max(start.energy - cold_energy(start), 0)
          return {rho: u.rho, mom: u.mom, energy: u.energy}

      return {primitive: clamped, admits: _admits, holds, is_sound, check, mended, totals: _totals}
