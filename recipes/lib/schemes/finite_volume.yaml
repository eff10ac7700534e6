description: What finite-volume schemes share, which is the states at faces and the time step.
# Courant, Friedrichs & Lewy (1928), Math. Ann. 100, 32.
use: [grid_geometry]
needs: [primitive, signal_speed, reconstruct]
hooks:
  _physical_limits: primitive
  _for_reconstruction: primitive
  _from_reconstruction: primitive
  _through_medium: primitive
  _in_space: primitive
  _has_symmetric_stress: primitive
  _is_galilean: primitive
  _stays_between_neighbours: reconstruct
parameters:
  cfl: 0.3
define: |
  # What an equation set counts as physical: `gas_limits` says what each member is for.
  # Of a set that does not say, all that can be asked is that its waves have a speed.
  def _has_waves(w):
      return isfinite(signal_speed(w, 0))
  def _is_physical(u):
      return _has_waves(primitive(u))
  def _is_sound(w, u):
      return true
  def _check(w, u):
      assert _has_waves(w), "the state has no wave speed: check `initial`, and whatever else changes the fields"
      return true
  def _unchanged(u, start):
      return {}
  def _no_totals(u):
      return {mass: 0, momentum: [0], energy: 0}
  _physical_limits = {primitive, admits: _has_waves, holds: _is_physical, is_sound: _is_sound, check: _check,
                      mended: _unchanged, totals: _no_totals}

  def _for_reconstruction(w):
      return w
  def _from_reconstruction(q):
      return q
  _stays_between_neighbours = false
  _has_symmetric_stress = false
  _is_galilean = true

  # With three components in its vectors, for the stress along directions that they lack.
  def _in_space(w):
      w.v = grid_geometry._in_three(w.v)
      return w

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

  # What is left of a Riemann solver's flux between the cells L and R, where something hinders the waves.
  def _through_medium(flux, L, R, n):
      return flux

  # Every primitive state passes through this, so that a module such as `floors` can mend it.
  def admitted(w):
      return w

  def _cell_state(u):
      return admitted(_physical_limits.primitive(u))

  cell_state = _cell_state(state)

  # New values u for some fields, with those of whatever must stay in proportion to the density.
  def _with_passengers(u):
      return u

  # The same for a part of each cell, whose mean of any value is `mean(value)`.
  def _with_passengers_of(part, mean):
      return part

  # The values of q on both sides of the faces that are normal to axis n.
  def sides(q, n):
      return {left: q@(n-1/2), right: q@(n+1/2)} if predictor else reconstruct(q, n)

  def face_states(w, n):
      def usable(q, cell):
          if predictor:
              return admitted(cell)
          face = _from_reconstruction(q)
          if not _stays_between_neighbours:
              face = cell if rarely(not _physical_limits.admits(face)) else face
          return admitted(face)
      q = sides(_for_reconstruction(w), n)
      return {left: usable(q.left, w@(n-1/2)), right: usable(q.right, w@(n+1/2))}

  # The derivative along n, half a cell from where f sits. Of a flux through the faces normal to n, it is the divergence.
  def across(f, n):
      if not grid_geometry._is_curved or n >= axes:
          return grid_geometry._gradient(f, n)
      assert nesting(f) == 0, "on a curved grid, 'across' takes only scalars, since a vector's components turn"
      def is_at_cells(q):
          return is_same(averaged(q, 0), q)
      return grid_geometry._outflow(f, n) if is_at_cells(f@(n+1/2)) and not is_at_cells(f) else grid_geometry._gradient(f, n)

  # For diffusion: the harmonic mean, since thin gas beside dense gas cannot take the flux that the dense would give.
  def _face_density(w, n):
      thin = min(w.rho@(n-1/2), w.rho@(n+1/2))
      return 2 * thin / (1 + thin / max(w.rho@(n-1/2), w.rho@(n+1/2)))

  # Cells that the fastest wave crosses in unit time, along each axis.
  def _crossing_rates(w):
      return [_over_depth(abs(_in_frame(w).v[n]) + signal_speed(w, n), n) for n in range(axes)]

  # A cell's depth is its volume over the mean area of its two faces.
  def _over_depth(speed, n):
      if not grid_geometry._is_curved:
          return grid_geometry._over(speed, dx[n])
      opening = grid_geometry._opening(n)
      return speed * ((opening@(n-1/2) + opening@(n+1/2)) / 2 * grid_geometry._per_volume(n))

  # A step is stable while it is shorter than the inverse of the sum of such rates, since all axes and terms
  # act at once. Viscosity and conduction spread different fields, so only the faster of them counts.
  def _joint_rate(rates):
      return sum(rates)
  _viscous_rate = 0
  _conductive_rate = 0

  def _pace(w):
      rates = _crossing_rates(w)
      return max(max(rates), cfl * (_joint_rate(rates) + (0 if splits_diffusion else max(_viscous_rate, _conductive_rate))))

  # What a wall lets in may be faster than anything inside.
  def _with_inflows(pace):
      for n in range(axes):
          for side in range(-1, 2, 2):
              if imposes(n, side):
                  beside = index[n] == (0 if side < 0 else cells[n] - 1)
                  pace = max(_pace(_cell_state(beyond(state, n, side))) if beside else 0, pace)
      return pace

  _is_sound_here = _physical_limits.is_sound(admitted(primitive(state)), state)
step: |
  state = _after_flow
time_step: cfl / grid_max(_with_inflows(_pace(cell_state)) if _is_sound_here else inf)
check: |
  _checked = _physical_limits.check(admitted(primitive(state)), state)
  # A cfl of at most 1 / axes is always stable, so the grid need not be read.
  rates = _crossing_rates(cell_state) if rarely(cfl * axes > 1) else [0 for n in range(axes)]
  if cfl * grid_max(_joint_rate(rates)) > grid_max(max(rates)):
      note "cfl = {} asks for a longer step than is stable, so the step is shortened", cfl
