description: Finite volumes for MHD, which move B along the edges of cells and so keep its divergence.
# Evans & Hawley (1988), Astrophys. J. 332, 659. Edges: Gardiner & Stone (2005), J. Comput. Phys. 205, 509.
use: [finite_volume, fallback]
needs: [B, riemann_flux]
counters: {_fallback_cells: int}
diagnostics: {fallback_cells: _fallback_cells}
define: |
  def _threaded(face, field, n):
      face.left.B[n] = field[n]
      face.right.B[n] = field[n]
      return face

  def _full_flux(w, n):
      face = _threaded(face_states(w, n), B, n)
      return riemann_flux(face.left, face.right, n)

  # The trial moves B at cell centres, by the fluxes at faces, so that the edges are worked out only once.
  def _spoilt(w):
      start = start_state
      start.B = averaged(start.B, start.rho)
      return fallback._spoils(start, -across(_full_flux(w, i), i))

  def face_flux(w, n):
      return fallback._corrected(_full_flux(w, n), _spoilt(w), _threaded(fallback._start_states(n), start_state.B, n), n)

  def _both(q, n):
      return q@(n-1/2) + q@(n+1/2)

  # 1/2 at faces that the gas crosses along n, and -1/2 against it. It is 0 near rest, where rounding would decide.
  def _lean(w, n):
      return min(max(1024 * dt / dx[n] * face_flux(w, n).rho / _both(w.rho, n), -1/2), 1/2)

  def _carried(w, a, b):
      return w.v[a]*w.B[b] - w.v[b]*w.B[a]

  # The sum of the fluxes of B[b] along a at the two a-faces of an edge, each carried to it by its upwind slope.
  def _from_faces(w, a, b):
      def upwind(q, lean):
          return _both(q, a) / 2 + lean * (q@(a-1/2) - q@(a+1/2))
      at_centre = _carried(w, a, b) if a < b else -_carried(w, b, a)
      lean = _lean(w, a)
      return _both(face_flux(w, a).B[b] - upwind(at_centre, lean), b) - 2 * upwind(face_flux(w, b).B[a], _both(lean, b) / 2)

  # The flux of B[b] along a, which is a component of the electric field.
  def _edge_flux(w, a, b):
      if a == b or a >= axes:
          return 0
      elif b >= axes:
          return face_flux(w, a).B[b]
      elif a > b:
          return -_edge_flux(w, b, a)
      else:
          return (_from_faces(w, a, b) - _from_faces(w, b, a)) / 4

  # The edges move B a little otherwise than the faces would, and the gas pays for the difference in magnetic energy.
  # Where beta is low it cannot, so there the energy moves with the edges' Poynting flux. It sets in below beta = 1/4.
  def _energy_flux(w, a):
      if predictor or axes == 1 or a >= axes:
          return face_flux(w, a).energy
      def excess(b):
          return 0 if b == a else _both(w.B[b], a) / 2 * (_both(_edge_flux(w, a, b), b) / 2 - face_flux(w, a).B[b])
      B2 = w.B[i]*w.B[i]
      is_low = 8 * w.p < B2
      share = 1 - 8 * w.p / B2 if is_low else 0
      extra = max(share@(a-1/2), share@(a+1/2)) * sum(excess(b) for b in range(axes))
      return face_flux(w, a).energy + extra if rarely(is_low@(a-1/2) or is_low@(a+1/2)) else face_flux(w, a).energy

  def _gas_flux(w, n):
      return {rho: face_flux(w, n).rho, mom: face_flux(w, n).mom, energy: _energy_flux(w, n)}

  div_B = across(B[i], i)
equations: |
  d_dt(state) = -across(_gas_flux(cell_state, i), i)
  d_dt(B[j]) = -across(_edge_flux(cell_state, i, j), i)
  _fallback_cells += grid_sum(rarely(_spoilt(cell_state)))
