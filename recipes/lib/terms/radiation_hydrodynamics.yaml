description: Grey light, with the M1 closure, that heats and pushes a moving ideal gas, however opaque that is.
# To first order in v / c: Skinner & Ostriker (2013), Astrophys. J. Suppl. 206, 21. The temperature is p / rho.
# `absorption` and `scattering` are per length, and may vary.
use: [ideal_heat, m1_closure, finite_volume, grid_divergence]
needs: [rho, mom, energy, gamma, absorption, scattering]
refuses: {moving_frame: "it would leave the light behind, so follow the flow on a grid at rest"}
parameters:
  light_speed: 100
  radiation_constant: 1
fields:
  radiation: real
  radiation_flux: vector
define: |
  _light = _primitive({radiation: max(radiation, 0), radiation_flux})
  _opacity = averaged(absorption + scattering, rho)

  # Fluxes are taken over light_speed, since they may be out of range.
  def _slow_flux(w, k):
      w.v = w.v if k < dimension else grid_geometry._in_three(w.v)
      return {radiation: w.E * _reduced_flux(w)[k], radiation_flux: light_speed * w.E * _eddington(w, k)}

  # Rusanov's flux. In thick cells it spreads the light no faster than diffusion and the flow do.
  def _face_flux(n):
      face = sides(_light, n)
      L = {E: max(face.left.E, 0), v: face.left.v}
      R = {E: max(face.right.E, 0), v: face.right.v}
      depth = bounded({radiation: _opacity}).radiation if is_periodic[n] else _opacity
      speed = abs(cell_state.v[n]) * (4/3 / light_speed) + 1 / (1 + depth * width[n])
      spread = min(max(speed@(n-1/2), speed@(n+1/2)), 1) * (_conserved(R) - _conserved(L))
      return (_slow_flux(L, n) + _slow_flux(R, n) - spread) / 2
equations: |
  streamed = -light_speed * dt * _divergence(_light, [_face_flux(n) for n in range(axes)], _slow_flux, true)
  v = cell_state.v
  carried = [_light.E * (v[n] + sum(_eddington(_light, n) * v)) for n]
  # A flux that friction would stop within a step is slowed, with all that drives it. Their balance stays as it is.
  friction = light_speed * dt * _opacity
  slowing = 1 / sqrt(1 + (friction * (1 + 4/3 * (_light.E / rho) / light_speed^2))^2)
  lost = (1 - slowing) * streamed.radiation_flux + slowing * friction * (radiation_flux - carried)
  push = lost / light_speed / light_speed
  work = v[i]*push[i]
  d_dt(state) = {mom: push, energy: work, radiation: streamed.radiation - work, radiation_flux: streamed.radiation_flux - lost} / dt
# The exchange of heat is implicit. Newton's method starts at most 38% too high.
step: |
  uptake = light_speed * dt * averaged(absorption, rho)
  share = uptake / (1 + uptake)
  capacity = rho / (gamma - 1)
  root = sqrt(sqrt(radiation_constant))
  heat = capacity * (cell_state.p / cell_state.rho)
  total = max(heat + share * radiation, heat / 2)
  T = min(total / capacity, sqrt(sqrt(total / max(share, least_real))) / root)
  for _pass in range(5):
      glow = share * (root * T)^4
      T *= (total + 3 * glow) / (capacity * T + 4 * glow)
  given = max(share * ((root * T)^4 - radiation) if share * (root * T)^4 < heat else heat - capacity * T, min(-radiation, heat / 2))
  radiation += given
  energy -= given
time_step: min(cfl / grid_max(max(1 / width)), 0.8 / grid_max(sum(1 / width))) / light_speed
