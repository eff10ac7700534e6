description: Which states of a gas are physical, and the least that mends one that is not.
# Einfeldt, Munz, Roe & Sjögreen (1991), J. Comput. Phys. 92, 273. `euler` and `mhd` give these to `finite_volume`.
define: |
  # A mended cell gets this share of the density or pressure that it had before the step.
  _kept = 1/1024

  # Rusanov's flux, which keeps a gas physical at first order.
  def _diffusive_flux(gas, L, R, n):
      s = max(abs(L.v[n]) + gas.signal_speed(L, n), abs(R.v[n]) + gas.signal_speed(R, n))
      return (gas.flux(L, n) + gas.flux(R, n) - s * (gas.conserved(R) - gas.conserved(L))) / 2

  def _of(primitive, conserved):
      # The pressure is a difference of energies, so it is no better known than this.
      def noise(energy):
          return 8 * machine_epsilon * energy

      # Between the stages of a step, sources may leave a cold gas a little below zero.
      def clamped(u):
          w = primitive(u)
          w.p = max(w.p, noise(abs(u.energy)))
          return w

      def admits(w):
          return w.rho > 0 and w.p > 0

      def holds(u):
          return admits(primitive(u))

      # Whether a step can start from u, whose primitive values are w.
      def is_sound(w, u):
          return w.rho > 0 and w.p >= -noise(u.energy)

      def check(w, u):
          assert w.rho > 0, "the density is {}, but must be positive: check `initial` and your own terms, or use `floors`", w.rho
          assert is_sound(w, u), "the pressure is {}, but must be positive: check `initial` and your own terms, or use `floors`", w.p
          return true

      # Mostly a little heat is all that it lacks. A speed that the energy cannot nearly pay for is an error,
      # which would shorten every later step, so it is cut.
      def mended(u, start):
          if u.rho <= 0:
              u.rho = max(_kept * start.rho, least_real)
              u.mom = _kept * start.mom
              u.energy = min(u.energy, 0)
          kinetic = sum(u.mom * (u.mom / u.rho)) / 2
          affordable = 2 * max(u.energy, _kept * start.energy)
          if kinetic > affordable:
              u.mom *= sqrt(affordable / kinetic)
          w = primitive(u)
          if not w.p > 0:
              w.p = 0
              w.p = max(_kept * primitive(start).p, 2 * noise(conserved(w).energy), 2 * least_real)
              u.energy = conserved(w).energy
          return {rho: u.rho, mom: u.mom, energy: u.energy}

      def totals(u):
          return {mass: u.rho, momentum: u.mom, energy: u.energy}

      return {primitive: clamped, admits, holds, is_sound, check, mended, totals}
