description: In cells of opaque matter, a Riemann solver's flux of light gives way to that of diffusion.
# The reason is in Jin & Levermore (1996), J. Comput. Phys. 126, 449.
use: [m1]
needs: [absorption, scattering]
define: |
  def _pressure(w, n):
      return w.E * m1_closure._eddington(w, n)

  # The divergence of the pressure, times a length.
  def _push(length):
      def across(P, n):
          return (P@(n+1) - P@(n-1)) * (length / (2*dx[n]))
      return sum(across(_pressure(m1._clamped(state), n), n) for n in range(axes))

  # The share of a face's flux that waves carry, at an optical depth per cell.
  def _wave_share(depth):
      return 1 / (1 + depth^2)^2

  # A coefficient's optical depths in the two cells of a face. One that is a function of position would not wrap by itself.
  def _depths(coefficient, n):
      depth = coefficient * dx[n]
      if is_periodic[n]:
          depth = bounded({temperature: depth}).temperature
      return [depth@(n-1/2), depth@(n+1/2)]

  def m1._through_medium(flux, L, R, n):
      depths = _depths(absorption + scattering, n)
      # Light must cross what scatters, but gets into what absorbs however dense that is.
      depth = max(2 / sum(1 / depths), sum(_depths(scattering, n)) / 2)
      push = _pressure(R, n)[n] - _pressure(L, n)[n]
      for k in range(axes):
          if k != n:
              shear = _pressure(L, k)[n] + _pressure(R, k)[n]
              push += (shear@(k+1) - shear@(k-1)) * (dx[n] / (4*dx[k]))
      # At the surface of a thick body, light enters and leaves as waves.
      share = _wave_share(min(depths))
      if share < 1:
          flux.radiation = share * flux.radiation + (1 - share) * light_speed * max(min(-push / depth, L.E), -R.E)
      return flux

  # Waves and diffusion together empty a cell at this rate.
  def _spreading(w, n):
      depth = (absorption + scattering) * dx[n]
      share = _wave_share(depth)
      diffusion = 2 * light_speed * m1_closure._eddington(w, n)[n] * (1 - share) / depth if share < 1 else 0
      return (share * (abs(w.v[n]) + signal_speed(w, n)) + diffusion) * (min(dx) / dx[n])
