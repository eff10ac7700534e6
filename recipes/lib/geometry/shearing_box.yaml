description: A patch of a disc, with x outward and y along the orbit. The velocity includes the shear flow.
# Hawley, Gammie & Balbus (1995), Astrophys. J. 440, 742.
use: [moving_frame, sheared_walls]
needs: [rho, mom, face_flux]
parameters:
  omega: 1
  shear: 1.5
define: |
  moving_frame._shear_flow = -shear * omega * x
  sheared = _sheared()
equations: |
  assert not grid_measures._is_curved, "a shearing box is Cartesian"
  assert not (is_joined(0, -1) and varies(dx[0], X)), "the rule 'sheared' needs an evenly spaced x"
  assert is_joined(0, -1) == is_joined(0, 1), "the rule 'sheared' joins both ends of x: write `x: sheared`"
  assert not is_periodic[0], "the shear flow is not periodic along x: write `x: sheared` under `boundary`"
  # A force per volume may be out of range where the gain in a step is not.
  turn = 2 * omega * dt
  tide = turn * shear * omega * x
  d_dt(mom[0]) = (turn * mom[1] + tide * rho) / dt
  d_dt(mom[1]) = -turn * mom[0] / dt
  if equation_set._has_energy:
      d_dt(state) = {energy: tide * averaged(face_flux(cell_state, X).rho, rho) / dt}
# An epicycle must be followed, however large the cells.
time_step: cfl / (2 * abs(omega))
