description: The Laplacian of u, with a perfectly matched layer, for a wave equation of second order in time.
# Pasalic & McGarry (2010), SEG Expanded Abstracts, 2925.
use: [pml, layer_sides, staggered_differences]
needs: [u]
fields:
  _of_u: {type: vector, at: face}
  _of_slope: real[axes]
define: |
  # The memories are in the units of u, which single precision can hold whatever the unit of length.
  _cell = layer_sides._finest
  def _curvature(n):
      return _cell * (_cell * second_derivative(u, n) - derivative(_of_u[n], n))

  laplacian_u = sum(_curvature(n) - _of_slope[n] for n in range(axes)) / _cell / _cell
after_step: |
  _of_u = [remembered(_of_u[n], _cell * grad(u)[n], n) for n]
  _of_slope = [remembered(_of_slope[n], _curvature(n), n) for n in range(axes)]
