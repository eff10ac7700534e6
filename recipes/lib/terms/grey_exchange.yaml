description: Light and grey matter come to one temperature.
# Mihalas & Mihalas (1984), Foundations of Radiation Hydrodynamics, chapter 6.
needs: [heat_capacity, radiation_constant]
define: |
  # The fourth power of a temperature alone may be out of range.
  _root = sqrt(sqrt(radiation_constant))
  def _glow(T):
      return (_root * T)^4

  # How much faster than it is absorbed the light comes to terms with matter that goes from one temperature to another.
  def _haste(T, other):
      return 1 + _root / heat_capacity * (_root*T + _root*other) * ((_root*T)^2 + (_root*other)^2)

  # Newton's method, from a start that is at most 38% too high.
  def _balanced(E, T):
      balanced = min(sqrt(sqrt(E + heat_capacity * T)) / _root, T + E / heat_capacity)
      for _pass in range(5):
          balanced -= (balanced - T + (_glow(balanced) - E) / heat_capacity) / _haste(balanced, balanced)
      return balanced

  def _exchanged(E, T, uptake):
      balanced = _balanced(E, T)
      kept = 1
      while uptake > 0:
          gap = kept * (T - balanced)
          haste = _haste(balanced + gap, balanced)
          part = min(uptake, 0.05 * max(balanced + gap, balanced) / abs(gap) / haste)
          kept *= exp(-part * _haste(balanced + gap * exp(-part * haste / 2), balanced))
          uptake -= part
      light = (1 - kept) * _glow(balanced) + kept * E
      heat = (1 - kept) * balanced + kept * T
      # The greater store takes what the lesser leaves, so that the sum is kept and neither loses its digits.
      if light / heat_capacity < heat:
          heat = T + (E - light) / heat_capacity
      else:
          light = E + heat_capacity * (T - heat)
      return {radiation: light, temperature: heat}
