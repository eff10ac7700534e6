description: Piecewise constant reconstruction, of first order.
# Godunov (1959), Mat. Sb. 47, 271.
define: |
  _stays_between_neighbours = true

  def reconstruct(w, n):
      return {left: w@(n-1/2), right: w@(n+1/2)}
