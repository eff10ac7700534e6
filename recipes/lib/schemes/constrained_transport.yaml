description: Finite volumes for MHD, which move B along the edges of cells and so keep its divergence.
# Evans & Hawley (1988), Astrophys. J. 332, 659.
use: [finite_volume, fallback, magnetic_faces, magnetic_edges]
needs: [B, riemann_flux]
counters: {_fallback_cells: int}
diagnostics: {fallback_cells: _fallback_cells}
define: |
  def face_flux(w, n):
      if not fallback._is_state(w):
          return _full_flux(w, n)
      start = _threaded(fallback._start_states(n), start_state.B, n)
      return flow_changes._joined(_tied(fallback._corrected(_full_flux(cell_state, n), _spoilt(), start, n), cell_state, n), n)

  # The edges move B a little otherwise than the faces would, and the gas pays for the difference in magnetic energy.
  # Where beta is low it cannot, so there the energy moves with the edges' Poynting flux. It sets in below beta = 1/4.
  def _energy_flux(w, a):
      plain = face_flux(w, a).energy
      if predictor or axes == 1 or a >= axes or not equation_set._is_galilean:
          return plain
      def excess(b):
          return 0 if b == a else _both(w.B[b], a) / 2 * (_both(_edge_flux(w, a, b), b) / 2 - face_flux(w, a).B[b])
      B2 = w.B[i]*w.B[i]
      is_low = 8 * w.p < B2
      share = 1 - 8 * w.p / B2 if is_low else 0
      extra = max(share@(a-1/2), share@(a+1/2)) * sum(excess(b) for b in range(axes))
      return plain + extra if rarely(is_low@(a-1/2) or is_low@(a+1/2)) else plain

  def _gas_flux(w, n):
      flux = equation_set._gas_of(face_flux(w, n))
      if equation_set._has_energy:
          flux.energy = _energy_flux(w, n)
      return flux

  # For `orbital_advection`: B after `carried(f)` has moved each row along y, at a speed, for a time. B[1] follows from
  # the divergence, but for its mean, which the shear winds up.
  def _carried_field(carried, speed, span):
      def mean(f):
          return grid_sum(f, Y) / cells[1]
      moved = [B[1] if n == 1 else carried(B[n], n) for n]
      lost = running_sum(sum(grid_geometry._outflow(B[n] - moved[n], n) for n in range(axes) if n != 1) /
                         grid_measures._per_volume(1), Y)
      wound = sum(_swept(span * averaged(speed, B[n]) * mean(B[n]), n, 1) for n in range(axes) if n != 1)
      moved[1] += (lost - mean(lost))@(y-1/2) + wound
      return {B: moved}

  div_B = across(B[i], i)
equations: |
  d_dt(state) = -fallback._divergence([_gas_flux(cell_state, n) for n in range(axes)], cell_state)
  d_dt(B[j]) = -sum(_swept(_edge_flux(cell_state, n, j), n, j) for n in range(axes))
  _fallback_cells += grid_sum(rarely(_spoilt()))
check: |
  assert not grid_measures._turns_about_axis, "with a φ axis, a magnetic field cannot reach the axis of rotation: end the domain short of it"
