description: An ideal gas radiates rho^2 Λ(T) per volume and time, where T = p / rho. No time step is too long for it.
# Λ is a power law between the rows [T, Λ] of cooling_table, or a straight line to a row of zero, and each is integrated
# exactly: Townsend (2009), Astrophys. J. Suppl. 181, 391. The last law goes on above the table, and below it nothing cools.
use: [cooling_rows, cooling_curve, ideal_heat]
needs: [rho, energy, primitive, gamma, cooling_table]
constants:
  cooling_logarithms: false  # Whether both columns hold log10.
parameters:
  cooling_temperature_unit: 1  # The p / rho at which the table's T is 1.
  cooling_rate_unit: 1         # The loss per volume, time and rho^2 at which its Λ is 1.
define: |
  # Follows dT/ds = -Λ(T) for a span of s.
  def cooled(T, span):
      return T - cooling_temperature_unit * _fall(T / cooling_temperature_unit, span, 1, 0)
step: |
  assert len(shape(cooling_table)) == 2, "cooling_table needs two columns: write rows of [T, Λ]"
  assert shape(cooling_table)[1] == 2, "cooling_table needs two columns: keep only T and Λ"
  assert _rows >= 2, "cooling_table needs at least two rows of [T, Λ]: add one"
  assert cooling_temperature_unit > 0 and cooling_rate_unit >= 0, "cooling_temperature_unit and cooling_rate_unit must be positive"
  row = 0
  while step_count == 0 and row < _rows:
      row = _check(row)

  T = primitive(state).p / rho / cooling_temperature_unit
  heat_per_degree = rho * (cooling_temperature_unit / (gamma - 1))
  if rho > 0 and T > 0:
      energy -= heat_per_degree * _fall(T, rho, (gamma - 1) * dt, 4 * machine_epsilon * (energy / heat_per_degree))
