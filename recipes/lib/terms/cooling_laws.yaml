description: The exact cooling of a gas between two rows of a table.
# Townsend (2009), Astrophys. J. Suppl. 181, 391.
define: |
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
