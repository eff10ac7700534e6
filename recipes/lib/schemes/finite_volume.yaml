description: What finite-volume schemes share, which is the states at faces and the time step.
use: [grid_geometry, equation_set, flow_changes, courant]
needs: [primitive, signal_speed, reconstruct]
hooks: {_stays_between_neighbours: reconstruct}
parameters: {cfl: 0.3}
define: |
  _stays_between_neighbours = false

  # Every primitive state passes through this, so that a module such as `floors` can mend it.
  def admitted(w):
      return w

  def _cell_state(u):
      return admitted(_physical_limits.primitive(u))

  cell_state = _cell_state(state)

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
      if not grid_measures._is_curved or n >= axes:
          return grid_geometry._gradient(f, n)
      assert nesting(f) == 0, "on a curved grid, 'across' takes only scalars, since a vector's components turn"
      def is_at_cells(q):
          return is_same(averaged(q, 0), q)
      return grid_geometry._outflow(f, n) if is_at_cells(f@(n+1/2)) and not is_at_cells(f) else grid_geometry._gradient(f, n)

  _is_sound_here = _physical_limits.is_sound(admitted(primitive(state)), state)
step: |
  state = _after_flow
time_step: cfl / grid_max(_with_inflows(_pace(cell_state), _cell_state) if _is_sound_here else inf)
check: |
  _checked = _physical_limits.check(admitted(primitive(state)), state)
  # A cfl of at most 1 / axes is always stable, so the grid need not be read.
  rates = _crossing_rates(cell_state) if rarely(cfl * axes > 1) else [0 for n in range(axes)]
  if cfl * grid_max(_joint_rate(rates)) > grid_max(max(rates)):
      note "cfl = {} asks for a longer step than is stable, so the step is shortened", cfl
