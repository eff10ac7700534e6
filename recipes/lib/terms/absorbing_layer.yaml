description: Damps all evolving fields near the sides of the grid, so that waves leave it.
# Cerjan, Kosloff, Kosloff & Reshef (1985), Geophysics 50, 705. Make it a few wavelengths wide.
# A wave of speed c that crosses it and comes back keeps exp(-2/3 layer_damping layer_width / c) of its height.
use: [layer_sides, grid_geometry]
step: |
  assert not grid_measures._is_curved, "absorbing_layer needs a Cartesian grid: damp the waves in your own `step`"
  # Without `equations`, every field is advanced in `step`.
  waves = on_grid(evolving if len(on_grid(evolving)) > 0 else state)
  state = waves * exp(-sum(layer_sides._loss(n, 8) for n in range(axes)))
