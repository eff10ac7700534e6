description: Lets the waves of `bssn` out through the walls whose rule is `outflow`.
# Beside such a wall each field is its far value plus an outgoing wave, u(r - t) / r in space.
# Sommerfeld (1912), Jahresber. Dtsch. Math.-Ver. 21, 309. Alcubierre et al. (2003), Phys. Rev. D 67, 084023.
define: |
  # As far as the equations inside reach.
  _layer = 3

  # An axis that would be all layer is not one that waves travel along.
  def _is_open(n):
      return any(is_outflow[n]) and cells[n] > 2 * _layer

  _is_in_layer = any(_is_open(n) and (is_outflow[n, 0] and index[n] < _layer or is_outflow[n, 1] and index[n] >= cells[n] - _layer)
                     for n in range(axes))

  # Waves come from the origin if it is inside, and else from the closed wall or the middle.
  def _centre(n):
      ends = domain[n]
      return 0 if ends[0] < 0 < ends[1] else sum(ends) / 2 if all(is_outflow[n]) else ends[0] if is_outflow[n, 1] else ends[1]

  # The change of u while such a wave crosses min(dx). At rest, -r du/dr would be `falling`.
  def _leaving(u, falling):
      away = [(position[n] - _centre(n)) / min(dx) if _is_open(n) else 0 for n in range(axes)]
      def outward(n):
          if not any(is_outflow[n]):
              return 0
          behind = 4*u@(n-1) - u@(n-2) if away[n] > 0 else 4*u@(n+1) - u@(n+2)
          return abs(away[n]) * (min(dx) / (2*dx[n])) * (3*u - behind)
      spreading = (sum(_is_open(n) for n in range(axes)) - 1) / 2
      return -(sum(outward(n) for n in range(axes)) + spreading * falling) / max(sqrt(sum(away^2)), 1)
