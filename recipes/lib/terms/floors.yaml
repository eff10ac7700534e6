description: Keeps the density and the pressure of a gas above floors of your own, in cells and at faces, at every stage.
# Stone, Tomida, White & Felker (2020), Astrophys. J. Suppl. 249, 4. A floor adds mass or heat where it acts.
use: [finite_volume]
needs: [rho, mom, primitive, conserved]
parameters:
  density_floor: 0
  pressure_floor: 0
counters:
  _floor_mass: real
  _floor_energy: real
define: |
  def finite_volume.admitted(w):
      w.rho = max(density_floor, w.rho)
      if equation_set._has_energy:
          w.p = max(pressure_floor, w.p)
      return w
after_step: |
  is_below = rarely(primitive(state).rho < density_floor or equation_set._has_energy and primitive(state).p < pressure_floor)
  raised = conserved(cell_state)
  _floor_mass += grid_geometry._total(raised.rho - rho, is_below)
  if equation_set._has_energy:
      _floor_energy += grid_geometry._total(raised.energy - state.energy, is_below)
  if is_below:
      state = flow_changes._with_passengers(equation_set._gas_of(raised))
check: |
  assert equation_set._has_energy or pressure_floor == 0, "the pressure of this gas follows from its density: set density_floor in place of pressure_floor"
diagnostics:
  floor_mass: _floor_mass
  floor_energy: _floor_energy
