description: Substances that the gas carries along. `species` holds their densities.
# They ride on the flux of mass, so an even mixture stays even: Larrouturou (1991), J. Comput. Phys. 95, 59.
# Fractions that add up to 1 go on doing so: Plewa & Müller (1999), Astron. Astrophys. 342, 179.
use: [finite_volume]
needs: [rho, face_flux]
constants:
  species_count: 1
fields:
  species: real[species_count]
define: |
  fractions = species / rho

  # Each fraction is limited alone, so at a face they need not add up to the `total` that their sum has there. If they make
  # up the whole gas, the rises or the falls are cut until they do. None then leaves the range that it was limited to.
  def _balanced(face, total, cell):
      if predictor or species_count == 1:
          return face
      def cut(changes, excess):
          return changes * min(max(excess, 0) / max(sum(changes), least_real), 1)
      excess = sum(face) - total
      balanced = face - cut(max(face - cell, 0), excess) + cut(max(cell - face, 0), -excess)
      return balanced if abs(sum(cell) - 1) < 0.01 else face

  def _flux(n):
      mass = face_flux(cell_state, n).rho
      def upwind(pair):
          return pair.left if mass >= 0 else pair.right
      cell = upwind({left: fractions@(n-1/2), right: fractions@(n+1/2)})
      return mass * _balanced(upwind(sides(fractions, n)), upwind(sides(sum(fractions), n)), cell)

  def flow_changes._with_passengers(u):
      mixture = fractions if rho > 0 else start_state.species / start_state.rho
      u.species = species if u.rho == rho else mixture * u.rho
      return u

  def flow_changes._with_passengers_of(part, mean):
      part.species = part.rho * _balanced(mean(fractions), mean(sum(fractions)), fractions)
      return part
equations: |
  d_dt(species) = -sum(grid_geometry._outflow(_flux(n), n) for n in range(axes))
