description: Ohmic diffusion of a magnetic field, and the heat that it makes.
# Landau, Lifshitz & Pitaevskii, Electrodynamics of Continuous Media, section 66.
use: [nonideal]
parameters:
  ohmic_diffusivity: 1e-3
define: |
  # Replace this for one that varies.
  local_diffusivity = ohmic_diffusivity

  def _flux(a, b):
      return -averaged(local_diffusivity, _current(a, b)) * _current(a, b)

  _rate = grid_geometry._diffusion_rate(averaged(local_diffusivity, 0))
  courant._ohmic_rate = 4 * _rate
diffusion: |
  d_dt(state) = _rates(_flux)
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.125 / grid_max(_rate)
