description: Follows a gas down the rows of `cooling_table`.
use: [cooling_rows, cooling_laws]
needs: [cooling_logarithms, cooling_temperature_unit, cooling_rate_unit]
define: |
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
