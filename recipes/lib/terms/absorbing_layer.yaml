description: Damps all evolving fields near the sides of the grid, so that waves leave it.
# Cerjan, Kosloff, Kosloff & Reshef (1985), Geophysics 50, 705. Make it a few wavelengths wide.
# A wave of speed c that crosses it and comes back keeps exp(-2/3 layer_damping layer_width / c) of its height.
use: [grid_geometry]
parameters:
  layer_width: -1    # If negative, a fifth of each axis.
  layer_damping: -1  # If negative, as much as the fastest wave needs.
define: |
  # A periodic axis has no sides, but with no others the layer can be meant only for its ends.
  def _has_sides(n):
      return not is_periodic[n] or all(is_periodic[k] for k in range(axes))

  def _width(n):
      return layer_width if layer_width >= 0 else (domain[n, 1] - domain[n, 0]) / 5 if _has_sides(n) else 0

  _finest = min(dx) if grid_geometry._is_plain else grid_min(min(dx))

  # No wave crosses much more than a cell in a step, so none keeps more than exp(-16/3) of its height.
  def _decay(n):
      return layer_damping * dt if layer_damping >= 0 else 8 * _finest / _width(n)

  def _loss(n):
      depth = max(domain[n, 0] + _width(n) - position[n], position[n] - domain[n, 1] + _width(n), 0) / _width(n)
      return _decay(n) * depth^2 if _width(n) > 0 else 0
step: |
  assert not grid_geometry._is_curved, "absorbing_layer needs a Cartesian grid: damp the waves in your own `step`"
  # Without `equations`, every field is advanced in `step`.
  waves = on_grid(evolving if len(on_grid(evolving)) > 0 else state)
  state = waves * exp(-sum(_loss(n) for n in range(axes)))
