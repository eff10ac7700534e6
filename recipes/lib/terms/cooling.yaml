description: An ideal gas radiates rho^2 Λ(T) per volume and time, where T = p / rho. No time step is too long for it.
# Λ is a power law between the rows [T, Λ] of cooling_table, or a straight line to a row of zero, and each is integrated
# exactly: Townsend (2009), Astrophys. J. Suppl. 181, 391. The last law goes on above the table, and below it nothing cools.
needs: [rho, energy, primitive, gamma, cooling_table]
constants:
  cooling_logarithms: false  # Whether both columns hold log10.
parameters:
  cooling_temperature_unit: 1  # The p / rho at which the table's T is 1.
  cooling_rate_unit: 1         # The loss per volume, time and rho^2 at which its Λ is 1.
define: |
  _rows = shape(cooling_table)[0]

  # Rows are counted from the coldest.
  def _entry(row, column):
      rises = at(cooling_table, 0, 0) < at(cooling_table, _rows - 1, 0)
      return at(cooling_table, row if rises else _rows - 1 - row, column)

  def _check(row):
      T = _entry(row, 0)
      loss = _entry(row, 1)
      assert isfinite(T) and loss < inf, "cooling_table holds NaN or infinity: mend or remove that row"
      if cooling_logarithms:
          assert abs(T) < 100 and loss < 300, "cooling_table is too large for logarithms: set cooling_logarithms to false"
      else:
          assert T >= 0 and loss >= 0, "cooling_table holds a negative value: if both columns are logarithms, set the constant cooling_logarithms to true; heating belongs in `equations`"
          assert T > 0 or loss == 0, "cooling_table cools at T = 0: remove that row, or set the constant cooling_logarithms to true if both columns are logarithms"
      assert row == 0 or T != _entry(row - 1, 0), "cooling_table repeats a temperature: remove one of the rows, or move it a little"
      assert row == 0 or not T < _entry(row - 1, 0), "cooling_table is not in order: sort its rows [T, Λ] by the first column"
      return row + 1

  # The last row that is colder than T, short of the hottest.
  def _row_below(T):
      key = log10(T) if cooling_logarithms else T
      low = 0
      high = _rows - 1
      while high - low > 1:
          middle = low + int((high - low) / 2)
          if _entry(middle, 0) < key:
              low = middle
          else:
              high = middle
      return low

  # (exp(s) - 1) / s and log(1 + s) / s, which keep their digits near 0.
  def _exp_ratio(s):
      series = 1
      for k in range(10, 1, -1):
          series = 1 + s * series / k
      return series if abs(s) < 0.1 else (exp(s) - 1) / s
  def _log_ratio(s):
      return log(1 + s) / ((1 + s) - 1) if 1 + s != 1 else 1

  # A point of the curve has a T and a `pace`, which is how far T would fall in the whole step at that rate. Times are
  # shares of the step. Each law gives the time that T needs to reach `low`, and its fall in a time that is less.
  def _power_law(low, high, T, time):
      slope = log(high.pace / low.pace) / log(high.T / low.T) if high.T > low.T else 0
      gap = log(T / low.T)
      pace = low.pace * exp(slope * gap) / T
      shrinks = time * pace * _log_ratio((slope - 1) * time * pace)
      return {needs: gap * _exp_ratio((slope - 1) * gap) / pace, fall: T * shrinks * _exp_ratio(-shrinks)}

  def _straight_line(low, high, T, time):
      pace = low.pace * ((high.T - T) / (high.T - low.T)) + high.pace * ((T - low.T) / (high.T - low.T))
      slope = (high.pace - low.pace) / (high.T - low.T)
      if not (pace > 0 and isfinite(pace)):
          law = {needs: inf, fall: 0}
      else:
          law = {needs: (T - low.T) / pace * _log_ratio(low.pace / pace - 1) if low.pace > 0 else inf,
                 fall: time * pace * _exp_ratio(-time * slope)}
      return law

  # The time that a power law needs between two close rows, by series in place of logarithms. Else it is infinite.
  def _narrow_crossing(low, high):
      def apart(a, b):
          return (b - a) / (b + a)
      def atanh_ratio(s):
          return 1 + s^2 * (1/3 + s^2 * (1/5 + s^2 * (1/7 + s^2 / 9)))
      times = [low.T / low.pace, high.T / high.pace]
      width = apart(low.T, high.T)
      tilt = apart(times[0], times[1])
      return sum(times) * width * atanh_ratio(width) / atanh_ratio(tilt) if width < 0.03 and abs(tilt) < 0.03 else inf

  # How far T falls under dT/ds = -weight Λ(T) in a span of s. It stays `noise` above what it may not reach.
  def _fall(T, weight, span, noise):
      # Split between two factors, so that neither leaves the range of single precision.
      root = sqrt(span * cooling_rate_unit / cooling_temperature_unit)
      def point(row):
          if cooling_logarithms:
              return {T: exp(log(10) * _entry(row, 0)), pace: weight * root * exp(log(10) * _entry(row, 1) + log(root))}
          return {T: _entry(row, 0), pace: weight * root * (_entry(row, 1) * root)}

      row = _row_below(T)
      high = point(row + 1)
      here = T
      beyond = 0
      time = 1 if T > point(0).T else 0
      while time > 0 and row >= 0:
          low = point(row)
          assert isfinite(low.pace + high.pace + high.T), "cooling_table is out of range for this precision: give its units as cooling_temperature_unit and cooling_rate_unit"
          here = max(here, low.T)
          law = _power_law(low, high, here, time)
          if not least_real < high.pace / low.pace < inf:
              law = _straight_line(low, high, here, time)
          crosses = law.needs <= time or not isfinite(law.fall)
          if not crosses:
              beyond = min(law.fall, max(here - low.T - (noise if low.pace == 0 else 0), 0))
              time = 0
          needs = law.needs
          while crosses:
              time -= needs
              row -= 1
              high = low
              here = low.T
              low = point(row)
              needs = _narrow_crossing(low, high)
              crosses = row >= 0 and needs <= time
      return min(T - here + beyond, max(T - noise, 0)) if T > 0 else 0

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
