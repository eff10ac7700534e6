description: The Navier-Stokes equations of a fluid of constant density, on a staggered grid.
# Harlow & Welch (1965), Phys. Fluids 8, 2182. The pressure is over the density. The sum of all other terms is its source.
use: [multigrid, grid_geometry]
parameters:
  kinematic_viscosity: 1e-3
  cfl: 0.8
fields:
  velocity: {type: vector, at: face}
  pressure: {type: real, equals: _pressure(), rule: neumann(0)}
define: |
  def _across(f, n):
      assert not grid_measures._is_curved, "'incompressible' needs Cartesian axes, which may be stretched"
      return (f@(n+1/2) - f@(n-1/2)) / dx[n] if n < axes else 0

  def _between(f, n):
      return (f@(n-1/2) + f@(n+1/2)) / 2 if n < axes else f

  def _divergence(v):
      return sum(_across(v[n], n) for n in range(axes))

  def _gradient(p):
      return [_across(p, n) for n]
  div_velocity = _divergence(velocity)

  # How often the flow and viscosity carry things across a cell, in unit time.
  def _pace(v):
      return sum(_between(abs(v[n]), n) / dx[n] + 2 * kinematic_viscosity / dx[n] / dx[n] for n in range(axes))

  # The second term takes away the divergence that earlier solves have left, as fast as is stable.
  def _pressure():
      others = ruled_change(rate({velocity}, t).velocity + _gradient(pressure), velocity)
      return solve_poisson(_divergence(others) + _pace(velocity) * div_velocity, pressure)

  # The wall moves with the velocity v. As the rule for all fields, it mirrors the others.
  def no_slip(v):
      if is_same(members(mirror), mirror):
          return dirichlet(v)
      all_fields = mirror
      all_fields.velocity = dirichlet(plus(0 * mirror, {velocity: v})).velocity
      return all_fields

  # A wall that slides drags the fluid beside it along.
  def _with_walls(pace):
      for n in range(axes):
          for side in range(-1, 2, 2):
              if imposes(n, side):
                  speeds = abs(beyond(velocity, n, side) + averaged(velocity, 0)) / 2
                  pace = max(pace, _pace(velocity) + sum(speeds[m] / dx[m] for m in range(axes) if m != n) if elliptic_operator._is_beside(n, side) else 0)
      return pace
after_initial: |
  velocity -= _gradient(solve_poisson(div_velocity, ruled_change(0, pressure)))
equations: |
  def _stress(m, n):
      return kinematic_viscosity * _across(velocity[m], n) - _between(velocity[m], n) * _between(velocity[n], m)
  d_dt(velocity) = [sum(_across(_stress(m, n), n) for n in range(axes)) for m] - _gradient(pressure)
time_step: cfl / grid_max(_with_walls(_pace(velocity)))
check: |
  if not all(is_periodic[n] for n in range(axes)):
      leak = grid_mean(div_velocity) / max(grid_mean(_pace(velocity)), least_real)
      assert abs(leak) < 100 * max(solve_tolerance, 1e-6), "the flow through the walls does not balance, by {} of a cell in each crossing: give an open side the rule pressure: dirichlet(0)", leak
