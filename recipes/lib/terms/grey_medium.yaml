description: Matter at rest that absorbs, emits and scatters radiation of all colours alike, however opaque it is.
# Mihalas & Mihalas (1984), Foundations of Radiation Hydrodynamics, chapter 6.
# The needs may vary with position and temperature. The two coefficients are per unit length.
use: [m1, grid_geometry, grey_exchange, grey_diffusion]
needs: [absorption, scattering]
refuses:
  isothermal_gas: &still its matter is at rest, so use it with `m1` alone, or use `radiation_hydrodynamics` with `euler` or `mhd`
  relativistic_limits: *still
  saint_venant: *still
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

  _gentle_uptake = min(_uptake, _most / _haste(temperature, temperature))
equations: |
  assert grid_measures._is_plain, "grey_medium needs an even Cartesian grid"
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
