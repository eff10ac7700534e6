description: A given field of gravity pulls on a gas.
# The work is taken from the flux of mass, so a uniform field conserves the energy with the potential's to rounding.
# Springel (2010), MNRAS 401, 791.
use: [finite_volume]
needs: [rho, mom, energy, face_flux, acceleration]
equations: |
  # A force per volume may be out of range where the gain in a step is not.
  gain = dt * acceleration
  d_dt(mom) = rho * gain / dt
  d_dt(energy) = sum(gain[n] * (averaged(face_flux(cell_state, n).rho, rho) if n < axes else mom[n]) for n) / dt
# The speed that the gas gains in a step may itself cross no more than cfl cells in that time.
time_step: sqrt(min(cfl * dx[n] / grid_max(abs(acceleration[n])) for n in range(axes)))
