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

  # Each fraction is limited alone, so their changes from a cell to its face need not cancel. If they make up the
  # whole gas, the rises or the falls are cut to match the others. None then leaves the range that it was limited to.
  def _balanced(face, cell):
      if predictor or species_count == 1:
          return face
      rises = max(face - cell, 0)
      falls = max(cell - face, 0)
      matched = min(sum(rises), sum(falls))
      change = rises * (matched / max(sum(rises), least_real)) - falls * (matched / max(sum(falls), least_real))
      return cell + change if abs(sum(cell) - 1) < 0.01 else face

  def _flux(n):
      mass = face_flux(cell_state, n).rho
      face = sides(fractions, n)
      upwind = [face.left, fractions@(n-1/2)] if mass >= 0 else [face.right, fractions@(n+1/2)]
      return mass * _balanced(upwind[0], upwind[1])

  def finite_volume._with_passengers(u):
      mixture = fractions if rho > 0 else start_state.species / start_state.rho
      u.species = species if u.rho == rho else mixture * u.rho
      return u
equations: |
  d_dt(species) = -sum(across(_flux(n), n) for n in range(axes))
