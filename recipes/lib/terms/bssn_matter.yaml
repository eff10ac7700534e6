description: The gas of `grhd` in the spacetime of `bssn`, which it curves.
# Baumgarte & Shapiro, Numerical Relativity, section 11.5.
use: [bssn, grhd, finite_volume]
parameters:
  G: 1
  cfl: 0.2
define: |
  spacetime = {lapse: alpha, shift: beta, metric: g / W^2, curvature: (A + K/3 * g) / W^2}

  _weight = 8*pi * G * conformal_geometry._h * conformal_geometry._h / curved_spacetime._root(rho)
  conformal_geometry._matter = _weight * {energy, momentum: mom, stress: curved_spacetime._stress(cell_state, state)}
