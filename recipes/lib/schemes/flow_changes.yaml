description: The places where a term may change the flow of finite volumes. Each starts as no change.
define: |
  # For `orbital_advection`: the speed of the frame along y, primitive values as seen from it, and the flux through its faces.
  _frame_speed = 0
  _after_flow = {}

  def _in_frame(w):
      return w

  def _from_frame(flux):
      return flux

  # For `shearing_box`: the flux of gas along n, or one of B, made the same on walls that are joined.
  def _joined(flux, n):
      return flux

  def _joined_field(flux, n, component):
      return flux

  # New values u for some fields, with those of whatever must stay in proportion to the density.
  def _with_passengers(u):
      return u

  # The same for a part of each cell, whose mean of any value is `mean(value)`.
  def _with_passengers_of(part, mean):
      return part
