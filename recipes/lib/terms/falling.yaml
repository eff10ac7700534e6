description: What an acceleration does to a gas, for `gravity` and `self_gravity`.
# The work is taken from the flux of mass, so a uniform field conserves the energy with the potential's to rounding.
# Springel (2010), MNRAS 401, 791.
use: [finite_volume]
needs: [rho, mom, face_flux]
refuses:
  relativistic_limits: a relativistic gas falls in a metric, so use `grhd` or `bssn_matter`
define: |
  # The mass that moves along n in a cell. Each face's flux counts for the way between it and the centre.
  def _falling(n):
      if n >= axes:
          return mom[n]
      flux = face_flux(cell_state, n).rho
      if grid_measures._is_plain:
          moving = averaged(flux, rho)
      else:
          def share(side):
              way = abs(position[n]@(n+side) - position[n]) * (width[n] / dx[n])
              return flux@(n+side) * (grid_measures._opening(n)@(n+side) * grid_measures._per_volume(n) * way)
          moving = share(-1/2) + share(1/2)
      return moving if n != 1 or is_same(flow_changes._frame_speed, 0) else moving + rho * flow_changes._frame_speed

  def _fall_time_squared(acceleration, n):
      if grid_measures._is_plain:
          return cfl * dx[n] / grid_max(abs(acceleration[n]))
      return cfl / grid_max(abs(acceleration[n]) / width[n])

  # The speed that the gas gains in a step may itself cross no more than cfl cells in that time.
  def _fall_time(acceleration):
      return sqrt(min(_fall_time_squared(acceleration, n) for n in range(axes)))

  # A force per volume may be out of range where the gain in a step is not.
  def _rates(gain):
      rates = {mom: rho * gain / dt}
      if equation_set._has_energy:
          rates.energy = sum(gain[n] * _falling(n) for n) / dt
      return rates
