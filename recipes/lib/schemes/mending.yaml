description: Adds whatever a cell still lacks after a step to be physical, and counts it.
use: [finite_volume]
counters:
  _mended_cells: int
  _mended_mass: real
  _mended_momentum: real
  _mended_energy: real
define: |
  _limits = equation_set._physical_limits
step: |
  broken = rarely(not _limits.holds(state))
  mended = _limits.mended(state, start_state)
  added = _limits.totals(mended) - _limits.totals(state)
  _mended_cells += grid_sum(broken)
  _mended_mass += grid_geometry._total(added.mass, broken)
  _mended_momentum += grid_geometry._total(sum(abs(added.momentum)), broken)
  _mended_energy += grid_geometry._total(added.energy, broken)
  if broken:
      state = flow_changes._with_passengers(mended)
diagnostics:
  mended_cells: _mended_cells
  mended_mass: _mended_mass
  mended_momentum: _mended_momentum
  mended_energy: _mended_energy
