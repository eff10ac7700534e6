description: Slides each row of a disc along y with its mean flow, so that only what is left of the flow limits the step.
# Masset (2000), Astron. Astrophys. Suppl. 141, 165. Conservation: Mignone, Flock, Stute, Kolb & Muscianisi (2012),
# Astron. Astrophys. 545, A152. Rows slide by half a step before the fluxes and after them, which keeps second order.
use: [moving_frame]
needs: [rho, mom, energy, face_flux]
hooks: {_carried_field: face_flux}
fields:
  orbit_time: {type: real, uniform: true}
define: |
  moving_frame._time = orbit_time

  # Beyond a wall that copies the gas it is mirrored, and beyond any other it goes on in a straight line.
  def _extended(speed, n):
      extended = speed
      for side in range(-1, 2, 2):
          for k in range(1, 5):
              depth = -index[n] if side < 0 else index[n] - cells[n] + 1
              def inward(count):
                  return speed@(n-(side*count))
              ghost = inward(k) + k * (inward(k) - inward(k + 1)) if imposes(n, side) else inward(2*k - 1)
              extended = ghost if depth == k else extended
      return extended

  def _mean_flow():
      speed = moving_frame._shear_flow
      if is_same(speed, 0):
          speed = grid_sum(start_state.mom[1], Y) / grid_sum(start_state.rho, Y)
      for n in range(axes):
          if varies(speed, n) and not is_periodic[n] and not is_joined(n, -1):
              speed = _extended(speed, n)
      return speed

  _speed = _mean_flow()
  finite_volume._frame_speed = _speed

  def finite_volume._in_frame(w):
      w.v[1] -= averaged(_speed, w.rho)
      return w

  def finite_volume._from_frame(flux):
      return moving_frame._moved(flux, averaged(_speed, flux.rho))

  # A row slides by whole cells, and then the upper `part` of each cell passes to the next.
  def _parted(cells_on):
      whole = floor(cells_on)
      return {whole: int(whole), part: cells_on - whole}

  def _slid(q, passing, way):
      return slide(q + way.part * (passing@(y-1) - passing), Y, -way.whole)

  def _to_passing(q, way):
      return (1 - way.part) * moving_frame._half_slope(q@(y-1), q, q@(y+1))

  def _carried_field(carried, speed, span):
      return {}

  def _gas(span):
      way = _parted(_speed * (span * grid_geometry._per_volume(1)))
      u = moving_frame._moved(state, -_speed)
      gas = {rho: u.rho, mom: u.mom, energy: u.energy}
      slope = moving_frame._half_slope(gas@(y-1), gas, gas@(y+1))
      # A cell is a mixture of its two parts, so all stays physical if they are.
      def holds(share):
          return finite_volume._physical_limits.holds(plus(u, share * slope))
      passing = gas + ((1 - way.part) * slope if holds(1 - way.part) and holds(-way.part) else 0)
      def mean(q):
          return q + _to_passing(q, way)
      whole = finite_volume._with_passengers({rho, mom: gas.mom, energy: gas.energy})
      return moving_frame._moved(_slid(whole, finite_volume._with_passengers_of(passing, mean), way), _speed)

  def _field(span):
      def carried(f, n):
          per_length = grid_geometry._per_area(2 - n, 1) if grid_geometry._is_curved else 1 / dx[1]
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

  finite_volume._after_flow = _half_step(t + dt)

  # Rows that slide past each other by much of a cell would no longer be neighbours.
  def _shear_rate():
      turning = _speed * grid_geometry._per_volume(1)
      return max(abs(turning@(n+1) - turning) if index[n] < cells[n] - 1 else 0 for n in range(axes))
before_step: |
  assert axes >= 2, "orbital_advection needs the axis y"
  is_polar = not is_same(width[1], dx[1]) and not varies(volume, Y)
  assert is_polar or not is_same(moving_frame._shear_flow, 0), "orbital_advection is for `polar` and `shearing_box`, with an evenly spaced y"
  state = _half_step(t + dt / 2)
time_step: 1 / (2 * grid_max(_shear_rate()))
