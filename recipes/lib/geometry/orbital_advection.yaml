description: Slides each row of a disc along y with its mean flow, so that only what is left of the flow limits the step.
# Masset (2000), Astron. Astrophys. Suppl. 141, 165.
# Rows slide by half a step before the fluxes and after them, which keeps second order.
use: [moving_frame, orbital_frame, sliding_rows]
needs: [rho, mom, face_flux]
hooks: {_carried_field: face_flux}
fields:
  orbit_time: {type: real, uniform: true}
define: |
  moving_frame._time = orbit_time

  def _carried_field(carried, speed, span):
      return {}

  def _gas(span):
      way = _parted(_speed * (span * grid_measures._per_volume(1)))
      u = moving_frame._moved(state, -_speed)
      gas = equation_set._gas_of(u)
      slope = moving_frame._half_slope(gas@(y-1), gas, gas@(y+1))
      # A cell is a mixture of its two parts, so all stays physical if they are.
      def holds(share):
          return equation_set._physical_limits.holds(plus(u, share * slope))
      passing = gas + ((1 - way.part) * slope if holds(1 - way.part) and holds(-way.part) else 0)
      def mean(q):
          return q + _to_passing(q, way)
      whole = flow_changes._with_passengers(gas)
      return moving_frame._moved(_slid(whole, flow_changes._with_passengers_of(passing, mean), way), _speed)

  def _field(span):
      def carried(f, n):
          per_length = grid_measures._per_area(2 - n, 1) if grid_measures._is_curved else 1 / dx[1]
          way = _parted(averaged(_speed, f) * (span * per_length))
          return _slid(f, f + _to_passing(f, way), way)
      return _carried_field(carried, _speed, span)

  def _half_step(time):
      span = dt / 2
      moved = _gas(span)
      field = _field(span)
      if len(field) > 0:
          moved.B = field.B
      assert len(evolving) == len(moved), "orbital_advection carries the gas, its magnetic field and passive_species, but no other field with a d_dt"
      moved.orbit_time = time
      return moved

  flow_changes._after_flow = _half_step(t + dt)

  # Rows that slide past each other by much of a cell would no longer be neighbours.
  def _shear_rate():
      turning = _speed * grid_measures._per_volume(1)
      return max(abs(turning@(n+1) - turning) if index[n] < cells[n] - 1 else 0 for n in range(axes))
before_step: |
  assert axes >= 2, "orbital_advection needs the axis y"
  is_polar = not is_same(width[1], dx[1]) and not varies(volume, Y)
  assert is_polar or not is_same(moving_frame._shear_flow, 0), "orbital_advection is for `polar` and `shearing_box`, with an evenly spaced y"
  state = _half_step(t + dt / 2)
time_step: 1 / (2 * grid_max(_shear_rate()))
