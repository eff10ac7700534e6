description: Matter at rest that absorbs, emits and scatters radiation of all colours alike, however opaque it is.
# Mihalas & Mihalas (1984), Foundations of Radiation Hydrodynamics, chapter 6. A Riemann solver's flux gives way to that of
# diffusion in thick cells, for the reason in Jin & Levermore (1996), J. Comput. Phys. 126, 449.
# The needs may vary with position and temperature. The two coefficients are per unit length.
use: [m1, grid_geometry]
needs: [absorption, scattering]
parameters:
  heat_capacity: 1
  radiation_constant: 1
fields:
  temperature: real
define: |
  # The integrator follows a decay up to this many e-folds a step. The rest is taken after it, as an exponential.
  _most = 1/4

  # In e-folds a step: of the flux, and of light that is absorbed.
  _friction = light_speed * dt * (absorption + scattering)
  _uptake = light_speed * dt * absorption

  # The fourth power of a temperature alone may be out of range.
  _root = sqrt(sqrt(radiation_constant))
  def _glow(T):
      return (_root * T)^4

  # How much faster than it is absorbed the light comes to terms with matter that goes from one temperature to another.
  def _haste(T, other):
      return 1 + _root / heat_capacity * (_root*T + _root*other) * ((_root*T)^2 + (_root*other)^2)

  _gentle_uptake = min(_uptake, _most / _haste(temperature, temperature))

  # Newton's method, from a start that is at most 38% too high.
  def _balanced(E, T):
      balanced = min(sqrt(sqrt(E + heat_capacity * T)) / _root, T + E / heat_capacity)
      for _pass in range(5):
          balanced -= (balanced - T + (_glow(balanced) - E) / heat_capacity) / _haste(balanced, balanced)
      return balanced

  def _exchanged(E, T, uptake):
      balanced = _balanced(E, T)
      kept = 1
      while uptake > 0:
          gap = kept * (T - balanced)
          haste = _haste(balanced + gap, balanced)
          part = min(uptake, 0.05 * max(balanced + gap, balanced) / abs(gap) / haste)
          kept *= exp(-part * _haste(balanced + gap * exp(-part * haste / 2), balanced))
          uptake -= part
      light = (1 - kept) * _glow(balanced) + kept * E
      heat = (1 - kept) * balanced + kept * T
      # The greater store takes what the lesser leaves, so that the sum is kept and neither loses its digits.
      if light / heat_capacity < heat:
          heat = T + (E - light) / heat_capacity
      else:
          light = E + heat_capacity * (T - heat)
      return {radiation: light, temperature: heat}

  def _pressure(w, n):
      return w.E * m1._eddington(w, n)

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
      diffusion = 2 * light_speed * m1._eddington(w, n)[n] * (1 - share) / depth if share < 1 else 0
      return (share * (abs(w.v[n]) + signal_speed(w, n)) + diffusion) * (min(dx) / dx[n])
equations: |
  assert grid_geometry._is_plain, "grey_medium needs an even Cartesian grid"
  absorbed = _gentle_uptake * (radiation - _glow(temperature)) / dt
  d_dt(radiation) = -absorbed
  d_dt(temperature) = absorbed / heat_capacity
  d_dt(radiation_flux) = -min(_friction, _most) * radiation_flux / dt
  # The push is slowed as much as the friction is, so that they still balance at the flux of diffusion.
  if _friction > _most:
      d_dt(radiation_flux) += (1 - _most / _friction) * _push(min(dx)) * (light_speed^2 / min(dx))
step: |
  if _uptake > _gentle_uptake and temperature + radiation / heat_capacity > 0:
      state = _exchanged(radiation, temperature, _uptake - _gentle_uptake)
  if _friction > _most:
      diffusing = primitive({radiation, radiation_flux: -_push(min(dx)) / ((absorption + scattering) * min(dx)) * light_speed})
      kept = exp(_most - _friction)
      radiation_flux = kept * radiation_flux + (1 - kept) * conserved(diffusing).radiation_flux
time_step: min(dx) / grid_max(sum(_spreading(m1._clamped(state), n) for n in range(axes)))
