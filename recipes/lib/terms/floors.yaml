description: Keeps the density and the pressure of a gas above floors of your own, in cells and at faces, at every stage.
# Stone, Tomida, White & Felker (2020), Astrophys. J. Suppl. 249, 4. A floor adds mass or heat where it acts.
use: [finite_volume]
needs: [rho, mom, energy, primitive, conserved]
parameters:
  density_floor: 0
  pressure_floor: 0
counters:
  _floor_mass: real
  _floor_energy: real
define: |
  def finite_volume.admitted(w):
      w.rho = max(density_floor, w.rho)
      w.p = max(pressure_floor, w.p)
      return w
after_step: |
  is_below = rarely(primitive(state).rho < density_floor or primitive(state).p < pressure_floor)
  raised = conserved(cell_state)
  _floor_mass += grid_geometry._total(raised.rho - rho, is_below)
  _floor_energy += grid_geometry._total(raised.energy - energy, is_below)
  if is_below:
      state = finite_volume._with_passengers({rho: raised.rho, mom: raised.mom, energy: raised.energy})
diagnostics:
  floor_mass: _floor_mass
  floor_energy: _floor_energy
