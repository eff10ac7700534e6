description: Which sides of the grid have a layer, and how wide that is. absorbing_layer and pml share it.
use: [grid_geometry]
parameters:
  layer_width: -1    # If negative, a fifth of each axis.
  layer_damping: -1  # If negative, as much as the fastest wave needs.
constants: {layer_x_low: true, layer_x_high: true, layer_y_low: true, layer_y_high: true, layer_z_low: true, layer_z_high: true}
define: |
  # A periodic axis has no sides, but with no others the layer can be meant only for its ends.
  def _has_sides(n):
      return not is_periodic[n] or all(is_periodic[k] for k in range(axes))

  def _width(n):
      return layer_width if layer_width >= 0 else (domain[n, 1] - domain[n, 0]) / 5 if _has_sides(n) else 0

  _finest = min(dx) if grid_measures._is_plain else grid_min(min(dx))

  # The damping rate times dt. No wave crosses much more than a cell in a step, so by default none that goes
  # straight in and out keeps more than exp(-2/3 strength) of its height.
  def _loss(n, strength):
      assert not grid_measures._is_curved, "a layer needs a Cartesian grid: damp the waves in your own `step`"
      low = domain[n, 0] + _width(n) - position[n] if [layer_x_low, layer_y_low, layer_z_low][n] else 0
      high = position[n] - domain[n, 1] + _width(n) if [layer_x_high, layer_y_high, layer_z_high][n] else 0
      deepest = layer_damping * dt if layer_damping >= 0 else strength * _finest / _width(n)
      return deepest * (max(low, high, 0) / _width(n))^2 if _width(n) > 0 else 0
