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
      face = _threaded(face_states(finite_volume._in_frame(w), n), B, n)
      return finite_volume._from_frame(riemann_flux(face.left, face.right, n))

  # A wall that reflects both the gas and the field is a conductor.
  def _conducts(w, n):
      if n >= axes or is_periodic[n]:
          return false
      L = w@(n-1/2)
      R = w@(n+1/2)
      turn = sign(L.B[n]) * sign(R.B[n])
      is_image = L.rho == R.rho and L.v[n] == -R.v[n] and (turn < 0 or turn == 0 and L.v[n] != 0)
      return is_image and (index[n] == 0 or index[n] == cells[n])

  # Field lines that slid along it would bring energy in, without bound.
  def _tied(flux, w, n):
      if _conducts(w, n):
          flux.B = 0 * flux.B
          flux.energy = 0
      return flux

  # What the flux f of B[b] along a takes from it.
  def _swept(f, a, b):
      return grid_geometry._circulation(f, a if a == b else 3 - a - b, a)

  # The trial moves B at cell centres, by the fluxes at faces, so that the edges are worked out only once.
  def _spoilt():
      start = start_state
      start.B = averaged(start.B, start.rho)
      w = cell_state
      rates = -fallback._divergence([_tied(_full_flux(w, n), w, n) for n in range(axes)], w)
      rates.B = [-sum(_swept(_tied(_full_flux(w, n), w, n).B[b], n, b) for n in range(axes)) for b]
      # Behind a conductor, only the field at cell centres has a meaning.
      def is_behind(n):
          return _conducts(w, n)@(n+1/2) and index[n] < 0 or _conducts(w, n)@(n-1/2) and index[n] >= cells[n]
      return not predictor and not any(is_behind(n) for n in range(axes)) and fallback._spoils(start, rates)

  def face_flux(w, n):
      if not fallback._is_state(w):
          return _full_flux(w, n)
      start = _threaded(fallback._start_states(n), start_state.B, n)
      return finite_volume._joined(_tied(fallback._corrected(_full_flux(cell_state, n), _spoilt(), start, n), cell_state, n), n)

  def _both(q, n):
      return q@(n-1/2) + q@(n+1/2)

  # 1/2 at faces that the gas crosses along n, and -1/2 against it. It is 0 near rest, where rounding would decide.
  def _lean(w, n):
      return min(max(grid_geometry._over(1024 * dt, width[n]) * face_flux(w, n).rho / _both(w.rho, n), -1/2), 1/2)

  def _carried(w, a, b):
      return finite_volume._in_frame(w).v[a]*w.B[b] - finite_volume._in_frame(w).v[b]*w.B[a]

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
          return finite_volume._joined_field(face_flux(w, a).B[b], a, b)
      elif a > b:
          return -_edge_flux(w, b, a)
      else:
          def on_conductor(n, along):
              return _conducts(w, n)@(along-1/2) or _conducts(w, n)@(along+1/2)
          is_held = on_conductor(a, b) or on_conductor(b, a)
          return finite_volume._joined_field(0 if is_held else (_from_faces(w, a, b) - _from_faces(w, b, a)) / 4, a, b)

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

  # For `orbital_advection`: B after `carried(f)` has moved each row along y, at a speed, for a time. B[1] follows from
  # the divergence, but for its mean, which the shear winds up.
  def _carried_field(carried, speed, span):
      def mean(f):
          return grid_sum(f, Y) / cells[1]
      moved = [B[1] if n == 1 else carried(B[n], n) for n]
      lost = running_sum(sum(grid_geometry._outflow(B[n] - moved[n], n) for n in range(axes) if n != 1) /
                         grid_geometry._per_volume(1), Y)
      wound = sum(_swept(span * averaged(speed, B[n]) * mean(B[n]), n, 1) for n in range(axes) if n != 1)
      moved[1] += (lost - mean(lost))@(y-1/2) + wound
      return {B: moved}

  div_B = across(B[i], i)
equations: |
  d_dt(state) = -fallback._divergence([_gas_flux(cell_state, n) for n in range(axes)], cell_state)
  d_dt(B[j]) = -sum(_swept(_edge_flux(cell_state, n, j), n, j) for n in range(axes))
  _fallback_cells += grid_sum(rarely(_spoilt()))
check: |
  assert not grid_geometry._turns_about_axis, "with a φ axis, a magnetic field cannot reach the axis of rotation: end the domain short of it"
