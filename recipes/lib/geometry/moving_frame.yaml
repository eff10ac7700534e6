description: What `shearing_box` and `orbital_advection` share, which is a gas seen from a frame that moves along y.
use: [finite_volume, slope_limiting]
needs: [rho, mom]
refuses:
  relativistic_limits: a moving frame is Newtonian, so use a gas such as `euler` or `mhd`
define: |
  # `shearing_box` gives the flow that it imposes, and `orbital_advection` the time up to which rows have slid.
  _shear_flow = 0
  _time = t

  # Conserved values, or their fluxes, with a speed added along y.
  def _moved(u, speed):
      assert dimension >= 2, "a flow along y needs two components: write `dimension: 2` or 3 under `grid`"
      if equation_set._has_energy:
          u.energy += speed * (u.mom[1] + speed / 2 * u.rho)
      u.mom[1] += speed * u.rho
      return u

  # Van Leer's limited change from a cell's centre to its faces.
  def _half_slope(below, here, above):
      return _half_harmonic_mean(here - below, above - here, above - below)
check: |
  assert axes == 1 or is_periodic[1] and not varies(dx[1], Y), "a flow along y needs that axis to be periodic and evenly spaced"
